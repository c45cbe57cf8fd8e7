import type { Capsule, Holding } from '../../safety/fleet/capsule.ts';
import type { Stretch } from '../../safety/fleet/grant.ts';
import { isArmIn } from '../../safety/plan/own-arm.ts';
import { cartonMovedBy } from '../../safety/plan/terms.ts';
import type { Load } from '../../safety/schema/state.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { type Latch, latchesAfter } from './latches.ts';

/** What the log says of one robot, apart from the site that it shares. It is plain data, and is replaced, not changed. */
export interface RobotState {
  /** Its latest run. */
  readonly run: RecordOf<'run'>;
  readonly latches: readonly Latch[];
  readonly load?: Load;
  readonly observation?: RecordOf<'observation'>;
  /** The last permit to move, until an observation with the robot's readings has shown what came of it. */
  readonly unsettled?: RecordOf<'permit'>;
  /** Counts the changes that void its permits: its own load, latches and sightings, and what people report. */
  readonly version: number;
  /** In a fleet, the space that it holds. No lapse of time frees it. */
  readonly space?: readonly Capsule[];
  /** The drive under way, with its last grant. */
  readonly drive?: { permit: RecordOf<'permit'>; stretch?: Stretch };
  readonly claim?: Pick<Holding, 'carton' | 'location'>;
  readonly isOutOfService?: boolean;
}

/** A robot after one of its own records. */
export function robotAfter(robot: RobotState, record: LogRecord): RobotState {
  switch (record.type) {
    case 'run':
      return { ...robot, run: record };
    case 'service':
      return { ...robot, isOutOfService: !record.inService };
    case 'latch':
    case 'reset':
      return { ...robot, latches: latchesAfter(robot.latches, record) };
    case 'permit':
      return record.terms.start ? { ...robot, unsettled: record } : robot;
    case 'observation': {
      const { base, arm, ownArm } = record.readings;
      const { arm: hasArm, ownArm: own } = robot.run.abilities;
      // An own arm that is still out may yet finish its goal.
      const isSettled = base && (own ? ownArm && isArmIn(own, ownArm.joints) : arm || !hasArm);
      return { ...robot, observation: record, load: record.load, unsettled: isSettled ? undefined : robot.unsettled };
    }
    default:
      return robot;
  }
}

/** Any robot after a person has said where a carton is, which is then no longer its to answer for. */
export function withoutCarton(robot: RobotState, id: string): RobotState {
  const { load, unsettled } = robot;
  return {
    ...robot,
    load: load?.id === id ? undefined : load,
    unsettled: unsettled && cartonMovedBy(unsettled.terms) === id ? undefined : unsettled,
  };
}
