import { z } from 'zod';
import { type ActionOf, type ActionType, actionSchema, movesArm, movesBase } from '../schema/action.ts';
import { type Pose, roleSchema } from '../schema/basics.ts';
import { type Carton, cartonSchema } from '../schema/site.ts';
import { type Load, loadSchema, measuredPose } from '../schema/state.ts';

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

const fieldsSchema = z.object({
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

type Fields = z.infer<typeof fieldsSchema>;
export type Leg = z.infer<typeof legSchema>;
export type Stroke = z.infer<typeof strokeSchema>;
export type Forces = Stroke['forces'];

/** Each action of the arm, with what its stroke must name. */
export type ArmMove<S = Stroke> =
  | { action: ActionOf<'probe'>; stroke: S & { target: Carton } }
  | { action: ActionOf<'pick'>; stroke: S & { target: Carton; load: Load } }
  | { action: ActionOf<'place'>; stroke: S & { load: Load } }
  | { action: ActionOf<'retract' | 'selfCheck'>; stroke: S };

type Kind =
  | { action: ActionOf<'navigate' | 'jog'>; start: Pose; stroke?: undefined }
  | (ArmMove & { start: Pose })
  | { action: ActionOf<'inspect' | 'selfCheck' | 'stop'>; start?: undefined; stroke?: undefined };

/** What an action moves. `inspect`, `stop` and most self-checks move nothing. */
export type Movement = Pick<Fields, 'legs' | 'wayOut'> & Kind;

/** Exactly what was allowed. Times are on the robot's clock. */
export type Terms = Omit<Fields, keyof Movement> & Movement;
export type ArmTerms = Extract<Terms, { stroke: Stroke }>;
export type TermsOf<T extends ActionType> = Terms extends infer Each
  ? Each extends { action: { type: infer Types } }
    ? T extends Types
      ? Each & { action: { type: T } }
      : never
    : never
  : never;

/** TypeScript does not narrow by a nested tag. */
export function isFor<T extends ActionType>(terms: Terms, ...types: T[]): terms is Terms & TermsOf<T> {
  return types.some((type) => type === terms.action.type);
}

function isWhole(fields: Fields): fields is Terms {
  const { action, start, stroke } = fields;
  const parts = { start, stroke, target: stroke?.target, load: stroke?.load };
  const needs: (keyof typeof parts)[] = [];
  if (movesBase(action) || movesArm(action)) needs.push('start');
  if (movesArm(action)) needs.push('stroke');
  if (action.type === 'probe' || action.type === 'pick') needs.push('target');
  if (action.type === 'pick' || action.type === 'place') needs.push('load');
  return needs.every((part) => parts[part]) && needs.includes('stroke') === (stroke !== undefined);
}

export const termsSchema = fieldsSchema.refine(isWhole, 'does not hold the start and the stroke that its action needs');
