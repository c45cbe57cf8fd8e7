import { braked, speedToStopWithin, stoppingDistance } from '../plan/brakes.ts';
import type { RobotSpec } from '../schema/site.ts';
import { slowTo } from './braking.ts';
import type { Check, DriveMoment } from './moment.ts';

/** A stop that was seen from the command to the standstill. */
export interface ShownStop {
  speed: number;
  distance: number;
  deceleration: number;
  /** The base had been told to slow before, so the stop does not show how late a command bites. */
  hasHeadStart?: boolean;
}

/** The share of the site's figures that is counted on until a stop has been seen. */
const POOR = { braking: 0.2, turnBraking: 0.5 } as const;
/** Of a measured deceleration, this share is counted on. One that is within it of the site's confirms the site's. */
const MARGIN = 0.95;
/** A stop vouches for speeds up to this many times its own. */
const VOUCHES = 4;
const WORTH_SHOWING = 3;
/** The monitor's own tick, which comes on top of the time that a command takes to bite. */
const TICK_SHARE = 0.05;
/** A stop from less than this share of the last one's speed is the worse measurement. */
const COMPARABLE = 0.7;

/** What the brakes have been seen to do with one load, or with none, and so what may be counted on. */
export class ShownBrakes {
  /** The robot with the braking and the reaction that are counted on. */
  robot: RobotSpec;
  /** From which it stops within the distance that the site reckons with, and which a stop vouches for. */
  topSpeed = 0;
  /** The speed of the stop that all this rests on, or 0. */
  shownFrom = 0;
  readonly #spec: RobotSpec;
  readonly #limit: number;
  #stop: ShownStop | undefined;
  #reaction: number;
  #learned: number | undefined;

  /** `limit` is the top speed on the site. `reaction` may have been seen with another load. */
  constructor(spec: RobotSpec, limit: number, reaction = spec.reaction) {
    this.#spec = spec;
    this.#limit = limit;
    this.#reaction = reaction;
    this.robot = spec;
    this.#update();
  }

  /** Takes the braking that the log has on record for this robot, if that is weak. */
  recall(braking: number | undefined): void {
    this.#learned = braking;
    this.#update();
  }

  note(stop: ShownStop): void {
    const { speed, distance, deceleration, hasHeadStart } = stop;
    if (speed < COMPARABLE * this.shownFrom || (hasHeadStart && !this.#stop)) return;
    const least = hasHeadStart ? this.#reaction : this.#spec.reaction;
    this.#stop = stop;
    this.shownFrom = speed;
    this.#reaction = Math.max(least, distance / speed - speed / (2 * deceleration) + TICK_SHARE);
    this.#update();
  }

  /** Whether a stop from this speed would vouch for more, on the way to a `wanted` speed that none vouches for yet. */
  needsShowing(speed: number, wanted: number): boolean {
    return wanted > VOUCHES * this.shownFrom && speed >= WORTH_SHOWING * this.shownFrom;
  }

  #update(): void {
    const spec = this.#spec;
    const measured = this.#stop?.deceleration;
    const seen =
      measured === undefined
        ? POOR.braking * spec.braking
        : measured * (measured < MARGIN * spec.braking ? MARGIN : Infinity);
    const { braking, turnBraking } = braked(spec, { braking: Math.min(seen, this.#learned ?? Infinity) });
    const turning =
      measured === undefined
        ? Math.min(POOR.turnBraking * spec.turnBraking, braked(spec, { braking: this.#learned }).turnBraking)
        : turnBraking;
    this.robot = { ...spec, braking, turnBraking: turning, reaction: this.#reaction };
    const isAsAssumed = braking === spec.braking && this.#reaction === spec.reaction;
    const fitting = isAsAssumed ? Infinity : speedToStopWithin(stoppingDistance(this.#limit, spec), this.robot);
    this.topSpeed = Math.min(fitting, measured === undefined ? Infinity : VOUCHES * this.shownFrom);
  }
}

export const checkBrakes: Check<DriveMoment> = (moment) =>
  slowTo(
    moment.topSpeed / Math.abs(moment.demand.speed),
    moment,
    'braking',
    'the brakes have not been seen to allow more',
  );
