import { z } from 'zod';
import { outcomeSchema } from '../../../adapters/ports/planner.ts';
import { identitySchema } from '../../../safety/schema/basics.ts';
import { ref } from './step.ts';

/** One carton that a list asks for. A line with a quantity of three is three of these. */
export const pickSchema = z.object({
  line: z.number().int(),
  carton: z.string().optional().describe('Absent if any carton of the SKU will do'),
  sku: z.string().optional(),
  bay: z.string(),
  flaw: z.string().optional().describe('Why the line cannot be worked, in a list that was accepted in part'),
});

export type OrderedPick = z.infer<typeof pickSchema>;

const progress = {
  shift: ref,
  worked: z.number().min(0).describe("Seconds on the robot's clock that the shift has taken so far, over all its runs"),
};
const pick = z.number().int().min(0).describe("Its index among the shift's picks");

const shiftRecord = z.object({
  type: z.literal('shift').describe('A pick list was started'),
  by: identitySchema,
  name: z.string(),
  digest: z.string().describe('The SHA-256 of the lines as they are written. A list is known by this, or by its picks'),
  count: z.number().int().min(0),
  picks: z.string().describe('The side file that lists the picks'),
  files: z.record(z.string(), z.string()),
});

const shiftResumeRecord = z.object({
  type: z.literal('shiftResume').describe('A shift was resumed'),
  ...progress,
  by: identitySchema,
  retry: z.boolean().optional().describe('Whether the picks that ended without being verified are open again'),
});

/** Binds a pick to a carton before anything moves. The pick is done once a task for that carton and bay is verified. */
const pickStartRecord = z.object({
  type: z.literal('pickStart').describe('Binds a pick to a carton before anything moves'),
  ...progress,
  pick,
  at: z.number().describe("On the robot's clock"),
  carton: z.string(),
  sku: z.string().optional().describe('Only if the line left the choice of carton open'),
  bay: z.string(),
});

/** No record of a shift can say `verified`: only a task's result does, which the audit holds against its evidence. */
const pickMissRecord = z.object({
  type: z.literal('pickMiss').describe('A pick ended without being verified'),
  ...progress,
  pick,
  outcome: outcomeSchema.exclude(['verified']),
  reason: z.string(),
});

const shiftEndRecord = z.object({
  type: z.literal('shiftEnd').describe('A shift ended'),
  ...progress,
  halted: z.string().optional().describe('Why it ended before its last line'),
});

export const shiftRecords = [shiftRecord, shiftResumeRecord, pickStartRecord, pickMissRecord, shiftEndRecord] as const;
