import { createHash } from 'node:crypto';
import { closeSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { LogReadError } from './errors.ts';
import { isSideFileName, openEntry, readEntry } from './folder.ts';
import { sha256 } from './merkle.ts';

export const MAX_SIDE_FILE_BYTES = 1 << 30;

export function changedFileMessage(dir: string, name: string): string {
  return `${join(dir, name)} does not have the hash that the log gives for it.`;
}

/** The bytes of a side file, only if they have the hash that a record gave. */
export function readSideFile(dir: string, name: string, digest: string): Buffer {
  if (!isSideFileName(name)) throw new LogReadError('corrupt', `"${name}" is not the name of a side file in ${dir}.`);
  const bytes = readEntry(dir, name, MAX_SIDE_FILE_BYTES);
  if (sha256(bytes) !== digest) throw new LogReadError('corrupt', changedFileMessage(dir, name));
  return bytes;
}

/** The SHA-256 of a file in the folder, or of its first `length` bytes, in flat memory. */
export function hashSideFile(dir: string, name: string, length = Infinity): string {
  const fd = openEntry(dir, name);
  try {
    const digest = createHash('sha256');
    const chunk = Buffer.allocUnsafe(64 << 10);
    for (let left = length, size = 1; size > 0; left -= size) {
      size = readSync(fd, chunk, 0, Math.min(left, chunk.length), null);
      digest.update(chunk.subarray(0, size));
    }
    return digest.digest('hex');
  } finally {
    closeSync(fd);
  }
}
