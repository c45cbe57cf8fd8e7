import { z } from 'zod';
import { ownArmSchema } from './own-arm.ts';

/** What a robot has beyond a base and a laser scanner, which every robot needs. */
export const abilitiesSchema = z.strictObject({
  arm: z.boolean(),
  /** Why the arm cannot be used, in words for the operator. */
  armNote: z.string().optional(),
  /** In place of `arm`: one that the robot's own servers move. */
  ownArm: ownArmSchema.optional(),
  force: z.boolean(),
  camera: z.boolean(),
  /** A feed of detected people. */
  people: z.boolean(),
  /** The robot's own top speed, where that is below the site's. */
  maxSpeed: z.number().positive().optional(),
  /** The robot's own navigation stack, which steers wherever a corridor of this half-width fits. */
  navigation: z.strictObject({ corridor: z.number().positive(), guarded: z.boolean() }).optional(),
});

export type Abilities = z.infer<typeof abilitiesSchema>;

export const ALL_ABILITIES: Abilities = { arm: true, force: true, camera: true, people: true };
