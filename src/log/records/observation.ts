import { z } from 'zod';
import { idSchema, sizeSchema } from '../../../safety/schema/basics.ts';
import { loadSchema, measuredPose, snapshotSchema } from '../../../safety/schema/state.ts';

const point = z.tuple([z.number(), z.number()]);

/** Occupied space is kept in squares of this side, named by their column and row. */
export const CELL = 0.05;

const seenCarton = z.object({
  id: idSchema,
  pose: measuredPose.describe('In the base frame'),
  elevation: z.number(),
  size: sizeSchema,
  color: z.string().optional(),
  frames: z.number().describe('How many camera frames were averaged'),
});

/** What the robot saw from a standstill, and what follows for its load and for occupied space. */
export const observationSchema = z.object({
  type: z.literal('observation').describe('What the robot saw at rest'),
  look: z.object({ from: z.number(), seconds: z.number() }).describe('When it was asked for, and for how long'),
  at: z.number(),
  readings: snapshotSchema,
  cartons: z.array(seenCarton),
  people: z.array(point).describe('In the map frame'),
  occupied: z.array(point).describe('`[column, row]` of the 5 cm cells in which the scan shows something unexplained'),
  cleared: z.array(point).describe('Cells that were occupied and no longer are'),
  load: loadSchema.optional(),
  setDown: z.object({ id: idSchema, pose: measuredPose, elevation: z.number() }).optional(),
  scanFit: z
    .object({ here: z.number(), atStart: z.number() })
    .optional()
    .describe(
      "Only under version 1 of the rules: the scan's mean distance from the map, if the robot is where it says, and if it never left",
    ),
});

export type Observation = z.infer<typeof observationSchema>;
export type SeenCarton = z.infer<typeof seenCarton>;
