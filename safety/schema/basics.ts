import { z } from 'zod';

/** Beyond this, doubles could no longer resolve the tolerances that the rules use. */
export const MAX_COORDINATE = 100_000;
export const MAX_POLYGON_POINTS = 10_000;

const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);

export const positive = z.number().positive();
export const idSchema = z.string().min(1).max(200);
export const angleSchema = z.number().min(-1000).max(1000);
export const pointSchema = z.tuple([coordinate, coordinate]).describe('[x, y] in metres');
export const poseSchema = z.tuple([coordinate, coordinate, angleSchema]).describe('[x, y, yaw] in metres and radians');
export const sizeSchema = z.tuple([positive.max(1000), positive.max(1000)]).describe('[length along yaw, width]');
export const polygonSchema = z.array(pointSchema).min(3).max(MAX_POLYGON_POINTS);

export const roleSchema = z.enum(['viewer', 'planner', 'operator', 'supervisor']);

export const identitySchema = z.strictObject({
  name: idSchema,
  role: roleSchema,
  /** The robots that this identity may use. Absent means all. */
  robots: z.array(idSchema).optional(),
  /** True once the name was proved rather than claimed. Approvals need it. */
  authenticated: z.boolean().optional(),
});

export type Point = z.infer<typeof pointSchema>;
export type Pose = z.infer<typeof poseSchema>;
export type Size = z.infer<typeof sizeSchema>;
export type Polygon = readonly Point[];
export type Role = z.infer<typeof roleSchema>;
export type Identity = z.infer<typeof identitySchema>;
