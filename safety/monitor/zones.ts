import { standing } from '../geometry/motion.ts';
import { freeShare } from '../geometry/sweep.ts';
import type { Pose } from '../schema/basics.ts';
import { isBarred, isSolid, type Region } from '../space/region.ts';
import type { Encounter } from '../space/space.ts';
import { StoppingPath, slowTo } from './braking.ts';
import { type Check, type DriveDemand, type Moment, type Objection, strictest } from './moment.ts';

/** Covers the distance by which the robot outruns its tracked pose. */
const SPARE = 0.01;

/**
 * The authority held the path as proposed against the zones. The robot is never exactly on it, so this holds the path
 * from where it is against them, with the pose error as a margin.
 */
export const checkZones: Check<DriveDemand> = (moment) => {
  const { robot, space, shape, pose, readings } = moment;
  const margin = robot.poseError + SPARE;
  const path = new StoppingPath(moment, readings.now - readings.base.at, pose);
  const ahead = [...space.encounters(shape, path.motion, margin, (region) => !isSolid(region))];
  return strictest(ahead.map(([zone, encounter]) => objectionTo(zone, encounter, path, margin, moment)));
};

function objectionTo(
  zone: Region,
  { edges, startsInside }: Encounter,
  path: StoppingPath,
  margin: number,
  moment: Moment<DriveDemand>,
): Objection | undefined {
  const { terms, space, shape, demand } = moment;
  if (zone.kind === 'limit') {
    const { speed, turnRate } = zone.limits;
    const inside = Math.min(speed / Math.abs(demand.speed), turnRate / Math.abs(demand.turnRate));
    if (inside >= 1) return undefined;
    const free = startsInside ? 0 : freeShare(shape, path.motion, edges, margin);
    return slowTo(path.scaleFor(free, inside), moment, 'zone', `the limit of ${zone.id}`);
  }
  const isClosed = zone.kind === 'approval' ? !terms.approved.includes(zone.id) : isBarred(zone, terms.role);
  if (!isClosed) return undefined;
  if (terms.wayOut && space.encounters(shape, standing(terms.start as Pose), margin).has(zone)) return undefined;
  const free = startsInside ? 0 : path.freeShare(edges, margin);
  return slowTo(path.scaleFor(free), moment, 'zone', `${zone.id} is too near`);
}
