import { z } from 'zod';
import { type Grid, UNKNOWN_CELL } from '../../../safety/schema/site.ts';
import { LIMITS } from '../../files/limits.ts';
import { header, odometrySchema, pose, vector } from '../sense/messages.ts';
import { toPose } from '../sense/transform.ts';

/** ROS holds these in 32 bits, which turns 0.05 into 0.05000000074505806. */
const float32 = z.number().transform((value) => Number(value.toPrecision(7)));
const side = z.number().int().positive();

/** A map server that was given no orientation leaves the quaternion all zero. */
const origin = z.union([
  pose.transform(toPose),
  z
    .object({ position: vector, orientation: z.object({ z: z.literal(0), w: z.literal(0) }) })
    .transform(({ position: { x, y } }): Grid['origin'] => [x, y, 0]),
]);

export const gridSchema = z
  .object({
    header,
    info: z.object({ width: side, height: side, resolution: float32.pipe(z.number().min(0.001).max(10)), origin }),
    data: z.custom<ArrayLike<unknown>>((data) => data instanceof Int8Array || Array.isArray(data)),
  })
  .refine(({ info, data }) => data.length === info.width * info.height, 'has not width times height cells')
  .refine(({ data }) => data.length <= LIMITS.mapPixels, 'has too many cells')
  .transform(({ header, info, data }): { frame: string; grid: Grid } => {
    const cellOf = (value: unknown): number =>
      typeof value === 'number' && value >= 0 && value <= 100 ? Math.ceil(value) : UNKNOWN_CELL;
    const cells = new Int8Array(data.length).map((_, index) => cellOf(data[index]));
    return { frame: header.frame_id, grid: { ...info, cells } };
  });

export const filterInfoSchema = z.object({
  type: z.number(),
  filter_mask_topic: z.string().max(200),
  base: float32,
  multiplier: float32,
});

export const polygonSchema = z.object({ header, polygon: z.object({ points: z.array(vector).max(64) }) });

export const locatedSchema = odometrySchema.extend({
  pose: z.object({ pose, covariance: z.array(z.number()).length(36).optional().catch(undefined) }),
});
