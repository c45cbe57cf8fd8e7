import { printable } from '../../adapters/text.ts';

export const EXIT = { ok: 0, no: 1, unusable: 2 } as const;

/** One line of the answer, on standard output. */
export function say(line = ''): void {
  process.stdout.write(`${printable(line)}\n`);
}

/** One line of progress or warning, on standard error. */
export function note(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

/** The escapes that `printable` writes are JSON's own, so the document parses to the same value. */
export function sayJson(value: unknown): void {
  say(JSON.stringify(value));
}
