import type { Capsule } from '../fleet/capsule.ts';
import type { Shape } from '../geometry/shape.ts';
import type { ArmTerms, Leg, SweepTerms, Terms } from '../plan/terms.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Policy } from '../schema/policy.ts';
import type { ArmReading, BaseReading, Readings, ScanReading } from '../schema/readings.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Fit, State } from '../schema/state.ts';
import type { Space } from '../space/space.ts';
import type { HiddenPerson } from './hidden-people.ts';

export interface Twist {
  speed: number;
  turnRate: number;
}

/** The base is this far through this leg of its permit, and wants to go on at this twist. */
export interface DriveDemand extends Twist {
  kind: 'drive';
  leg: number;
  share: number;
}

/** The arm or the gripper wants to work, heading for this extension with at most this force. */
export interface ArmDemand {
  kind: 'arm';
  extension: number;
  force: number;
}

/** The robot's own arm is about to get its goal, or has it. */
export interface SweepDemand {
  kind: 'sweep';
  isRunning: boolean;
}

export type Demand = DriveDemand | ArmDemand | SweepDemand;

/** No motion is watched without these two. */
export type WatchedReadings = Readings & { base: BaseReading; scan: ScanReading };

/** All that a check sees on one tick. Its readings are fresh and finite. */
export interface Moment {
  policy: Policy;
  /** With the brakes that it has shown, and the speed that those allow. */
  robot: RobotSpec;
  topSpeed: number;
  terms: Terms;
  /** As it was at the decision. */
  state: State;
  space: Space;
  shape: Shape;
  pose: Pose;
  fit: Fit;
  floor: { clearAt(point: Point, since: number, latest: ScanReading): number };
  hidden: readonly HiddenPerson[];
  readings: WatchedReadings;
  demand: Demand;
}

export interface DriveMoment extends Moment {
  demand: DriveDemand;
  leg: Leg;
  /** In a fleet, the space that it has been granted. */
  reserved: readonly Capsule[] | undefined;
}

export interface ArmMoment extends Moment {
  demand: ArmDemand;
  terms: ArmTerms;
  arm: ArmReading;
}

export interface SweepMoment extends Moment {
  demand: SweepDemand;
  terms: SweepTerms;
}

export const CAUSES = [
  'expired',
  'reading',
  'localization',
  'corridor',
  'speed',
  'force',
  'load',
  'obstacle',
  'zone',
  'person',
  'blindCorner',
  'unseen',
  'braking',
  'reserved',
] as const;

export type Cause = (typeof CAUSES)[number];

/** `slow` scales speed and turn rate alike, which keeps the curve. `hold` waits. `stop` ends the action. */
export interface Objection {
  verdict: 'slow' | 'hold' | 'stop';
  scale: number;
  cause: Cause;
  detail: string;
}

export type Check<M extends Moment = Moment> = (moment: M) => Objection | undefined;

export function stop(cause: Cause, detail: string): Objection {
  return { verdict: 'stop', scale: 0, cause, detail };
}

export function hold(cause: Cause, detail: string): Objection {
  return { verdict: 'hold', scale: 0, cause, detail };
}

const RANK = { slow: 0, hold: 1, stop: 2 } as const;

export function strictest(objections: readonly (Objection | undefined)[]): Objection | undefined {
  let worst: Objection | undefined;
  for (const next of objections) {
    if (next && (!worst || (RANK[next.verdict] - RANK[worst.verdict] || worst.scale - next.scale) > 0)) worst = next;
  }
  return worst;
}
