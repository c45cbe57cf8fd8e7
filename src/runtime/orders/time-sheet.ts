import { distance, wrapAngle } from '../../../safety/geometry/plane.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { robotOf } from '../../state/robots.ts';

export const ACTIVITIES = ['driving', 'turning', 'arm', 'probing', 'looking', 'held'] as const;
type Activity = (typeof ACTIVITIES)[number];

/** Seconds on the robot's clock. */
export interface TimeSpent extends Record<Activity, number> {
  /** By cause, how long the monitor slowed the base. This is part of `driving` and `turning`. */
  slowed: Record<string, number>;
  /** The same tracks, picks and places at the robot's top speeds, with no ramp, hold, probe or look. */
  least: number;
}

const ACTIVITY_OF: Partial<Record<Action['type'], Activity>> = {
  probe: 'probing',
  inspect: 'looking',
  selfCheck: 'looking',
};
/** Between two points of a track, a base that has gone less far than this has turned on the spot. */
const ON_THE_SPOT = 0.05;

/** Adds up where the time of a run of a shift goes, over all its robots. */
export class TimeSheet {
  readonly spent: TimeSpent = { driving: 0, turning: 0, arm: 0, probing: 0, looking: 0, held: 0, slowed: {}, least: 0 };
  readonly #site: Site;
  /** By robot. */
  readonly #actions = new Map<string, Action['type']>();

  constructor(site: Site) {
    this.#site = site;
  }

  note(record: LogRecord): void {
    if (record.type === 'permit') this.#actions.set(record.robot, record.terms.action.type);
    if (record.type !== 'effect') return;
    const [robot, action] = [robotOf(this.#site, record.robot), this.#actions.get(record.robot) ?? 'stop'];
    const { spent } = this;
    const { startedAt, endedAt, holds, slowed = {}, armTravel = 0 } = record;
    const activeIn = (from: number, to: number): number =>
      holds.reduce(
        (left, { at, seconds }) => left - Math.max(0, Math.min(to, at + seconds) - Math.max(from, at)),
        to - from,
      );
    const active = activeIn(startedAt, endedAt);
    spent.held += endedAt - startedAt - active;
    for (const [cause, seconds] of Object.entries(slowed)) spent.slowed[cause] = (spent.slowed[cause] ?? 0) + seconds;
    if (action === 'navigate' || action === 'jog') {
      const turning = this.#follow(robot, record.track, activeIn);
      spent.turning += turning;
      spent.driving += active - turning;
      return;
    }
    const activity = ACTIVITY_OF[action] ?? 'arm';
    spent[activity] += active;
    if (activity === 'arm') spent.least += (2 * armTravel) / robot.arm.speed;
  }

  /** Counts a track toward the least, and gives the seconds in which it turned on the spot. */
  #follow(
    robot: RobotSpec,
    track: RecordOf<'effect'>['track'],
    activeIn: (from: number, to: number) => number,
  ): number {
    const { maxSpeed, maxTurnRate } = robot;
    let turning = 0;
    for (const [index, [to, x, y, yaw]] of track.entries()) {
      const [from, ...before] = track[index - 1] ?? [to, x, y, yaw];
      const gone = distance(before, [x, y]);
      this.spent.least += Math.max(gone / maxSpeed, Math.abs(wrapAngle(yaw - before[2])) / maxTurnRate);
      if (gone < ON_THE_SPOT) turning += activeIn(from, to);
    }
    return turning;
  }
}
