import { z } from 'zod';
import type { Abilities } from './abilities.ts';
import { sizeSchema } from './basics.ts';
import type { Carton, Obstacle } from './site.ts';

const at = z.number().describe("When it was measured, on the robot's clock");
export const measuredPose = z.tuple([z.number(), z.number(), z.number()]);

/** The robot's own readings at one moment. A reading that was missing or not finite is absent. */
export const snapshotSchema = z.object({
  base: z.object({ at, pose: measuredPose, speed: z.number(), turnRate: z.number() }).optional(),
  arm: z.object({ at, extension: z.number(), lift: z.number(), opening: z.number(), gripForce: z.number() }).optional(),
  force: z.object({ at, push: z.number(), lift: z.number() }).optional(),
  scan: z.object({ at }).optional(),
  camera: z.object({ at, inView: z.array(z.string()) }).optional(),
  people: z.object({ at }).optional(),
});

export type Snapshot = z.infer<typeof snapshotSchema>;

export const loadSchema = z.object({
  id: z.string(),
  size: sizeSchema,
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
}
