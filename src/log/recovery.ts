import { statSync } from 'node:fs';
import { join } from 'node:path';
import { changeDurably, type Disk, replaceFile } from './disk.ts';
import { isTornFileName, listFolder, listSegments, tornFileName } from './folder.ts';
import { sha256 } from './merkle.ts';
import { hashSideFile } from './side-files.ts';
import type { VerifiedLog } from './verify.ts';

/** What a restart found. It is empty if the last run was signed to its end and only lacks its `close`. */
export interface Recovery {
  /** The first and last record that no checkpoint covered. */
  unsigned?: [number, number];
  /** There were records and no checkpoint, so nothing vouches for any of them. */
  checkpointMissing?: true;
  torn?: { bytes: number; file: string };
  files?: Record<string, string>;
}

/** The copy is durable before the segment is cut, so a crash in between loses nothing. */
async function setTornLineAside(disk: Disk, dir: string, seq: number, torn: Buffer): Promise<void> {
  await replaceFile(disk, dir, tornFileName(seq, sha256(torn)), torn);
  let left = torn.length;
  for (const name of listSegments(dir).reverse()) {
    const path = join(dir, name);
    const { size } = statSync(path);
    const cut = Math.min(size, left);
    await changeDurably(await disk.open(path, 'existing'), (file) => file.truncate(size - cut));
    left -= cut;
    if (left === 0) return;
  }
}

/** Makes a verified log fit to append to, and says what the last run left behind. */
export async function recover(disk: Disk, dir: string, log: VerifiedLog): Promise<Recovery | undefined> {
  const { scan, checkpoint } = log;
  const records = scan.chain.tree.size;
  const signed = checkpoint?.size ?? 0;
  if (scan.torn.length > 0) await setTornLineAside(disk, dir, records, scan.torn);

  const recovery: Recovery = {};
  if (records > signed) recovery.unsigned = [signed, records - 1];
  if (records > 0 && !checkpoint) recovery.checkpointMissing = true;
  // Taken from the folder, so as to include a line that an earlier restart set aside and did not live to record.
  for (const file of listFolder(dir).filter((name) => isTornFileName(name) && !scan.files.has(name))) {
    recovery.files = { ...recovery.files, [file]: hashSideFile(dir, file) };
    recovery.torn = { bytes: statSync(join(dir, file)).size, file };
  }
  const sealed = Object.keys(recovery).length === 0 && (records === 0 || scan.lastType === 'close');
  return sealed ? undefined : recovery;
}
