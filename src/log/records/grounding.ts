import { z } from 'zod';
import { chance, hypothesesSchema, readingSchema } from '../../../adapters/ports/beliefs.ts';
import { excerptOfSchema, ref } from './step.ts';

const stanceSchema = z.object({ movable: chance, rivals: hypothesesSchema });

/** What a reading did to the belief about a carton or, for a stroke in free air, about the arm. */
export const beliefRecord = z.object({
  type: z.literal('belief').describe('How a reading changed a belief'),
  model: z.number().describe('The version of the rules by which beliefs are revised'),
  effect: ref,
  carton: z.string().optional().describe('Absent for a stroke outside a task'),
  reading: readingSchema.optional().describe('The reading that was taken in'),
  before: stanceSchema,
  after: stanceSchema,
});

/** A planner's own answer, before anything else has handled it. It is kept where it probes, picks, concludes or follows a reading. */
export const choiceRecord = z.object({
  type: z.literal('choice').describe("The planner's own answer, before anything else handled it"),
  task: ref.optional(),
  planner: z.string(),
  belief: ref.optional().describe("The latest belief record that the planner's context reflected"),
  movable: chance.optional().describe("What that context said of the task's carton"),
  action: z.unknown().optional(),
  excerptOf: excerptOfSchema.optional(),
  end: z.enum(['done', 'failed', 'refused', 'abstained']).optional(),
  why: z.string().optional(),
  gain: z.number().optional().describe('For a probe, the information to expect from it, in bits'),
});

export type Stance = z.infer<typeof stanceSchema>;
