import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readCheckpoint } from './checkpoint.ts';
import { isSegmentName, listSegments } from './folder.ts';
import type { SavedIndex } from './log-index.ts';
import { hashSideFile } from './side-files.ts';
import type { Snapshot } from './snapshot.ts';
import { type KnownFile, stampOf } from './watched-file.ts';

/** How the owner of a log takes up its state from a snapshot. */
export interface Resumer {
  version: string;
  /** If it throws, it must have kept nothing. */
  resume(state: unknown): void;
}

export interface Resumed {
  index: SavedIndex;
  /** The files that are final and were found as the snapshot knows them, as they are now. */
  known: KnownFile[];
  /** Whether any of them had to be read, which a new snapshot would spare the next restart. */
  wasTouched: boolean;
}

/** As git does, it reads a file only if the file system shows that something may have happened to it. */
function confirmed(dir: string, file: KnownFile): KnownFile | undefined {
  const stats = lstatSync(join(dir, file.name), { bigint: true });
  const stamp = stampOf(stats);
  if (stamp === file.stamp && Number(stats.size) === file.size) return file;
  return hashSideFile(dir, file.name) === file.digest ? { ...file, size: Number(stats.size), stamp } : undefined;
}

function resumeIfWhole(dir: string, snapshot: Snapshot, resumer: Resumer): Resumed | undefined {
  const checkpoint = readCheckpoint(dir);
  if (checkpoint.origin !== snapshot.head.origin || checkpoint.size < snapshot.head.size) return undefined;
  const index = snapshot.index();
  const files = new Map(snapshot.files().map((file) => [file.name, file]));
  const segments = [...files.values()].filter(({ name }) => isSegmentName(name));
  const names = listSegments(dir);
  if (segments.some(({ name }, place) => name !== names[place])) return undefined;
  // The last one was still being written, and has grown since.
  const last = segments.pop();
  if (!last || hashSideFile(dir, last.name, last.size) !== last.digest) return undefined;

  const sideFiles = index.files.map(([name, digest]) => ({ size: -1, stamp: '', ...files.get(name), name, digest }));
  const known: KnownFile[] = [];
  let wasTouched = false;
  for (const file of [...segments, ...sideFiles]) {
    const now = confirmed(dir, file);
    if (!now) return undefined;
    known.push(now);
    wasTouched ||= now !== file;
  }
  resumer.resume(snapshot.state());
  return { index, known, wasTouched };
}

/** Takes up a snapshot if the folder still holds all that it covers. Otherwise the whole log has to be read. */
export function resumeFrom(dir: string, snapshot: Snapshot, resumer: Resumer): Resumed | undefined {
  if (snapshot.version !== resumer.version) return undefined;
  try {
    return resumeIfWhole(dir, snapshot, resumer);
  } catch {
    // Reading the whole log either does without, or says what is wrong and where.
    return undefined;
  }
}
