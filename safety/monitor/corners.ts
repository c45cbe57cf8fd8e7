import { distance, intoFrame, length, pointGap } from '../geometry/plane.ts';
import type { Point, Pose, Size } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import { alongBeam, isFullCircle, runsOf } from './scan.ts';

/** The outer corner of a box, with the x and y axes of its pose along its two sides. */
export interface Corner {
  pose: Pose;
  sides: Size;
}

/** Farther off, in metres, a side has too few returns to be told from a row of people. */
export const CORNER_RANGE = 5;
/** Returns that are farther apart than this may be of two things. */
const WIDEST_JOIN = 0.25;
/** Each side must be longer than a person is wide, and flatter than people who stand in a row. */
const SIDE = { short: 0.55, long: 0.7, returns: 5, bulge: 0.05, scatter: 0.015 } as const;
/** The most by which two sides may be off a right angle, in radians. */
const SQUARE = 0.12;

/** Splits a run of returns wherever it bends. Neighbouring parts share the return between them. */
function straightParts(points: Point[]): Point[][] {
  const chord = [points[0], points.at(-1)] as [Point, Point];
  const bulges = points.map((point) => pointGap(point, chord));
  const bend = bulges.indexOf(Math.max(...bulges));
  if (!((bulges[bend] as number) > SIDE.bulge)) return [points];
  return [...straightParts(points.slice(0, bend + 1)), ...straightParts(points.slice(bend))];
}

/** The best line through returns, pointing toward the last, if there are enough and they lie flat on it. */
function lineThrough(points: readonly Point[]): Pose | undefined {
  if (points.length < SIDE.returns) return undefined;
  const mean = (of: (point: Point) => number): number => points.reduce((sum, at) => sum + of(at), 0) / points.length;
  const [cx, cy] = [mean(([x]) => x), mean(([, y]) => y)];
  const xx = mean(([x]) => (x - cx) * (x - cx));
  const yy = mean(([, y]) => (y - cy) * (y - cy));
  const xy = mean(([x, y]) => (x - cx) * (y - cy));
  if ((xx + yy - length(xx - yy, 2 * xy)) / 2 > SIDE.scatter * SIDE.scatter) return undefined;
  const yaw = Math.atan2(2 * xy, xx - yy) / 2;
  return [cx, cy, intoFrame([cx, cy, yaw])(points.at(-1) as Point)[0] < 0 ? yaw + Math.PI : yaw];
}

/** Beams run counter-clockwise, so at an outer corner the second side is a quarter turn to the left of the first. */
function cornerOf(before: readonly Point[], after: readonly Point[]): Corner[] {
  // The return that they share may lie on either.
  const [first, second] = [lineThrough(before.slice(0, -1).reverse()), lineThrough(after.slice(1))];
  if (!first || !second || Math.sin(second[2] - first[2]) < Math.cos(SQUARE)) return [];
  const along = intoFrame(second)(first)[1] / Math.sin(second[2] - first[2]);
  const skew = -Math.cos(second[2] - first[2]);
  const pose: Pose = [
    first[0] + along * Math.cos(first[2]),
    first[1] + along * Math.sin(first[2]),
    first[2] + (skew * after.length) / (before.length + after.length),
  ];
  const sides: Size = [distance(pose, before[0] as Point), distance(pose, after.at(-1) as Point)];
  return Math.min(...sides) >= SIDE.short && Math.max(...sides) >= SIDE.long ? [{ pose, sides }] : [];
}

/** The outer corners that one scan shows, in the base frame. */
export function cornersIn(scan: ScanReading): Corner[] {
  const { ranges } = scan;
  const isNear = (beam: number): boolean => (ranges[beam] as number) > 0 && (ranges[beam] as number) <= CORNER_RANGE;
  const pointOf = (beam: number): Point => alongBeam(scan, beam, ranges[beam] as number);
  const isJoined = (beam: number): boolean => {
    const next = isFullCircle(scan) ? (beam + 1) % ranges.length : beam + 1;
    return isNear(beam) && isNear(next) && distance(pointOf(beam), pointOf(next)) <= WIDEST_JOIN;
  };
  return runsOf(ranges.length, isFullCircle(scan), isJoined)
    .filter((run) => run.length >= 2 * SIDE.returns)
    .map((run) => straightParts([...run, ((run.at(-1) as number) + 1) % ranges.length].map(pointOf)))
    .flatMap((parts) => parts.slice(1).flatMap((after, index) => cornerOf(parts[index] as Point[], after)));
}
