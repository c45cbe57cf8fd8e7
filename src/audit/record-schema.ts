import { z } from 'zod';
import { HASH_PATTERN } from '../log/merkle.ts';
import { bodySchema } from '../log/records/record.ts';

const envelope = z.object({
  seq: z.int().min(0).describe('The position in the log, from 0'),
  time: z.string().describe("The writer's wall clock, RFC 3339 in UTC"),
  prev: z.string().regex(HASH_PATTERN).describe('The leaf hash of the line before; 64 zeros in record 0'),
});

/** One whole line of a log, for readers in other languages. */
export const storedRecordSchema = z.intersection(envelope, bodySchema);
