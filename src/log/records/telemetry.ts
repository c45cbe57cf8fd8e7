import { z } from 'zod';
import { identitySchema, idSchema, polygonSchema, positive } from '../../../safety/schema/basics.ts';
import { metricNameSchema } from '../../../safety/schema/policy.ts';

const MAX_VALUE = 1e15;

export const readingInput = z.strictObject({
  metric: metricNameSchema.describe('Such as "cpu", in percent, or "latency", in milliseconds'),
  value: z.number().min(-MAX_VALUE).max(MAX_VALUE),
});

export const promiseInput = z.strictObject({
  zone: idSchema.optional().describe('The zone that is clear'),
  area: polygonSchema.max(64).optional().describe('In place of a zone'),
  seconds: positive.max(86_400).default(300).describe('For how long'),
});

export const restoreInput = z.strictObject({
  subject: z.enum(['braking', 'planner', 'operator', 'feed']).describe('The brakes, or the kind of source'),
  name: idSchema.optional().describe("The source's name"),
  note: z.string().max(2000).optional(),
});

/** A reading that the robot's own receipts do not hold. */
const telemetryRecord = z.object({
  type: z.literal('telemetry').describe('A reported metric'),
  by: identitySchema,
  ...readingInput.shape,
});

/** Someone's word that nothing stands in a place but what the map and the inventory have. */
const promiseRecord = z.object({
  type: z.literal('promise').describe('A claim that a zone or area is clear'),
  by: identitySchema,
  ...promiseInput.shape,
  seconds: positive,
  at: z.number().describe("On the robot's clock"),
});

/** A person confirms that the brakes were repaired, or that a source can be trusted again. */
const restoreRecord = z.object({
  type: z.literal('restore').describe('Confirms a brake repair, or restores trust in a source'),
  by: identitySchema,
  ...restoreInput.shape,
});

export const experienceRecords = [telemetryRecord, promiseRecord, restoreRecord] as const;

export type ReadingInput = z.input<typeof readingInput>;
export type PromiseInput = z.input<typeof promiseInput>;
export type RestoreInput = z.input<typeof restoreInput>;
