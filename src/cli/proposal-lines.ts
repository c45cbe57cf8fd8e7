import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { fileError } from '../../adapters/files/bytes.ts';
import { decodeText } from '../../adapters/files/text.ts';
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
    return latin1.includes('\0') ? latin1 : decodeText(Buffer.from(latin1, 'latin1'));
  } catch {
    return latin1;
  }
}

/** The lines of a file, or of standard input for `-`, as they come, so that a program can wait for each answer. */
export async function* linesOf(file: string): AsyncGenerator<string> {
  const chunks = chunksOf(file);
  const first: Buffer = (await chunks.next()).value ?? Buffer.alloc(0);
  async function* whole(): AsyncGenerator<Buffer> {
    yield first;
    yield* chunks;
  }
  const isWide = first.subarray(0, 4).includes(0) || /^(fffe|feff)/.test(first.toString('hex', 0, 2));
  if (isWide) return yield* decodeText(await buffer(whole()), file === '-' ? 'standard input' : file).split('\n');
  // Latin-1 keeps the bytes as they are, so each line is decoded alone and a damaged one spoils no other.
  const input = Readable.from(whole(), { objectMode: false }).setEncoding('latin1');
  for await (const line of createInterface({ input, crlfDelay: Infinity })) yield decodeLine(line);
}

const MOST_CHARACTERS = 1 << 20;

export function parseProposalLine(text: string, number: number): ProposalLine {
  const flawed = (id: unknown, problem: string): ProposalLine => {
    const subject = `line ${number}`;
    const message = `${subject}: ${problem.slice(0, 300)}`;
    return {
      id,
      flaw: { rule: 'schema.line', subject, value: 'invalid', limit: '{"id", "from"?, "action"}', message },
    };
  };
  if (text.length > MOST_CHARACTERS) return flawed(null, `it has more than ${MOST_CHARACTERS} characters`);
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
