import type { Move } from '../../adapters/ports/task.ts';
import { isMove } from '../../adapters/ports/task.ts';
import { boxAround, type Capsule, disc, type Holding, holdingsNear, holdsDisc } from '../../safety/fleet/capsule.ts';
import { spaceIn } from '../../safety/fleet/grant.ts';
import { placeErrorOf, SNUG, standingRadius } from '../../safety/fleet/reservation.ts';
import { ASSUMED_FIT, moved, soundPose } from '../../safety/localization/doubt.ts';
import { isStill } from '../../safety/monitor/standstill.ts';
import { STOWED } from '../../safety/plan/body.ts';
import { cartonMovedBy } from '../../safety/plan/terms.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import { bayNamed, isSlot } from '../../safety/space/racks.ts';
import { remembered } from '../../safety/space/remembered.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import type { RobotState } from './robot-state.ts';

/** Metres that another robot needs beside its own space in order to set off. */
const ELBOW_ROOM = 0.07;

/** The space of a robot that a look has shown at rest with its arm in. Any other look changes nothing. */
function restingSpace(
  spec: RobotSpec,
  robot: RobotState,
  { readings }: RecordOf<'observation'>,
  others: () => RobotState[],
): Capsule[] | undefined {
  const [pose, { base, arm, fit = ASSUMED_FIT }] = [soundPose(readings), readings];
  const isAtRest = base && isStill(base) && !robot.unsettled && (arm?.extension ?? 0) <= STOWED;
  if (!pose || !isAtRest) return undefined;
  const radius = standingRadius(spec, robot.load, fit, arm?.extension ?? 0);
  const [held, space] = [robot.space ?? [], [disc(pose, radius)]];
  // A load that was left halfway onto the deck lies within its stroke's space, and a disc round it might not.
  if (radius > standingRadius(spec, robot.load, fit) + SNUG && !holdsDisc(held, pose, radius)) return undefined;
  // A pose that slips takes none of another's space, as long as the scan shows the robot within its own.
  const hasSlipped =
    !holdsDisc(held, pose, radius) && holdsDisc(held, moved(pose, fit.offset), radius - placeErrorOf(spec, fit));
  return hasSlipped && holdingsNear(space, others().map(holdingOf), ELBOW_ROOM).length > 0 ? undefined : space;
}

/** The robot that carries the carton of a move, or has claimed it or its location. */
export function rivalFor(others: readonly RobotState[], { carton, bay }: Move): RobotState | undefined {
  return others.find(
    ({ load, claim, unsettled }) =>
      [load?.id, claim?.carton, unsettled && cartonMovedBy(unsettled.terms)].includes(carton) ||
      claim?.location === bay,
  );
}

/** The first task to name a carton or a location has it. */
function claimOf(intent: RecordOf<'intent'>, site: Site, others: readonly RobotState[]): RobotState['claim'] {
  if (!isMove(intent) || rivalFor(others, intent)) return undefined;
  const bay = bayNamed(site, intent.bay);
  return { carton: intent.carton, ...(bay && isSlot(bay) && { location: bay.id }) };
}

/** What a robot of a fleet holds after one of its own records, which `robot` has taken in otherwise. */
export function withHoldings(robot: RobotState, record: LogRecord, site: Site, others: () => RobotState[]): RobotState {
  const specOf = (): RobotSpec | undefined => site.robots.find(({ id }) => id === robot.run.robot);
  switch (record.type) {
    case 'run': {
      const spec = specOf();
      const first = spec && [
        disc(robot.observation?.readings.base?.pose ?? spec.pose, standingRadius(spec, robot.load, ASSUMED_FIT)),
      ];
      return { ...robot, space: robot.space ?? first, drive: undefined, claim: undefined };
    }
    case 'intent':
      return { ...robot, claim: claimOf(record, site, others()) };
    case 'result':
      return { ...robot, claim: undefined };
    case 'permit': {
      const { reserved, legs } = record.terms;
      return reserved ? { ...robot, space: reserved, drive: legs.length > 0 ? { permit: record } : undefined } : robot;
    }
    case 'grant': {
      const { drive } = robot;
      if (drive?.permit.seq !== record.permit) return robot;
      const stretch = { from: record.from, to: record.to, radius: record.radius };
      return { ...robot, space: spaceIn(drive.permit.terms, stretch), drive: { ...drive, stretch } };
    }
    case 'effect':
    case 'outcome':
      return robot.drive ? { ...robot, drive: undefined } : robot;
    case 'observation': {
      const spec = specOf();
      return { ...robot, space: (spec && restingSpace(spec, robot, record, others)) ?? robot.space };
    }
    default:
      return robot;
  }
}

export const holdingOf = remembered(({ run, space = [], drive, claim }: RobotState): Holding => {
  return { robot: run.robot, space, box: boxAround(space), isDriving: drive !== undefined, ...claim };
});
