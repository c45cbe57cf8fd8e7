import { poseGap, standing } from '../geometry/motion.ts';
import { freeShare, TOUCH } from '../geometry/sweep.ts';
import { isDoubted, moved, poseErrorOf, possibleOffsets } from '../localization/doubt.ts';
import type { Pose } from '../schema/basics.ts';
import { isBarred, isSolid, type Region } from '../space/region.ts';
import type { Encounter } from '../space/space.ts';
import { StoppingPath, slowTo } from './braking.ts';
import { type Check, type DriveMoment, type Objection, strictest } from './moment.ts';
import { turnScale } from './turning.ts';

/** Covers the distance by which the robot outruns its tracked pose. */
const SPARE = 0.01;

/**
 * The authority held the path as proposed against the zones. The robot is never exactly on it, so this holds the path
 * from where it is against them, and from wherever else the scan says that it may be, with the pose error as a margin.
 * A refined pose has no fixed error that `clearance` could cover, so the same goes for solids, which the scan may miss.
 */
export const checkZones: Check<DriveMoment> = (moment) => {
  const { robot, state, space, shape, pose, fit, readings } = moment;
  const margin = poseErrorOf(robot, fit) + SPARE;
  const isZone = (region: Region): boolean => isDoubted(region, fit, state);
  const pathFrom = (from: Pose): StoppingPath => new StoppingPath(moment, readings.now - readings.base.at, from);
  const own = pathFrom(pose);
  const objections: (Objection | undefined)[] = [];
  for (const [zone, encounter] of space.encounters(shape, own.motion, margin, isZone)) {
    objections.push(objectionTo(zone, encounter, own, margin, moment));
  }
  for (const offset of possibleOffsets(fit, shape.radius)) {
    const path = pathFrom(moved(pose, offset));
    for (const [zone, encounter] of space.encounters(shape, path.motion, margin, isZone)) {
      const isThere = zone.kind !== 'limit' && space.encounters(shape, standing(path.motion.from), TOUCH).has(zone);
      // A robot that only may be inside can still leave the way that its own pose calls out.
      const wider = margin + poseGap(pose, path.motion.from, shape.radius);
      const fromOwn = isThere ? space.encounters(shape, own.motion, wider, isZone).get(zone) : undefined;
      objections.push(
        fromOwn ? objectionTo(zone, fromOwn, own, wider, moment) : objectionTo(zone, encounter, path, margin, moment),
      );
    }
  }
  return strictest(objections);
};

function objectionTo(
  zone: Region,
  { edges, startsInside }: Encounter,
  path: StoppingPath,
  margin: number,
  moment: DriveMoment,
): Objection | undefined {
  const { terms, space, shape, demand } = moment;
  if (zone.kind === 'limit') {
    const { speed, turnRate } = zone.limits;
    const inside = Math.min(speed / Math.abs(demand.speed), turnScale(turnRate, demand));
    if (inside >= 1) return undefined;
    const free = startsInside ? 0 : freeShare(shape, path.motion, edges, margin);
    return slowTo(path.scaleFor(free, inside), moment, 'zone', `the limit of ${zone.id}`);
  }
  const isClosed = zone.kind === 'approval' ? !terms.approved.includes(zone.id) : isBarred(zone, terms.role);
  if (!isClosed) return undefined;
  if (terms.wayOut && space.encounters(shape, standing(terms.start as Pose), margin).has(zone)) return undefined;
  const free = startsInside ? 0 : path.freeShare(edges, margin);
  return slowTo(path.scaleFor(free), moment, isSolid(zone) ? 'obstacle' : 'zone', `${zone.id} is too near`);
}
