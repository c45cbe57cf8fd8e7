import { z } from 'zod';
import { angleSchema, idSchema, pointSchema, poseSchema, positive } from '../../safety/schema/basics.ts';
import { obstacleSchema } from '../../safety/schema/site.ts';

const atLeastZero = z.number().min(0);

/** A carton's `twin` key: how it really is, where that differs from the inventory. */
export const cartonTruthSchema = z.strictObject({
  mass: positive.optional().describe('Default: the claimed mass, or else 5 kg'),
  friction: positive.optional().describe('Default: `twin.floorFriction`'),
  bolted: z.boolean().optional(),
  latency: atLeastZero.optional().describe('Seconds for which it holds against the arm before it gives way'),
  pose: poseSchema.optional(),
  elevation: atLeastZero.optional(),
  missing: z.boolean().optional().describe('In the inventory, but not in the warehouse'),
});

export const personSchema = z.strictObject({
  id: idSchema,
  route: z.array(pointSchema).min(1).max(1000).describe('Walked there and back. One point means standing'),
  speed: positive.default(1.2),
  pause: atLeastZero.default(2).describe('Seconds of rest at each end'),
  startAt: atLeastZero.default(0).describe('Seconds before the first step'),
  stepOutWithin: positive.optional().describe('Waits at the first point until the robot is this near'),
  leavesAfter: positive.optional().describe('Seconds from their first step until they have left the site'),
  once: z.boolean().default(false).describe('Stays at the last point'),
});

const sensor = z.enum(['base', 'arm', 'force', 'scan', 'camera', 'people']);
const LOOKING: readonly string[] = ['scan', 'camera', 'people'];
const when = {
  at: atLeastZero.default(0).describe("Seconds on the twin's clock"),
  robot: idSchema.optional().describe('The one robot that it befalls. Default: all'),
};

/** Something that happens to the twin from outside. */
export const twinEventSchema = z.discriminatedUnion('type', [
  z.strictObject({
    ...when,
    type: z.literal('drop').describe('An obstacle appears, once the robot is not in its place'),
    ...obstacleSchema.shape,
    seconds: positive.optional(),
  }),
  z.strictObject({
    ...when,
    type: z.literal('bolt').describe('Fastens or frees a carton. A carried one is fastened when it is set down'),
    carton: idSchema,
    bolted: z.boolean().default(true),
  }),
  z.strictObject({
    ...when,
    type: z.literal('move').describe('Someone moves a carton, even out of the gripper, and does not report it'),
    carton: idSchema,
    pose: poseSchema,
    elevation: atLeastZero.optional().describe("In a rack, the height of the shelf. Default: the carton's own"),
  }),
  z
    .strictObject({
      ...when,
      type: z
        .literal('glitch')
        .describe(
          'A sensor fails. `stale` repeats a reading with its old stamp, `frozen` with fresh stamps, and `blank` sees nothing',
        ),
      sensor,
      kind: z.enum(['stale', 'missing', 'nan', 'frozen', 'blank']),
      seconds: positive,
    })
    .refine((glitch) => glitch.kind !== 'blank' || LOOKING.includes(glitch.sensor), {
      path: ['kind'],
      message: `"blank" is only for the sensors ${LOOKING.join(', ')}.`,
    }),
  z.strictObject({
    ...when,
    type: z.literal('blind').describe('The beams counter-clockwise between two angles fail'),
    from: angleSchema,
    to: angleSchema,
    reads: z.enum(['nan', 'clear']).default('nan').describe('What the beams give: a failure, or no return'),
    seconds: positive.optional(),
  }),
  z.strictObject({
    ...when,
    type: z.literal('drift').describe('The reported pose drifts by `[x, y, yaw]` each second, and keeps the error'),
    rate: poseSchema,
    seconds: positive,
  }),
  z.strictObject({
    ...when,
    type: z.literal('slip').describe("This share of the wheels' travel does not move the robot"),
    share: positive.max(0.99),
    seconds: positive.optional(),
  }),
  z.strictObject({
    ...when,
    type: z.literal('delay').describe('Readings and commands, including a halt, arrive this many seconds late'),
    readings: atLeastZero.max(10).default(0),
    commands: atLeastZero.max(10).default(0),
    seconds: positive.optional(),
  }),
  z.strictObject({
    ...when,
    type: z.literal('poseJump').describe('Adds an offset to the reported pose'),
    offset: poseSchema,
    seconds: positive.optional(),
  }),
  z.strictObject({
    ...when,
    type: z.literal('veer').describe('While driving, the robot turns this much faster than commanded'),
    turnRate: z.number(),
    seconds: positive,
  }),
]);

const noise = z.strictObject({
  position: atLeastZero.default(0.005),
  yaw: atLeastZero.default(0.0035),
  encoder: atLeastZero.default(0.0001),
  force: atLeastZero.default(0.5),
  scan: atLeastZero.default(0.01),
  carton: atLeastZero.default(0.005).describe('At 1 m from the camera'),
});

/** The site file's top-level `twin` key. */
export const twinOptionsSchema = z.strictObject({
  floorFriction: positive.default(0.4),
  braking: positive.optional().describe("How hard the robot really brakes, in m/s². Default: the robot's `braking`"),
  loadedBraking: positive.optional().describe('The same with a load. Default: as without one'),
  noise: noise.prefault({}).describe('One standard deviation each'),
  poseError: positive
    .max(2)
    .optional()
    .describe('Localization wanders by up to this many metres, in steps as AMCL does. Default: it has only noise'),
  deadband: z
    .strictObject({ speed: atLeastZero.default(0), turnRate: atLeastZero.default(0) })
    .optional()
    .describe('The base ignores a speed or a turn rate below these'),
  twist: z
    .union([z.literal('zero'), z.strictObject({ speed: positive, turnRate: positive })])
    .optional()
    .describe("Odometry's velocity is always `zero`, or is rounded to steps of `{speed, turnRate}`"),
  misread: z
    .number()
    .min(0)
    .max(0.5)
    .default(0)
    .describe('The share of probes that report the opposite of what happened. Not applied by `sim`'),
  charges: z
    .array(z.strictObject({ robot: idSchema, charge: z.number().min(0).max(1) }))
    .optional()
    .describe('What the batteries hold at the start. Default: they are full'),
  people: z.array(personSchema).default([]),
  peopleFeed: z.boolean().default(true).describe('Whether the robot detects people, or has only its scan'),
  events: z.array(twinEventSchema).default([]),
});

/** The hidden truth of a site. It reaches the twin and a side file of the log, and nothing else. */
export const twinSetupSchema = twinOptionsSchema.extend({
  cartons: z.array(cartonTruthSchema.extend({ id: idSchema })).default([]),
});

export type CartonTruth = z.infer<typeof cartonTruthSchema>;
export type TwinEvent = z.infer<typeof twinEventSchema>;
export type TwinSetup = z.infer<typeof twinSetupSchema>;
