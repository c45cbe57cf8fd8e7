import { join } from 'node:path';
import { z } from 'zod';
import { type Checkpoint, checkSignature, parseCheckpoint, signCheckpoint, type TreeHead } from './checkpoint.ts';
import { LogReadError } from './errors.ts';
import { readEntry, SNAPSHOT_FILE } from './folder.ts';
import type { SigningKey, VerifierKey } from './keys.ts';
import type { SavedIndex } from './log-index.ts';
import { sha256 } from './merkle.ts';
import type { KnownFile } from './watched-file.ts';

// Three lines of JSON (index, state, files), then a checkpoint whose fourth line is `snapshot VERSION SHA-256`.

export const MAX_SNAPSHOT_BYTES = 256 << 20;
const PARTS = 3;
const EXTENSION = /^snapshot (\S+) ([0-9a-f]{64})$/;

const filesSchema = z.array(z.object({ name: z.string(), size: z.int(), digest: z.string(), stamp: z.string() }));

/** What is taken in one instant, between two records. */
export interface SnapshotDraft {
  head: TreeHead;
  /** Names the code that derived it. No other can use it or check it. */
  version: string;
  /** As JSON. */
  index: string;
  state: string;
}

/** A snapshot that a trusted key has signed, which is why its index and state are taken as they are. */
export interface Snapshot {
  head: Checkpoint;
  signer: VerifierKey;
  version: string;
  bytes: number;
  /** These throw if they are not what `version` calls for. */
  index(): SavedIndex;
  state(): unknown;
  files(): KnownFile[];
}

export function formatSnapshot(draft: SnapshotDraft, files: readonly KnownFile[], key: SigningKey): Buffer {
  const body = Buffer.from(`${draft.index}\n${draft.state}\n${JSON.stringify(files)}\n`);
  return Buffer.concat([
    body,
    Buffer.from(signCheckpoint(draft.head, key, `snapshot ${draft.version} ${sha256(body)}`)),
  ]);
}

function parseSnapshot(bytes: Buffer, keys: readonly VerifierKey[], place: string): Snapshot | string {
  const parts: Buffer[] = [];
  let end = 0;
  while (parts.length < PARTS) {
    const newline = bytes.indexOf('\n', end);
    if (newline < 0) return `${place} is cut short.`;
    parts.push(bytes.subarray(end, newline));
    end = newline + 1;
  }
  const head = parseCheckpoint(bytes.subarray(end), `The end of ${place}`);
  const signature = checkSignature(head, keys);
  if (!signature.ok) return `${place} ${signature.reason}.`;
  const [, version, digest] = EXTENSION.exec(head.signedText.split('\n')[3] ?? '') ?? [];
  if (!version || digest !== sha256(bytes.subarray(0, end))) return `${place} does not hold what was signed.`;
  const part = (index: number): unknown => JSON.parse(String(parts[index]));
  return {
    head,
    signer: signature.key,
    version,
    bytes: bytes.length,
    index: () => part(0) as SavedIndex,
    state: () => part(1),
    files: () => filesSchema.parse(part(2)),
  };
}

/** The folder's snapshot, the reason why it cannot be trusted, or undefined if there is none. */
export function readSnapshot(dir: string, keys: readonly VerifierKey[]): Snapshot | string | undefined {
  try {
    return parseSnapshot(readEntry(dir, SNAPSHOT_FILE, MAX_SNAPSHOT_BYTES), keys, join(dir, SNAPSHOT_FILE));
  } catch (error) {
    if (!(error instanceof LogReadError)) throw error;
    return error.kind === 'incomplete' ? undefined : error.message;
  }
}
