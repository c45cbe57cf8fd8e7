import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { z } from 'zod';
import { fileError } from '../../adapters/files/bytes.ts';
import { counted, LIMITS, megabytes } from '../../adapters/files/limits.ts';
import { decodeText } from '../../adapters/files/text.ts';
import { InputError } from '../../adapters/input-error.ts';
import { poseSchema } from '../../safety/schema/basics.ts';
import type { Violation } from '../../safety/schema/verdict.ts';

const lineSchema = z.strictObject({
  id: z.unknown().optional(),
  from: poseSchema.optional(),
  action: z.unknown().optional(),
});

/** One line of `check` or of a script. */
export type ProposalLine = { id: unknown } & (
  | (Omit<z.infer<typeof lineSchema>, 'id'> & { flaw?: undefined })
  | { flaw: Violation }
);

async function* chunksOf(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === '-' ? process.stdin : createReadStream(file);
  } catch (error) {
    throw fileError(file, error);
  }
}

/** A line that is not text is passed on as it is, to be denied like any other that is not JSON. */
function decodeLine(latin1: string): string {
  try {
    return decodeText(Buffer.from(latin1, 'latin1'));
  } catch {
    return latin1;
  }
}

/** No character takes four bytes for each of its UTF-16 units, so a line that is cut here is still too long. */
const KEPT_BYTES = 4 * LIMITS.lineCharacters;
const CUT_MARK = Buffer.from('...');
const isLineEnd = (byte: number): boolean => byte === 0x0a || byte === 0x0d;

/** Drops the rest of an overlong line, which could fill the memory. The mark keeps it from passing for a blank one. */
async function* withLongLinesCut(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let length = 0;
  for await (const chunk of chunks) {
    const end = chunk.findIndex(isLineEnd);
    if (length <= KEPT_BYTES) yield chunk;
    else if (end >= 0) yield Buffer.concat([CUT_MARK, chunk.subarray(end)]);
    length = end < 0 ? length + chunk.length : chunk.length - 1 - chunk.findLastIndex(isLineEnd);
  }
  if (length > KEPT_BYTES) yield CUT_MARK;
}

async function wholeText(chunks: AsyncIterable<Buffer>, name: string): Promise<string> {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > LIMITS.textBytes)
      throw new InputError(`${name}: is larger than the limit of ${megabytes(LIMITS.textBytes)}.`);
    kept.push(chunk);
  }
  return decodeText(Buffer.concat(kept), name);
}

/** The lines of a file, or of standard input for `-`, as they come, so that a program can wait for each answer. */
export async function* linesOf(file: string): AsyncGenerator<string> {
  const chunks = chunksOf(file);
  const first: Buffer = (await chunks.next()).value ?? Buffer.alloc(0);
  async function* whole(): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  }
  // UTF-16 cannot be split into lines before it is decoded.
  if (getBOMEncoding(first)?.startsWith('utf-16'))
    return yield* (await wholeText(whole(), file === '-' ? 'standard input' : file)).split('\n');
  // Latin-1 keeps the bytes as they are, so each line is decoded alone and a damaged one spoils no other.
  const input = Readable.from(withLongLinesCut(whole()), { objectMode: false }).setEncoding('latin1');
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) yield decodeLine(line);
  } finally {
    // A caller may stop early, and then nobody would hear of a failed read.
    input.destroy();
  }
}

export function parseProposalLine(text: string, number: number): ProposalLine {
  const flawed = (id: unknown, problem: string): ProposalLine => {
    const subject = `line ${number}`;
    const message = `${subject}: ${problem.slice(0, 300)}`;
    return {
      id,
      flaw: { rule: 'schema.line', subject, value: 'invalid', limit: '{"id", "from"?, "action"}', message },
    };
  };
  if (text.length > LIMITS.lineCharacters)
    return flawed(null, `it has more than ${counted(LIMITS.lineCharacters)} characters, which is the limit`);
  if (text.includes('\0')) return flawed(null, 'it holds a zero byte, so it is not text. Save it as UTF-8');
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return flawed(null, `it is not JSON (${(error as Error).message})`);
  }
  const { id: given } = Object(value) as { id?: unknown };
  const id = typeof given === 'string' || typeof given === 'number' ? given : null;
  const parsed = lineSchema.safeParse(value);
  if (parsed.success) return { ...parsed.data, id };
  return flawed(id, parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
}
