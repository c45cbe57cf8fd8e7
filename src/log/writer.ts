import { mkdir } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../adapters/input-error.ts';
import { LogWriter, type WriterSettings } from './appender.ts';
import { type Disk, realDisk } from './disk.ts';
import { explained } from './errors.ts';
import { Findings } from './findings.ts';
import { CHECKPOINT_FILE, DRAFT_FILE, listFolder, mayPrecedeLog } from './folder.ts';
import { FolderWatch } from './folder-watch.ts';
import { localSigningKey, localVerifierKeys } from './keyring.ts';
import type { VerifierKey } from './keys.ts';
import { lockFolder } from './lock.ts';
import { sha256 } from './merkle.ts';
import type { StoredRecord } from './record.ts';
import { recover } from './recovery.ts';
import { requireNothingRescued } from './rescued.ts';
import { type Resumer, resumeFrom } from './resume.ts';
import { SegmentAppender } from './segments.ts';
import { readSnapshot } from './snapshot.ts';
import { nextSnapshotAt } from './snapshot-file.ts';
import { type VerifiedLog, type VerifyOptions, verifyLog } from './verify.ts';

export type { LogWriter } from './appender.ts';
export type { Recovery } from './recovery.ts';

export interface LogOptions extends Partial<WriterSettings> {
  /** Whose checkpoint may be continued, besides `key`'s own. The default is the local keys, retired ones included. */
  trustedKeys?: readonly VerifierKey[];
  segmentBytes?: number;
  /** Lets the log be taken up from its snapshot, if it has one that can be used. */
  resumer?: Resumer;
  /** Gets each existing record in order, but for those that `resumer` was given the state of. If `openLog` then refuses, what was built from them must be dropped. */
  onRecord?: (record: StoredRecord) => void;
}

/** Locks a log folder, verifies what it holds, recovers from a crash, and returns its one writer. */
export async function openLog(folder: string, options: LogOptions = {}): Promise<LogWriter> {
  const dir = resolve(folder);
  const { disk = realDisk, segmentBytes = 64 << 20, wallClock = () => new Date() } = options;
  const { checkpointEveryRecords = 1000, checkpointEveryMs = 2000 } = options;
  const { witnesses = [], warn = (message: string) => process.emitWarning(message) } = options;
  const key = options.key ?? (await localSigningKey());
  const keys = [key.verifier, ...(options.trustedKeys ?? (await localVerifierKeys()))];
  let segments: SegmentAppender | undefined;
  let watch: FolderWatch | undefined;
  let unlock: (() => void) | undefined;
  try {
    await makeFolder(disk, dir);
    unlock = await lockFolder(dir);
    const found = readSnapshot(dir, keys);
    const snapshot = typeof found === 'string' ? undefined : found;
    const resumed = snapshot && options.resumer && resumeFrom(dir, snapshot, options.resumer);
    const { onRecord } = options;
    const log = await verifyForAppending(dir, { keys, snapshot: snapshot?.head, from: resumed?.index, onRecord });
    if (typeof found === 'string') process.emitWarning(`${found} The whole log was read in its place.`);
    requireNothingRescued(dir, log.scan);
    await disk.remove(join(dir, DRAFT_FILE));
    const recovery = await recover(disk, dir, log);
    watch = await FolderWatch.open(dir, resumed?.known);
    segments = new SegmentAppender(disk, dir, segmentBytes, watch);
    await segments.resume();
    for (const [name, digest] of [...log.scan.files, ...Object.entries(recovery?.files ?? {})]) {
      await watch.add(name, digest);
    }
    if (log.checkpoint) await watch.add(CHECKPOINT_FILE, sha256(Buffer.from(log.checkpoint.text)));
    await disk.syncFolder(dir);
    const settings = { key, disk, wallClock, checkpointEveryRecords, checkpointEveryMs, witnesses, warn };
    // One that cannot serve the next restart as it is, or that an auditor with only the present key would reject.
    const isCurrent = resumed && !resumed.wasTouched && snapshot.signer.text === key.verifier.text;
    const snapshotDueAt = isCurrent
      ? nextSnapshotAt(resumed.index.bytes, snapshot.bytes)
      : found
        ? 0
        : nextSnapshotAt(0, 0);
    return new LogWriter({ dir, log, recovery, segments, watch, unlock, snapshotDueAt }, settings);
  } catch (error) {
    await segments?.close().catch(() => {});
    await watch?.close();
    unlock?.();
    throw explained(error, `Cannot open the log in ${dir}`);
  }
}

/** A new folder lasts only once its parent is synced. */
async function makeFolder(disk: Disk, dir: string): Promise<void> {
  const topmost = await mkdir(dir, { recursive: true });
  if (topmost === undefined) return;
  for (let made = dir; made.length >= topmost.length; made = dirname(made)) await disk.syncFolder(dirname(made));
}

async function verifyForAppending(
  dir: string,
  options: VerifyOptions & Pick<LogOptions, 'onRecord'>,
): Promise<VerifiedLog> {
  const findings = new Findings();
  // A caller may choke on an edited record before the chain shows the edit, and the damage is the better answer.
  let rejection: { error: unknown } | undefined;
  const forward = (record: StoredRecord): void => {
    try {
      if (!findings.any && !rejection) options.onRecord?.(record);
    } catch (error) {
      rejection = { error };
    }
  };
  const log = await verifyLog(dir, findings, { ...options, onRecord: forward });
  const [first] = findings.list();
  if (log.checkpointMissing && log.scan.lastType === undefined) requireNoStrangers(dir);
  if (first) {
    throw new InputError(
      `Cannot continue the log in ${dir} (${first.code}). ${first.message}\n` +
        'Nothing was changed. "pickbridge audit" lists every finding; another folder starts a new log.',
    );
  }
  if (rejection) throw rejection.error;
  return log;
}

function requireNoStrangers(dir: string): void {
  const stranger = listFolder(dir).find((name) => !mayPrecedeLog(name));
  if (stranger === undefined) return;
  throw new InputError(
    `${dir} is not a log folder: it holds "${stranger}" and no record. Choose a new or empty folder.`,
  );
}
