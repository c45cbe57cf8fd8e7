import { z } from 'zod';
import { capsuleSchema } from '../fleet/capsule.ts';
import { type ActionOf, type ActionType, actionSchema, movesArm, movesBase } from '../schema/action.ts';
import { type Pose, roleSchema, sizeSchema } from '../schema/basics.ts';
import { ownArmSchema } from '../schema/own-arm.ts';
import { type Carton, cartonSchema } from '../schema/site.ts';
import { type Load, loadSchema, measuredPose } from '../schema/state.ts';

/** One motion of the base with the most that it may be driven at. */
const legSchema = z.object({
  motion: z.object({ from: measuredPose, distance: z.number(), turn: z.number() }),
  speed: z.number(),
  turnRate: z.number(),
  corridor: z
    .number()
    .optional()
    .describe(
      "The robot's own stack, or the sender of a steered jog, may steer here, and take the centre this far from the line, at any heading",
    ),
});

const forcesSchema = z.object({ push: z.number(), grip: z.number(), lift: z.number() });

const slotSchema = z.object({
  id: z.string(),
  pose: measuredPose,
  size: sizeSchema,
  fingerEntry: z.number().describe('The extension from which the finger is in the rack'),
  entry: z.number().describe('The same while it grips'),
  lowest: z.number().describe('The lift heights that are allowed in there'),
  highest: z.number(),
});

const strokeSchema = z.object({
  reach: z.number().describe('The farthest that the fingertip may go'),
  contact: z.number().describe('Where it should meet the target, or set the load down'),
  height: z.number().describe('The lift height there'),
  forces: forcesSchema,
  target: cartonSchema.optional().describe('The carton that the arm may touch'),
  load: loadSchema.optional().describe('What the gripper holds, or will hold'),
  slot: slotSchema.optional().describe('The location of a rack that the arm may enter'),
});

const sweepSchema = z.object({
  arm: ownArmSchema,
  forces: forcesSchema,
  carton: z
    .object({ id: z.string(), size: sizeSchema, pose: measuredPose, z: z.number() })
    .optional()
    .describe('Where the arm takes it from or sets it down, in the base frame'),
  endsLoaded: z.boolean(),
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
  sweep: sweepSchema.optional().describe("In place of a stroke, for the robot's own arm"),
  wayOut: z.boolean().describe('Whether it is a slow move out of a violation'),
  approved: z.array(z.string()).describe('What an approval covered'),
  reserved: z.array(capsuleSchema).optional().describe('In a fleet, the space that the robot holds from now on'),
});

type Fields = z.infer<typeof fieldsSchema>;
export type Leg = z.infer<typeof legSchema>;
export type Stroke = z.infer<typeof strokeSchema>;
export type SlotTerms = z.infer<typeof slotSchema>;
export type ArmSweep = z.infer<typeof sweepSchema>;
export type HandledCarton = NonNullable<ArmSweep['carton']>;
export type Forces = Stroke['forces'];

/** Each action of the arm, with what its stroke must name. */
export type ArmMove<S = Stroke> =
  | { action: ActionOf<'probe'>; stroke: S & { target: Carton } }
  | { action: ActionOf<'pick'>; stroke: S & { target: Carton; load: Load } }
  | { action: ActionOf<'place'>; stroke: S & { load: Load } }
  | { action: ActionOf<'retract' | 'selfCheck'>; stroke: S };

export interface SweepMove {
  action: ActionOf<'pick' | 'place' | 'retract'>;
  start: Pose;
  sweep: ArmSweep;
  stroke?: undefined;
}

/** What the bridge steers itself. */
type Kind =
  | { action: ActionOf<'navigate' | 'jog'>; start: Pose; stroke?: undefined }
  | (ArmMove & { start: Pose })
  | { action: ActionOf<'inspect' | 'selfCheck' | 'stop'>; start?: undefined; stroke?: undefined };

/** What an action moves. `inspect`, `stop` and most self-checks move nothing. */
export type Movement = Pick<Fields, 'legs' | 'wayOut'> & ((Kind & { sweep?: undefined }) | SweepMove);

/** Exactly what was allowed. Times are on the robot's clock. */
export type Terms = Omit<Fields, keyof Movement> & Movement;
export type ArmTerms = Extract<Terms, { stroke: Stroke }>;
export type SweepTerms = Extract<Terms, { sweep: ArmSweep }>;
export type TermsOf<T extends ActionType> =
  Exclude<Terms, SweepTerms> extends infer Each
    ? Each extends { action: { type: infer Types } }
      ? T extends Types
        ? Each & { action: { type: T } }
        : never
      : never
    : never;

/** TypeScript does not narrow by a nested tag. A sweep is for none of them: ask for `sweep`. */
export function isFor<T extends ActionType>(terms: Terms, ...types: T[]): terms is Terms & TermsOf<T> {
  return !terms.sweep && types.some((type) => type === terms.action.type);
}

export function forcesIn({ stroke, sweep }: Movement): Forces | undefined {
  return (stroke ?? sweep)?.forces;
}

/** The carton that the arm holds, or is to lift. */
export function cartonMovedBy({ stroke, sweep }: Movement): string | undefined {
  return (stroke?.load ?? sweep?.carton)?.id;
}

function isWhole(fields: Fields): fields is Terms {
  const { action, start, stroke, sweep } = fields;
  if (sweep) {
    const isAimed =
      action.type === 'retract' || (['pick', 'place'].includes(action.type) && sweep.carton !== undefined);
    return isAimed && start !== undefined && stroke === undefined;
  }
  const parts = { start, stroke, target: stroke?.target, load: stroke?.load };
  const needs: (keyof typeof parts)[] = [];
  if (movesBase(action) || movesArm(action)) needs.push('start');
  if (movesArm(action)) needs.push('stroke');
  if (action.type === 'probe' || action.type === 'pick') needs.push('target');
  if (action.type === 'pick' || action.type === 'place') needs.push('load');
  return needs.every((part) => parts[part]) && needs.includes('stroke') === (stroke !== undefined);
}

export const termsSchema = fieldsSchema.refine(isWhole, 'does not hold the start and the stroke that its action needs');
