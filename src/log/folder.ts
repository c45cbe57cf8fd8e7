import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode, explained, LogReadError, messageOf } from './errors.ts';

// The names in a log folder, and how to open one without leaving the folder.

export const CHECKPOINT_FILE = 'checkpoint';
export const SNAPSHOT_FILE = 'state.snapshot';
/** Each witness has a file with the last checkpoint that it cosigned. */
export const COSIGNED_PREFIX = 'cosigned-';
export const LOCK_FILE = '.lock';
export const DRAFT_FILE = '.draft';

const SEGMENT_SUFFIX = '.jsonl';
const STORED_FILE = /^[0-9a-f]{16}-/;
const TORN_FILE = /^torn-\d{12,}-[0-9a-f]{16}\.txt$/;

const padded = (seq: number): string => String(seq).padStart(12, '0');

/** As the shell's `*.jsonl`, which leaves out the hidden files that some archivers add. */
export function isSegmentName(name: string): boolean {
  return name.endsWith(SEGMENT_SUFFIX) && !name.startsWith('.');
}

export function isSideFileName(name: string): boolean {
  return /^[^./\\:\p{Cc}][^/\\:\p{Cc}]{0,254}$/u.test(name) && !isSegmentName(name) && name !== CHECKPOINT_FILE;
}

/** The name of the segment that starts at `seq`. It sorts after `previous`, whoever named that one. */
export function segmentName(seq: number, previous = ''): string {
  const stem = previous.slice(0, -SEGMENT_SUFFIX.length);
  const ending = `${padded(seq)}${SEGMENT_SUFFIX}`;
  const short = [ending, `${stem.replace(/_\d{12}$/, '')}_${ending}`];
  return short.find((name) => name > previous) ?? `${stem}_${ending}`;
}

export function storedFileName(name: string, digest: string): string {
  const plain = basename(name)
    .replace(/[^\w.-]+/g, '_')
    .slice(-80);
  return `${digest.slice(0, 16)}-${plain}${plain.endsWith(SEGMENT_SUFFIX) ? '.txt' : ''}`;
}

export function tornFileName(seq: number, digest: string): string {
  return `torn-${padded(seq)}-${digest.slice(0, 16)}.txt`;
}

export function isTornFileName(name: string): boolean {
  return TORN_FILE.test(name);
}

/** What may lie in a folder before its first record: a crash's leavings, and the file system's own entries. */
export function mayPrecedeLog(name: string): boolean {
  const ours = name === segmentName(0) || STORED_FILE.test(name) || isTornFileName(name);
  return ours || name.startsWith('.') || name === 'lost+found';
}

export function listFolder(dir: string): string[] {
  try {
    return readdirSync(dir).sort();
  } catch (error) {
    throw explained(error, `Cannot read the log folder ${dir}`);
  }
}

export function listSegments(dir: string): string[] {
  return listFolder(dir).filter(isSegmentName);
}

/** Opens a regular file of the folder. A link is not followed, and a pipe is not waited for. */
export function openEntry(dir: string, name: string): number {
  const path = join(dir, name);
  let fd: number;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') throw new LogReadError('incomplete', `${path} is missing.`);
    const cause = errorCode(error) === 'ELOOP' ? 'it is a link' : messageOf(error);
    throw new LogReadError('corrupt', `${path} cannot be read: ${cause}.`);
  }
  if (fstatSync(fd).isFile()) return fd;
  closeSync(fd);
  throw new LogReadError('corrupt', `${path} is not a regular file.`);
}

export function readEntry(dir: string, name: string, maxBytes: number): Buffer {
  const fd = openEntry(dir, name);
  try {
    if (fstatSync(fd).size <= maxBytes) return readFileSync(fd);
    throw new LogReadError('corrupt', `${join(dir, name)} is larger than ${maxBytes} bytes.`);
  } finally {
    closeSync(fd);
  }
}
