import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { type FileHandle, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { fileError } from '../../../adapters/files/bytes.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { errorCode } from '../../log/errors.ts';

export type Write = (data: string | Uint8Array) => Promise<void>;

/** What must not be written to or into, and its name in the refusal. */
export interface Protected {
  path: string;
  name: string;
}

/** By device and inode, which sees through links and a file system that ignores letter case. */
function isWithin(path: string, other: string): boolean {
  const wanted = statSync(other, { throwIfNoEntry: false, bigint: true });
  for (let here = path; wanted; here = dirname(here)) {
    const found = statSync(here, { throwIfNoEntry: false, bigint: true });
    if (found?.dev === wanted.dev && found.ino === wanted.ino) return true;
    if (here === dirname(here)) break;
  }
  return false;
}

async function fill<T>(file: FileHandle, produce: (write: Write) => Promise<T>): Promise<T> {
  try {
    return await produce((data) => file.writeFile(data));
  } finally {
    await file.close();
  }
}

/** Writes a file whole or not at all, and never over what it was made from. A pipe or a device is written as it is. */
export async function writeOutFile<T>(
  path: string,
  keep: Protected,
  produce: (write: Write) => Promise<T>,
): Promise<T> {
  try {
    if (existsSync(path) && !statSync(path).isFile()) return await fill(await open(path, 'w'), produce);
    const target = existsSync(path) ? realpathSync(path) : join(realpathSync(dirname(path)), basename(path));
    if (isWithin(target, keep.path))
      throw new InputError(`${path}: writing there would change ${keep.name}. Choose another place.`);
    const draft = join(dirname(target), `.pickbridge-${randomUUID()}`);
    try {
      const result = await fill(await open(draft, 'wx'), produce);
      await rename(draft, target);
      return result;
    } finally {
      await rm(draft, { force: true });
    }
  } catch (error) {
    throw error instanceof InputError || errorCode(error) === undefined ? error : fileError(path, error);
  }
}
