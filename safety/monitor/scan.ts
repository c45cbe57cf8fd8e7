import { fromFrame, length } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import { isSolid, type Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';

/** A wider run of blind beams, in radians, could hide a leg or a post. */
export const WIDEST_HARMLESS_GAP = 0.06;
/** A scanner that sees with less than this share of its beams has failed. */
const MIN_SIGHTED = 0.1;

/** The point at `range` along a beam, in the base frame. */
export function alongBeam({ origin, angleMin, angleStep }: ScanReading, beam: number, range: number): Point {
  const angle = origin[2] + angleMin + beam * angleStep;
  return [origin[0] + range * Math.cos(angle), origin[1] + range * Math.sin(angle)];
}

/** The returns within `reach` of the robot's centre, and perhaps a few beyond, in the base frame. */
export function scanPoints(scan: ScanReading, reach: number): Point[] {
  const farthest = Math.min(scan.rangeMax, reach + length(scan.origin[0], scan.origin[1]));
  const points: Point[] = [];
  for (let beam = 0; beam < scan.ranges.length; beam += 1) {
    const range = scan.ranges[beam] as number;
    if (range > 0 && range <= farthest) points.push(alongBeam(scan, beam, range));
  }
  return points;
}

/** How many beams of a scan are of each kind. */
export interface Census {
  returns: number;
  silent: number;
  blind: number;
  tooNear: number;
}

let counted: { ranges: ScanReading['ranges']; census: Census } | undefined;

/** Several checks ask about each scan, so the last answer is kept. */
export function censusOf({ ranges, rangeMax }: ScanReading): Census {
  if (counted?.ranges === ranges) return counted.census;
  let returns = 0;
  let silent = 0;
  let tooNear = 0;
  for (let beam = 0; beam < ranges.length; beam += 1) {
    const range = ranges[beam] as number;
    if (range > rangeMax) silent += 1;
    else if (range > 0) returns += 1;
    else if (range === -Infinity) tooNear += 1;
  }
  counted = { ranges, census: { returns, silent, tooNear, blind: ranges.length - returns - silent } };
  return counted.census;
}

/** Whether the scan shows anything that can be trusted. A beam that is too short to measure spoils it. */
export function isUsableScan(scan: ScanReading): boolean {
  const { ranges, angleStep, angleMin, rangeMax, origin } = scan;
  const isPlaced =
    Number.isFinite(angleMin + angleStep + origin[0] + origin[1] + origin[2]) && angleStep > 0 && rangeMax > 0;
  const { returns, silent, tooNear } = censusOf(scan);
  return isPlaced && !scan.isBlank && tooNear === 0 && returns + silent > MIN_SIGHTED * ranges.length;
}

export function isFullCircle({ ranges, angleStep }: ScanReading): boolean {
  return ranges.length * angleStep + WIDEST_HARMLESS_GAP >= 2 * Math.PI;
}

/** The unbroken runs of chosen beams. In a ring, one may go on from the last beam to the first. */
export function runsOf(count: number, isRing: boolean, isChosen: (beam: number) => boolean): number[][] {
  const runs: number[][] = [];
  for (let beam = 0; beam < count; beam += 1) {
    if (!isChosen(beam)) continue;
    const run = runs.at(-1);
    if (run?.at(-1) === beam - 1) run.push(beam);
    else runs.push([beam]);
  }
  const [first, last] = [runs[0], runs.at(-1)];
  if (isRing && first !== last && first?.[0] === 0 && last?.at(-1) === count - 1)
    last.push(...(runs.shift() as number[]));
  return runs;
}

/** Solid by map or inventory. What was only seen in an earlier scan may be a person, or may have gone. */
export function isMapped(region: Region): boolean {
  return isSolid(region) && region.kind !== 'occupied';
}

/** Whether map or inventory account for a return. The allowance grows with range, as an error in yaw does. */
export function isExplained(space: Space, pose: Pose, point: Point): boolean {
  return !space.isClear(fromFrame(pose, point), 0.07 + 0.012 * length(point[0], point[1]), isMapped);
}
