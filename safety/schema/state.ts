import { z } from 'zod';
import type { Holding } from '../fleet/capsule.ts';
import type { Abilities } from './abilities.ts';
import { sizeSchema } from './basics.ts';
import type { Carton, Obstacle } from './site.ts';

const at = z.number().describe("When it was measured, on the robot's clock");
export const measuredPose = z.tuple([z.number(), z.number(), z.number()]);

/** How the scan bears out the pose. */
const fitSchema = z.object({
  at: z.number().describe('The time of the scan that was last compared with the pose'),
  status: z.enum(['fits', 'contradicted', 'unknown']).describe('Unknown until a recent scan has settled it'),
  reason: z.string().optional().describe('What contradicts the pose'),
  pinned: z.number().describe('In how many directions the map fixes the position: 0, 1 or 2'),
  offset: measuredPose.describe('What the scan would add to the pose, in the map frame'),
  correction: measuredPose
    .optional()
    .describe("What the bridge has added to localization's pose. Absent unless it refines the pose by the scan"),
  error: z.number().describe('How far that measurement may be off'),
  doubt: z
    .object({ axis: z.number(), along: z.number(), around: z.number() })
    .describe('How far the position may be off along an axis, and in any direction, since the map last fixed it'),
  disputed: z.number().describe('How far wheels and localization disagree where the map cannot tell which is right'),
  motion: z
    .object({ travel: z.number(), seen: z.number(), gap: z.number(), error: z.number() })
    .describe(
      "Since the last action began: the outline's travel, how much of it scans could check, and by how much they differ",
    ),
});

/** A contradiction always says why. */
export type FitStatus = { status: 'fits' | 'unknown'; reason?: string } | { status: 'contradicted'; reason: string };
export type Fit = z.infer<typeof fitSchema> & FitStatus;

const hasReason = (fit: z.infer<typeof fitSchema>): fit is Fit =>
  fit.status !== 'contradicted' || fit.reason !== undefined;

/** The robot's own readings at one moment. A reading that was missing or not finite is absent. */
export const snapshotSchema = z.object({
  base: z.object({ at, pose: measuredPose, speed: z.number(), turnRate: z.number() }).optional(),
  arm: z
    .object({ at, extension: z.number(), lift: z.number(), opening: z.number(), gripForce: z.number().optional() })
    .optional(),
  ownArm: z
    .object({
      at,
      joints: z.record(z.string(), z.number()),
      isLoaded: z.boolean().optional(),
      barcode: z.string().optional(),
    })
    .optional(),
  force: z.object({ at, push: z.number(), lift: z.number() }).optional(),
  scan: z.object({ at }).optional(),
  camera: z.object({ at, inView: z.array(z.string()), fingertip: z.number().optional() }).optional(),
  people: z
    .object({
      at,
      positions: z
        .array(z.tuple([z.number(), z.number()]))
        .optional()
        .describe("In the base frame. Only with the robot's own arm, whose area is judged against them"),
    })
    .optional(),
  battery: z.object({ at, charge: z.number().describe('From 0 to 1'), isCharging: z.boolean() }).optional(),
  fit: fitSchema.refine(hasReason, 'is contradicted, and does not say by what').optional(),
  faults: z
    .record(z.string(), z.string())
    .optional()
    .describe('What is wrong with a sensor that still reports, by its name'),
});

export type Snapshot = z.infer<typeof snapshotSchema>;

export const loadSchema = z.object({
  id: z.string(),
  size: sizeSchema,
  height: z.number().optional(),
  grasp: measuredPose.describe("The carton's pose in the frame of the fingertip"),
});

export type Load = z.infer<typeof loadSchema>;

/** All that the authority knows of the present. */
export interface State {
  /** Counts discrete changes: the load, the latch, a carton moved. */
  version: number;
  robot: string;
  abilities: Abilities;
  readings: Snapshot;
  /** Why motion waits for an operator. */
  latch?: string;
  load?: Load;
  /** The deceleration that a long stop has shown, in m/s². It counts only where it is below the site's. */
  braking?: number;
  /** Those that stand in the warehouse. The load is not among them. */
  cartons: readonly Carton[];
  /** What the scan has shown, and neither map nor inventory explains. */
  occupied: readonly Obstacle[];
  /** In a fleet, what each of the other robots holds. */
  others?: readonly Holding[];
}
