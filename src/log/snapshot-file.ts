import { join } from 'node:path';
import { type Disk, replaceFile } from './disk.ts';
import { messageOf } from './errors.ts';
import { DRAFT_FILE, SNAPSHOT_FILE } from './folder.ts';
import { MAX_SNAPSHOT_BYTES } from './snapshot.ts';

/** What a restart reads of the log at most, unless its state is large. */
export const SNAPSHOT_EVERY_BYTES = 2 << 20;

/** A large state is saved less often, so that snapshots never cost more than half of what the log writes. */
export function nextSnapshotAt(logBytes: number, snapshotBytes: number): number {
  return logBytes + Math.max(SNAPSHOT_EVERY_BYTES, 2 * snapshotBytes);
}

export function warnOfSnapshot(dir: string, error: unknown): void {
  process.emitWarning(`No snapshot was saved in ${dir}, so a restart will take longer: ${messageOf(error)}`);
}

/** It is not watched: whatever becomes of it, the log is whole without it. */
export async function storeSnapshot(disk: Disk, dir: string, bytes: Buffer): Promise<void> {
  try {
    if (bytes.length > MAX_SNAPSHOT_BYTES) throw new RangeError(`it would take more than ${MAX_SNAPSHOT_BYTES} bytes`);
    await replaceFile(disk, dir, SNAPSHOT_FILE, bytes);
  } catch (error) {
    warnOfSnapshot(dir, error);
    await disk.remove(join(dir, DRAFT_FILE));
  }
}
