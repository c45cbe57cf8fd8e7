import { isUtf8 } from 'node:buffer';
import { isSideFileName } from './folder.ts';
import { HASH_PATTERN } from './merkle.ts';

export const LOG_FORMAT = 2;
export const FIRST_PREV = '0'.repeat(64);
export const MAX_LINE_BYTES = 16 << 20;

export const isKnownFormat = (format: unknown): boolean => format === 1 || format === LOG_FORMAT;

/** The part of the envelope that the chain rests on. */
interface Chained {
  seq: number;
  time: string;
  prev: string;
}

export interface Envelope extends Chained {
  robot: string;
  /** The seq of the first record of its step. Absent if it is part of none. */
  step?: number;
}

/** A stored record whose `seq`, `type`, `time`, `prev` and `files` are sound. The rest is as parsed, and unchecked. */
export interface StoredRecord extends Chained {
  type: string;
  files?: Record<string, string>;
  [field: string]: unknown;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

// Checked by hand, since zod would double the cost of reading a line.
function envelopeFault(value: unknown): string | undefined {
  if (!isObject(value)) return 'it is not a JSON object';
  const { seq, prev, time, type, files } = value;
  if (typeof seq !== 'number' || !Number.isSafeInteger(seq) || seq < 0) return '"seq" is not a whole number';
  if (typeof prev !== 'string' || !HASH_PATTERN.test(prev)) return '"prev" is not a hash';
  if (typeof time !== 'string') return '"time" is not text';
  if (typeof type !== 'string') return '"type" is not text';
  if (files === undefined) return undefined;
  const isEntry = ([name, digest]: [string, unknown]): boolean =>
    isSideFileName(name) && typeof digest === 'string' && HASH_PATTERN.test(digest);
  if (isObject(files) && Object.entries(files).every(isEntry)) return undefined;
  return '"files" does not map plain file names to hashes';
}

/** The record on a line, or the reason why there is none. */
export function parseRecord(line: Buffer): StoredRecord | string {
  if (!isUtf8(line)) return 'it is not UTF-8';
  let value: unknown;
  try {
    value = JSON.parse(line.toString());
  } catch {
    return 'it is not JSON';
  }
  return envelopeFault(value) ?? (value as StoredRecord);
}

/** Puts a stored record's envelope on its parsed body, or says why it has none. */
export function withEnvelope<B extends object>(body: B, stored: StoredRecord): (B & Envelope) | string {
  const { robot, step, seq } = stored;
  if (typeof robot !== 'string') return 'its envelope names no robot';
  const record = body as B & Envelope;
  record.seq = seq;
  record.time = stored.time;
  record.prev = stored.prev;
  record.robot = robot;
  if (step === undefined) return record;
  if (typeof step !== 'number' || !Number.isInteger(step) || step < 0) return '"step" is not a whole number';
  record.step = step;
  return record;
}

export function bodyOf<R extends Envelope>(record: R): Omit<R, keyof Envelope> {
  const { seq: _seq, time: _time, prev: _prev, robot: _robot, step: _step, ...body } = record;
  return body;
}

function refuseNonFinite(key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new RangeError(`A record cannot hold ${value}, found at "${key}".`);
  }
  return value;
}

/** Throws for NaN and Infinity, which JSON would turn into null. */
export function finiteJson(value: unknown): string {
  const text = JSON.stringify(value);
  // Only such a text needs the slower walk.
  if (text.includes('null')) JSON.stringify(value, refuseNonFinite);
  return text;
}

/** The line for a record, without its newline. Throws for whatever would not read back as it was given. */
export function formatRecord(record: Chained & { type: string }): string {
  const fault = envelopeFault(record);
  if (fault) throw new TypeError(`A record cannot be logged: ${fault}.`);
  const line = finiteJson(record);
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw new RangeError(`A record may take ${MAX_LINE_BYTES} bytes.`);
  return line;
}
