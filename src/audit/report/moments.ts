import { NEAR_MISS } from '../../../adapters/ports/incident.ts';
import { clamp, distance, wrapAngle } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import { describeAction } from '../../state/describe.ts';
import { rounded } from '../drawing/shapes.ts';
import type { ActionEntry } from './entries.ts';

// An action's records have the wall clock's time, and its receipt has the robot's, which on a twin may run faster. The
// two are matched at the permit and at the effect.

/** RFC 3339 in UTC. Both ends count. */
export interface Period {
  from: string;
  to: string;
}

/** An action that was under way. Without a receipt, its pose is that of its start and its speed is not known. */
export interface UnderWay {
  robot: string;
  seq: number;
  action: string;
  operator: string;
  authenticated: boolean;
  planner: string;
  pose: Pose | null;
  speed: number | null;
}

export interface Approach {
  /** From the robot's outline to the person's body. */
  distance: number;
  speed: number;
  time: string;
  seq: number;
  robot: string;
}

type Effect = NonNullable<ActionEntry['effect']>;

const shareOf = (value: number, from: number, to: number): number =>
  to > from ? clamp((value - from) / (to - from), 0, 1) : 0;
const between = (from: number, to: number, share: number): number => from + share * (to - from);

export const isNearMiss = (approach: Approach): boolean => approach.distance < NEAR_MISS;

export function approachIn({ seq, robot, permit, effect }: ActionEntry): Approach | undefined {
  if (!permit || !effect?.nearestPerson) return undefined;
  const { distance: gap, at, speed } = effect.nearestPerson;
  const share = shareOf(at, effect.startedAt, effect.endedAt);
  const time = new Date(between(Date.parse(permit.time), Date.parse(effect.time), share)).toJSON() ?? effect.time;
  return { distance: gap, speed, time, seq, robot };
}

/** Between two points of the track the base is taken to move evenly, except while the monitor held it. */
function motionAt({ track, holds }: Effect, at: number): Pick<UnderWay, 'pose' | 'speed'> | undefined {
  const index = Math.max(
    0,
    track.findLastIndex(([time]) => time <= at),
  );
  const [before, after = before] = [track[index], track[index + 1]];
  if (!before || !after) return undefined;
  const [[start, ...from], [end, ...to]] = [before, after];
  const driven = (until: number): number =>
    holds.reduce(
      (left, hold) => left - Math.max(0, Math.min(until, hold.at + hold.seconds) - Math.max(start, hold.at)),
      until - start,
    );
  // A base that brakes from one point to the next has not stood.
  const isHeld = driven(end) > 0 && holds.some((hold) => hold.at <= at && at < hold.at + hold.seconds);
  const seconds = driven(end) > 0 ? driven(end) : end - start;
  const share = shareOf(driven(end) > 0 ? driven(at) : at - start, 0, seconds);
  const yaw = wrapAngle(from[2] + share * wrapAngle(to[2] - from[2]));
  return {
    pose: [rounded(between(from[0], to[0], share)), rounded(between(from[1], to[1], share)), rounded(yaw)],
    speed: isHeld || seconds <= 0 ? 0 : rounded(distance(from, to) / seconds),
  };
}

/** What the action was doing at the first moment of the period at which it had its permit. */
export function underWayIn(entry: ActionEntry, { from, to }: Period): UnderWay | undefined {
  const { robot, seq, proposal, decisions, permit, effect, outcome } = entry;
  const end = (effect ?? outcome)?.time;
  if (!permit || permit.time > to || (end !== undefined && end < from)) return undefined;
  const share = shareOf(Date.parse(from), Date.parse(permit.time), Date.parse(end ?? permit.time));
  const motion = effect && motionAt(effect, between(effect.startedAt, effect.endedAt, share));
  return {
    robot,
    seq,
    action: describeAction(proposal.action),
    operator: proposal.identity.name,
    authenticated: proposal.identity.authenticated === true,
    planner: proposal.planner,
    ...(motion ?? { pose: decisions.at(-1)?.readings.base?.pose ?? null, speed: null }),
  };
}
