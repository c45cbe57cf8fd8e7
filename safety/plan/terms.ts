import { z } from 'zod';
import { actionSchema } from '../schema/action.ts';
import { roleSchema } from '../schema/basics.ts';
import { cartonSchema } from '../schema/site.ts';
import { loadSchema, measuredPose } from '../schema/state.ts';

/** One motion of the base with the most that it may be driven at. */
const legSchema = z.object({
  motion: z.object({ from: measuredPose, distance: z.number(), turn: z.number() }),
  speed: z.number(),
  turnRate: z.number(),
});

const strokeSchema = z.object({
  reach: z.number().describe('The farthest that the fingertip may go'),
  contact: z.number().describe('Where it should meet the target, or set the load down'),
  height: z.number().describe('The lift height there'),
  forces: z.object({ push: z.number(), grip: z.number(), lift: z.number() }),
  target: cartonSchema.optional().describe('The carton that the arm may touch'),
  load: loadSchema.optional().describe('What the gripper holds, or will hold'),
});

/** Exactly what was allowed. Times are on the robot's clock. */
export const termsSchema = z.object({
  action: actionSchema,
  robot: z.string(),
  role: roleSchema,
  stateVersion: z.number(),
  start: measuredPose.optional().describe('Absent only for an action that moves nothing'),
  tolerance: z.number().describe('How far any part of the robot may be from `start` when the motion begins'),
  issuedAt: z.number(),
  startBy: z.number(),
  finishBy: z.number(),
  legs: z.array(legSchema),
  stroke: strokeSchema.optional(),
  wayOut: z.boolean().describe('Whether it is a slow move out of a violation'),
  approved: z.array(z.string()).describe('What an approval covered'),
});

export type Terms = z.infer<typeof termsSchema>;
export type Leg = z.infer<typeof legSchema>;
export type Stroke = z.infer<typeof strokeSchema>;
export type Forces = Stroke['forces'];

/** What an action moves. `inspect`, `stop` and most self-checks move nothing. */
export type Movement = Pick<Terms, 'legs' | 'stroke' | 'wayOut'>;
