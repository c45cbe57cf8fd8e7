import { z } from 'zod';
import {
  idSchema,
  type Point,
  type Pose,
  polygonSchema,
  poseSchema,
  positive,
  roleSchema,
  sizeSchema,
} from './basics.ts';
import type { Policy } from './policy.ts';

const area = { id: idSchema, polygon: polygonSchema };
const elevation = z.number().min(0).default(0).describe('The height that the lift goes to');

export const obstacleSchema = z.strictObject(area);

export const zoneSchema = z.discriminatedUnion('kind', [
  z.strictObject({ ...area, kind: z.literal('keepout').describe('The robot keeps its clearance from it') }),
  z
    .strictObject({
      ...area,
      kind: z.literal('limit').describe('Needs at least one limit, which applies once the outline touches the zone'),
      maxSpeed: positive.optional(),
      maxTurnRate: positive.optional(),
      maxForce: positive.optional(),
    })
    .refine((zone) => (zone.maxSpeed ?? zone.maxTurnRate ?? zone.maxForce) !== undefined, {
      message: 'a limit zone needs maxSpeed, maxTurnRate or maxForce',
    }),
  z.strictObject({
    ...area,
    kind: z.literal('restricted').describe('Only these roles may send the robot in'),
    roles: z.array(roleSchema),
  }),
  z.strictObject({ ...area, kind: z.literal('approval').describe('Entering needs approval') }),
  z.strictObject({
    ...area,
    kind: z.literal('people').describe('Unseen people may be here, if `people.presence` is `zones`'),
  }),
]);

export const baySchema = z.strictObject({
  id: idSchema,
  pose: poseSchema,
  size: sizeSchema.default([1, 1]),
  elevation,
});

export const rackSchema = z.strictObject({
  id: idSchema,
  pose: poseSchema.describe('Its centre. It is open toward its own +y'),
  size: sizeSchema.describe('Its length along the yaw, and its depth'),
  slots: z.int().min(1).max(999).describe('Of equal width, numbered from its -x end'),
  levels: z.array(z.number().min(0)).min(1).max(50).describe('The heights of its shelves, from the bottom up'),
  upright: positive.default(0.03).describe('The thickness of what divides two slots'),
  shelf: positive.default(0.03).describe('The thickness of a shelf'),
  height: positive.optional().describe('What nothing on the top shelf may reach above. Default: it is open above'),
});

export const placeSchema = z.strictObject({
  id: idSchema,
  pose: poseSchema,
  charger: z.boolean().optional().describe('Whether a robot that stands there is charged'),
});

const batterySchema = z.strictObject({
  runtime: positive.default(28_800).describe('Seconds of work on a full charge'),
  chargeTime: positive.default(3600).describe('Seconds from empty to full. Only the twin uses it'),
  reserve: z
    .number()
    .min(0)
    .max(0.5)
    .default(0.15)
    .describe('The share that must be left after a job and the way to a charger'),
});

const armSchema = z.strictObject({
  reach: positive.default(0.6).describe('How far the fingertip goes beyond the front edge'),
  deck: positive.default(0.6).describe('How far the fingertip draws a load back behind the front edge'),
  deckHeight: positive.default(0.1).describe('The lift height at which a load clears the base'),
  width: positive.default(0.08).describe('Of the finger'),
  maxLift: positive.default(1.5).describe('The greatest lift height'),
  speed: positive.default(0.25),
  padFriction: positive.default(0.8),
});

export const robotSchema = z.strictObject({
  id: idSchema,
  pose: poseSchema,
  footprint: polygonSchema
    .max(64)
    .default([
      [0.35, 0.3],
      [-0.35, 0.3],
      [-0.35, -0.3],
      [0.35, -0.3],
    ])
    .describe('Around the point that the robot turns about, with x forward'),
  maxSpeed: positive.default(1.5),
  maxTurnRate: positive.default(1.5).describe('In rad/s'),
  acceleration: positive.default(0.8).describe('In m/s²'),
  braking: positive.default(1).describe('In m/s², loaded and on the worst floor'),
  turnBraking: positive.default(2).describe('In rad/s², also used to speed a turn up'),
  reaction: positive.default(0.1).describe('Seconds from a reading to the start of braking'),
  poseError: positive
    .default(0.025)
    .describe(
      'How far localization may misplace any part of the outline: about 0.1 for AMCL. Above 0.025, the scan refines the pose',
    ),
  arm: armSchema.prefault({}),
  battery: batterySchema.optional().describe('Without it, the charge is not looked at'),
});

export const cartonSchema = z.strictObject({
  id: idSchema,
  sku: z.string().max(200).optional(),
  pose: poseSchema,
  size: sizeSchema.default([0.4, 0.3]),
  elevation,
  height: positive.optional().describe('Counts in a rack. Default: 0.3'),
  color: z.string().max(200).optional(),
  mass: positive.optional().describe('What the inventory claims, in kg'),
});

export const operatorSchema = z.strictObject({
  name: idSchema,
  role: roleSchema,
  robots: z.array(idSchema).optional().describe('The robots that this person may use. Default: all'),
});

export type Obstacle = z.infer<typeof obstacleSchema>;
export type Zone = z.infer<typeof zoneSchema>;
export type Bay = z.infer<typeof baySchema>;
export type Rack = z.infer<typeof rackSchema>;
export type Place = z.infer<typeof placeSchema>;
export type RobotSpec = z.infer<typeof robotSchema>;
export type Carton = z.infer<typeof cartonSchema>;
export type CartonInput = z.input<typeof cartonSchema>;
export type Operator = z.infer<typeof operatorSchema>;

export const UNKNOWN_CELL = -1;

/** An occupancy grid as ROS holds it: row 0 is at the bottom, and a cell is 0 to 100 or UNKNOWN_CELL. */
export interface Grid {
  width: number;
  height: number;
  resolution: number;
  /** The pose of the bottom-left corner. */
  origin: Pose;
  cells: Int8Array;
}

export interface SpeedMask {
  grid: Grid;
  base: number;
  multiplier: number;
  unit: 'percent' | 'm/s';
}

/** All that may be known about a site, with its files read and its defaults filled in. It holds no hidden truth. */
export interface Site {
  name: string;
  /** The lowest and the highest corner. */
  bounds?: [Point, Point];
  /** Every cell other than 0 is blocked, and so is all outside. */
  map?: Grid;
  /** Every cell above 0 is a keep-out. */
  keepoutMask?: Grid;
  speedMask?: SpeedMask;
  obstacles: Obstacle[];
  zones: Zone[];
  bays: Bay[];
  racks?: Rack[];
  places?: Place[];
  robots: RobotSpec[];
  cartons: Carton[];
  operators: Operator[];
  policy: Policy;
  /** Whether all robots work together. Otherwise one does, and the others stand at their poses. */
  fleet?: boolean;
}
