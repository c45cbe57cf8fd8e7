import { z } from 'zod';
import { angleSchema, idSchema, pointSchema, poseSchema, positive } from './basics.ts';

export const MAX_PATH_POINTS = 1000;
export const MAX_JOG_SECONDS = 60;
const MAX_CORRIDOR = 3;

const navigate = z
  .strictObject({
    type: z.literal('navigate'),
    path: z.array(pointSchema).max(MAX_PATH_POINTS).describe('Turn on the spot to face each point, then drive to it'),
    speed: positive.describe('Top speed in m/s'),
    speeds: z.array(positive).max(MAX_PATH_POINTS).optional().describe('A speed for each leg, none above `speed`'),
    blends: z
      .array(z.number().min(0))
      .max(MAX_PATH_POINTS)
      .optional()
      .describe('For each point, how far before it an arc leaves the line, to join the next without a stop'),
    turnRate: positive.optional().describe('In rad/s. Default: the highest that each place allows'),
    reverse: z.boolean().optional().describe('Drive every leg backwards'),
    heading: angleSchema.optional().describe('The yaw to turn to at the end'),
  })
  .refine(({ path, heading }) => path.length > 0 || heading !== undefined, {
    path: ['path'],
    message: 'needs at least one point, unless a heading is given',
  })
  .refine(({ path, speed, speeds }) => !speeds || (speeds.length === path.length && speeds.every((v) => v <= speed)), {
    path: ['speeds'],
    message: 'needs one value for each point of the path, none above speed',
  })
  .refine(({ path, blends }) => !blends || blends.length === path.length, {
    path: ['blends'],
    message: 'needs one value for each point of the path',
  });

const inspect = z.strictObject({
  type: z.literal('inspect'),
  target: idSchema,
  side: z.enum(['left', 'right']).optional().describe('Also measure the gap on this side, as seen from the robot'),
});

const probe = z.strictObject({
  type: z.literal('probe'),
  target: idSchema,
  kind: z.enum(['tap', 'lift']).optional().describe('Default: tap'),
  distance: positive.describe('How far to push or raise the carton, in metres'),
  maxForce: positive.describe('In newtons'),
});

const pick = z.strictObject({
  type: z.literal('pick'),
  target: idSchema,
  maxForce: positive.describe('Lift force in newtons'),
  gripForce: positive.optional().describe('Default: what the lift force needs, up to the limit'),
});

const place = z.strictObject({
  type: z.literal('place'),
  bay: idSchema,
  pose: poseSchema.optional().describe("Where in the bay. Default: as near its centre as the arm's line comes"),
});

const jog = z.strictObject({
  type: z.literal('jog'),
  speed: z.number().describe('In m/s; negative drives backwards'),
  turnRate: z.number().describe('In rad/s; positive turns left'),
  duration: positive.max(MAX_JOG_SECONDS).describe('In seconds. The move covers speed × duration and ends at rest'),
  corridor: positive
    .max(MAX_CORRIDOR)
    .optional()
    .describe('For the gate: it is steered as it goes, within this of a straight line, and at up to these rates'),
});

export const actionSchema = z.discriminatedUnion('type', [
  navigate,
  inspect,
  probe,
  pick,
  place,
  z.strictObject({ type: z.literal('retract') }),
  jog,
  z.strictObject({ type: z.literal('selfCheck'), subject: z.enum(['arm', 'link', 'sensors']) }),
  z.strictObject({ type: z.literal('stop') }),
]);

export type Action = z.infer<typeof actionSchema>;
export type ActionType = Action['type'];
export type ActionOf<T extends ActionType> = Extract<Action, { type: T }>;

export function movesBase(action: Action): action is ActionOf<'navigate' | 'jog'> {
  return action.type === 'navigate' || action.type === 'jog';
}

export function movesArm(action: Action): boolean {
  return action.type === 'selfCheck' ? action.subject === 'arm' : action.type === 'retract' || usesForce(action);
}

export function usesForce(action: Action): boolean {
  return action.type === 'probe' || action.type === 'pick' || action.type === 'place';
}
