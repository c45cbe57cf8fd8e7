import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../input-error.ts';
import { didYouMean, printable } from '../text.ts';
import { megabytes } from './limits.ts';

const CHUNK = 65_536;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder.',
  ENOTDIR: 'a part of the path is not a folder.',
  EISDIR: 'is a folder, not a file.',
  EACCES: 'permission denied.',
  EPERM: 'permission denied.',
  EROFS: 'the file system is read-only.',
  ENOSPC: 'the disk is full.',
  ELOOP: 'its links form a loop.',
  ENAMETOOLONG: 'the name is too long.',
};

/** Puts an error of the file system into words. */
export function fileError(path: string, error: unknown): InputError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  const hint = code === 'ENOENT' ? didYouMean(basename(path), neighbours(path)) : '';
  return new InputError(printable(`${path}: ${CAUSES[code] ?? message}${hint}`), { cause: error });
}

function neighbours(path: string): string[] {
  try {
    return readdirSync(dirname(path)).filter((name) => name !== basename(path));
  } catch {
    return [];
  }
}

/** Reads a file, or a pipe to its end, and never holds much more than `maxBytes`. */
export function readBytes(path: string, maxBytes: number): Buffer {
  let file: number | undefined;
  let bytes: Buffer | undefined;
  try {
    file = openSync(path, 'r');
    bytes = readUpTo(file, maxBytes);
  } catch (error) {
    throw fileError(path, error);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  if (!bytes) throw new InputError(`${path}: is larger than the limit of ${megabytes(maxBytes)}.`);
  return bytes;
}

function readUpTo(file: number, maxBytes: number): Buffer | undefined {
  const { size } = fstatSync(file);
  if (size > maxBytes) return undefined;
  const buffer = Buffer.allocUnsafe(Math.max(size, CHUNK));
  const chunks: Buffer[] = [];
  for (let total = 0; total <= maxBytes; ) {
    const count = readSync(file, buffer);
    if (count === 0) return Buffer.concat(chunks);
    chunks.push(Buffer.from(buffer.subarray(0, count)));
    total += count;
  }
  return undefined;
}

/** Where a path that is written in a file of `folder` leads. One written on Windows may use backslashes. */
export function pathFrom(folder: string, written: string): string {
  const resolved = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  return existsSync(resolved(written)) ? resolved(written) : resolved(written.replaceAll('\\', '/'));
}
