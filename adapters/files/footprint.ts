import { z } from 'zod';
import { boxOf, rectangle } from '../../safety/geometry/plane.ts';
import { type Point, type Polygon, pointSchema } from '../../safety/schema/basics.ts';
import { containsOrigin, polygonFault, withoutRepeats } from './polygon.ts';

const ROUND_SIDES = 16;
/** In metres from the centre. Beyond it, the unit is more likely wrong than the robot that large. */
const MAX_REACH = 5;
/** Two costmaps may pad one footprint differently. */
const SAME_WITHIN = 0.03;

const inMillimetres = (polygon: Polygon): Point[] =>
  polygon.map(([x, y]) => [Math.round(x * 1000) / 1000 + 0, Math.round(y * 1000) / 1000 + 0]);

/** Encloses the circle, with a flat side ahead. */
export function roundFootprint(radius: number): Point[] {
  const reach = (radius + 0.001) / Math.cos(Math.PI / ROUND_SIDES);
  const angles = Array.from({ length: ROUND_SIDES }, (_, corner) => ((2 * corner + 1) * Math.PI) / ROUND_SIDES);
  return angles.map((angle) => [reach * Math.cos(angle), reach * Math.sin(angle)]);
}

export const footprintSchema = z
  .array(pointSchema)
  .min(3)
  .max(64)
  .transform((polygon) => withoutRepeats(inMillimetres(polygon)))
  .refine((polygon) => polygonFault(polygon) === undefined && containsOrigin(polygon))
  .refine((polygon) => polygon.flat().every((coordinate) => Math.abs(coordinate) <= MAX_REACH));

export const POLYGON = `a polygon round [0, 0] in metres, such as [[0.35, 0.3], [-0.35, 0.3], [-0.35, -0.3], [0.35, -0.3]]`;

/** Reads "[[x, y], …]" as costmaps do, which also take numbers such as .3 and +0.3. */
export function cornersIn(text: string): number[][] | undefined {
  const corners = /^\[(\[[^[\]]+\](?:,?\[[^[\]]+\])*),?\]$/.exec(text.replace(/\s*([[\],])\s*/g, '$1'))?.[1];
  const numbers = (corner: string): number[] => corner.split(',').map((part) => (part ? Number(part) : Number.NaN));
  return corners
    ?.slice(1, -1)
    .split(/\],?\[/)
    .map(numbers);
}

/** Takes a radius, LENGTHxWIDTH or corners. */
export function parseFootprint(text: string): Point[] | undefined {
  const sizes = text.split(/[x×]/i).map(Number);
  const [length = 0, width] = sizes;
  if (sizes.length > 2 || !sizes.every((size) => size > 0)) return footprintSchema.safeParse(cornersIn(text)).data;
  return footprintSchema.safeParse(width ? rectangle([0, 0, 0], [length, width]) : roundFootprint(length)).data;
}

/** The largest of footprints that are all but the same. Nothing if they differ. */
export function agreedFootprint(footprints: Point[][]): Point[] | undefined {
  const sides = footprints.map((polygon) => Object.values(boxOf(polygon)) as number[]);
  const agree = sides.every((a) =>
    sides.every((b) => a.every((side, at) => Math.abs(side - (b[at] ?? 0)) <= SAME_WITHIN)),
  );
  const sizes = sides.map((each) => each.reduce((sum, side) => sum + Math.abs(side), 0));
  return agree ? footprints[sizes.indexOf(Math.max(...sizes))] : undefined;
}
