import { cutsRobot, robotAt } from '../fleet/neighbours.ts';
import type { ScanReading } from '../schema/readings.ts';
import { slowTo, tipSpeed } from './braking.ts';
import type { Check, DriveMoment, Moment } from './moment.ts';
import { distanceOf, drivingSeparation, scaleWithin } from './people.ts';
import { alongBeam, isFullCircle } from './scan.ts';
import { mayHoldPerson } from './unexplained.ts';

/** The edge of a shadow in the scan: one beam ends on a corner, and its neighbour goes on past it. */
interface Shadow {
  beam: number;
  /** The direction, in beams, in which the shadow lies. */
  side: 1 | -1;
  near: number;
  far: number;
}

function rangeOf({ ranges, rangeMax }: ScanReading, beam: number): number {
  return Math.min(rangeMax, ranges[(beam + ranges.length) % ranges.length] as number);
}

/** The shadows within reach that are deep enough for a person to step out of. */
function shadowsOf(scan: ScanReading, reach: number, depth: number): Shadow[] {
  const shadows: Shadow[] = [];
  let before = rangeOf(scan, isFullCircle(scan) ? -1 : 0);
  for (let beam = 0; beam < scan.ranges.length; beam += 1) {
    const range = Math.min(scan.rangeMax, scan.ranges[beam] as number);
    if (!(range > 0)) continue;
    if (range < reach && before - range > depth) shadows.push({ beam, side: 1, near: range, far: before });
    if (before < reach && range - before > depth) shadows.push({ beam: beam - 1, side: -1, near: before, far: range });
    before = range;
  }
  return shadows.sort((a, b) => a.near - b.near);
}

/** How far away a person must be to fit into the shadow. Behind a thin post, that is very far. */
function fittingRange(scan: ScanReading, { beam, side, near }: Shadow, radius: number): number {
  let beams = 1;
  let last = near;
  while (beams * scan.angleStep < Math.PI / 2) {
    const next = rangeOf(scan, beam + side * beams);
    if (next - last > 2 * radius && next > near + 2 * radius) break;
    last = next;
    beams += 1;
  }
  return radius / Math.sin(((beams + 1) * scan.angleStep) / 2);
}

/** The gap to the nearest place in the shadow that has room for a person, if that is less than `best`. */
function hidingGap(moment: Moment, shadow: Shadow, best: number): number {
  const { policy, shape, readings } = moment;
  const { radius } = policy.people;
  const nearest = Math.max(shadow.near + radius / 2, fittingRange(readings.scan, shadow, radius));
  // Nobody stands inside a robot. Its word on where it is counts only if the scan shows it casting this shadow.
  const robot = robotAt(readings.scan, alongBeam(readings.scan, shadow.beam, shadow.near));
  for (let range = nearest; range < shadow.far; range += radius / 2) {
    const beams = (shadow.side * Math.asin(radius / Math.max(radius, range))) / readings.scan.angleStep;
    const centre = alongBeam(readings.scan, shadow.beam + beams, range);
    const gap = shape.gapTo(centre) - radius;
    // The step just before may have missed a nearer place by its length.
    if (gap - radius / 2 >= best) break;
    if (!(robot && cutsRobot(robot, centre, radius)) && mayHoldPerson(moment, centre)) return gap - radius / 2;
  }
  return best;
}

/** Slows the robot so that it stands before a person who steps out of the nearest shadow can reach it. */
export const checkBlindCorners: Check<DriveMoment> = (moment) => {
  const { policy, shape, readings, demand } = moment;
  const { presence, radius, creepSpeed } = policy.people;
  if (presence === 'none') return undefined;
  const separation = drivingSeparation(moment, readings.now - readings.scan.at);
  const safe = distanceOf(separation);
  let gap = safe;
  for (const shadow of shadowsOf(readings.scan, safe + shape.radius + radius, 2 * radius)) {
    gap = hidingGap(moment, shadow, gap);
  }
  if (gap === safe) return undefined;
  const scale = Math.max(scaleWithin(separation, gap), creepSpeed / tipSpeed(demand, shape));
  return slowTo(scale, moment, 'blindCorner', 'a person could step out from behind a corner');
};
