import { fromFrame, length } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import { isSolid, type Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';

/** A wider run of failed beams could hide a leg or a post. */
const WIDEST_BLIND_SECTOR = 0.06;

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

/** Whether the scan can be trusted to show what is there. A beam that is too short to measure spoils it. */
export function isUsableScan(scan: ScanReading): boolean {
  const { ranges, angleStep, angleMin, rangeMax, origin } = scan;
  if (!(Number.isFinite(angleMin + angleStep + origin[0] + origin[1] + origin[2]) && angleStep > 0 && rangeMax > 0)) {
    return false;
  }
  let failed = 0;
  let inARow = 0;
  for (let beam = 0; beam < ranges.length; beam += 1) {
    const range = ranges[beam] as number;
    inARow = range > 0 ? 0 : inARow + 1;
    failed += Math.min(1, inARow);
    if (range === -Infinity || inARow * angleStep > WIDEST_BLIND_SECTOR) return false;
  }
  return failed < ranges.length / 2;
}

/** Whether the scanner looks in a direction of the base frame. */
export function looksToward({ origin, angleMin, angleStep, ranges }: ScanReading, angle: number): boolean {
  const offset = (angle - origin[2] - angleMin) % (2 * Math.PI);
  return (offset < 0 ? offset + 2 * Math.PI : offset) <= ranges.length * angleStep;
}

/** Solid by map or inventory. What was only seen in an earlier scan may be a person, or may have gone. */
export function isMapped(region: Region): boolean {
  return isSolid(region) && region.kind !== 'occupied';
}

/** Whether map or inventory account for a return. The allowance grows with range, as an error in yaw does. */
export function isExplained(space: Space, pose: Pose, point: Point): boolean {
  return !space.isClear(fromFrame(pose, point), 0.07 + 0.012 * length(point[0], point[1]), isMapped);
}
