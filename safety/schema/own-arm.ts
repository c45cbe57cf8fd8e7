import { z } from 'zod';
import { idSchema, polygonSchema, positive } from './basics.ts';

const coordinate = z.number().min(-1000).max(1000);
const span = z.tuple([coordinate, coordinate]).refine(([low, high]) => low < high, 'must be [lowest, highest]');

const joint = z.strictObject({
  range: span.describe('Outside it, the goal is cancelled'),
  stowed: span.describe('Where the joint must be for the base to drive. The arm is then inside the footprint'),
  carrying: span.optional().describe('The same with a load. Default: `stowed`'),
});

/** What a profile promises of the motion that the robot's own servers make. Places are in the base frame. */
export const armPromisesSchema = z.strictObject({
  joints: z.record(idSchema, joint).describe('Every joint that moves the gripper, by its name'),
  area: polygonSchema.max(64).describe('All that the arm may pass over, in the base frame'),
  reach: z
    .strictObject({ x: span, y: span, z: span })
    .describe("Where the middle of a carton's underside must be, in the base frame, to be picked or placed"),
  carry: z.tuple([coordinate, coordinate, coordinate]).describe('`[x, y, z]` of that point while a load is carried'),
  seconds: positive.max(600).default(60).describe('A goal that takes longer is cancelled'),
  stopsWithin: positive
    .max(5)
    .default(0.5)
    .describe('Seconds from a cancel until the joints stand. People are kept that much farther off'),
});

/** An arm that the robot's own servers move. The bridge can only start it, watch it and cancel. */
export const ownArmSchema = armPromisesSchema.extend({
  canStow: z.boolean(),
  evidence: z
    .strictObject({
      detections: z.boolean(),
      barcode: z.boolean(),
      load: z.boolean(),
      weight: positive.optional(),
    })
    .describe('What a pick needs to be `verified`'),
});

export type OwnArm = z.infer<typeof ownArmSchema>;
export type Span = z.infer<typeof span>;
export type Joints = Readonly<Record<string, number>>;
