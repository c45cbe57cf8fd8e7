import { z } from 'zod';

/** In metres: within an arm's reach of the robot. */
export const NEAR_MISS = 0.5;

const point = z.tuple([z.number(), z.number()]);
const pose = z.tuple([z.number(), z.number(), z.number()]);

const scanSchema = z.object({
  origin: pose.describe('The scanner in the base frame'),
  angleMin: z.number(),
  angleStep: z.number(),
  centimetres: z.array(z.int()).describe('For each beam. 0 is no return, and -1 a beam that is blind or too short'),
});

/** A sensor that was missing or unsound is left out. */
const sampleSchema = z.object({
  at: z.number(),
  pose: pose.optional(),
  speed: z.number().optional(),
  turnRate: z.number().optional(),
  arm: point.optional().describe('[extension, lift]'),
  joints: z.record(z.string(), z.number()).optional(),
  force: point.optional().describe('[push, lift]'),
  people: z.array(point).optional().describe('In the base frame'),
  monitor: z.string().optional().describe('What it did and why, such as "hold: person"'),
  scan: scanSchema.optional(),
});

/** The readings of the seconds around a near miss, a stop or a fault. */
export const incidentSchema = z.object({
  cause: z.enum(['nearMiss', 'stop', 'fault']),
  detail: z.string(),
  at: z.number().describe("On the robot's clock"),
  samples: z.array(sampleSchema),
});

export type Incident = z.infer<typeof incidentSchema>;
export type Sample = z.infer<typeof sampleSchema>;
export type LoggedScan = z.infer<typeof scanSchema>;
