import { z } from 'zod';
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
