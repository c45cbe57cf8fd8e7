import { poseGap } from '../geometry/motion.ts';
import { moved } from '../localization/doubt.ts';
import { shown } from '../rules/case.ts';
import type { Pose } from '../schema/basics.ts';
import type { ArmReading, BaseReading, ScanReading } from '../schema/readings.ts';
import type { Fit } from '../schema/state.ts';

/** Below these the base stands. They are stricter than the authority's idea of rest, and above the noise of odometry. */
const STILL = { speed: 0.008, turnRate: 0.02 } as const;
/** How far wheels or joints may go without a permit, in metres, and over how few readings that is only a jump. */
const SLACK = { travel: 0.03, readings: 3 } as const;
/** A base that was told to stop must lose this much speed within this many seconds, until it stands. */
const SLOWING = { speed: 0.02, seconds: 1 } as const;
/** Across a longer gap between readings, in seconds, nobody knows what the wheels did. */
const MAX_GAP = 0.3;
/** A pose that shifts this far at rest has been corrected, unless most beams have changed by this much too. */
const SHIFT = { pose: 0.1, range: 0.04, share: 0.5 } as const;
const JOINT = { settles: 1, step: 0.002 } as const;

export function isStill({ speed, turnRate }: BaseReading): boolean {
  return Math.abs(speed) <= STILL.speed && Math.abs(turnRate) <= STILL.turnRate;
}

function hasChanged(a: ScanReading, b: ScanReading): boolean {
  let [compared, changed] = [0, 0];
  for (let beam = 0; beam < a.ranges.length; beam += 1) {
    const change = Math.abs((a.ranges[beam] as number) - (b.ranges[beam] as number));
    compared += Number(change < Infinity);
    changed += Number(change < Infinity && change > SHIFT.range);
  }
  return changed > SHIFT.share * compared;
}

/** Watches a base that has no leave to move. Each method gives what moved it, if something did. */
export class BaseStandstill {
  readonly #radius: number;
  #isDriven = false;
  /** Until it has come to rest: its lowest speed so far, and the seconds since. */
  #slowing: { speed: number; seconds: number } | undefined;
  #rolled = { distance: 0, turn: 0, readings: 0 };
  #last: BaseReading | undefined;
  #restsSince = -Infinity;
  #anchor: { scan: ScanReading; pose: Pose; seen: Pose; status: Fit['status'] } | undefined;

  constructor(radius: number) {
    this.#radius = radius;
  }

  get isDriven(): boolean {
    return this.#isDriven;
  }

  release(): void {
    this.#isDriven = true;
    this.#anchor = undefined;
  }

  /** The base has been told to stop. */
  expect(): void {
    if (this.#isDriven) this.#slowing = { speed: Infinity, seconds: 0 };
    this.#isDriven = false;
  }

  noteWheels(base: BaseReading): string | undefined {
    const seconds = Math.min(MAX_GAP, base.at - (this.#last ?? base).at);
    const speed = Math.abs(base.speed) + Math.abs(base.turnRate) * this.#radius;
    // After a crash the next run may find the base still braking.
    if (!this.#last && !isStill(base)) this.#slowing = { speed: Infinity, seconds: 0 };
    const slowing = this.#slowing;
    this.#last = base;
    if (this.#isDriven || slowing) {
      this.#rolled = { distance: 0, turn: 0, readings: 0 };
      this.#restsSince = base.at;
    }
    if (this.#isDriven) return undefined;
    if (slowing) {
      const since =
        speed < slowing.speed - SLOWING.speed
          ? { speed, seconds: 0 }
          : { ...slowing, seconds: slowing.seconds + seconds };
      // Commands that are still on their way can set it off again, so it must be seen to stay still.
      this.#slowing = since.seconds > SLOWING.seconds ? undefined : since;
      return this.#slowing || isStill(base)
        ? undefined
        : `the base goes on at ${shown(speed)} m/s, though it was told to stop`;
    }
    if (isStill(base)) return undefined;
    const { distance, turn, readings } = this.#rolled;
    const rolled = {
      distance: distance + base.speed * seconds,
      turn: turn + base.turnRate * seconds,
      readings: readings + 1,
    };
    const isMotion =
      Math.abs(rolled.distance) + Math.abs(rolled.turn) * this.#radius > SLACK.travel &&
      rolled.readings >= SLACK.readings;
    this.#rolled = isMotion ? { distance: 0, turn: 0, readings: 0 } : rolled;
    return isMotion ? `the wheels turn, at ${shown(speed)} m/s` : undefined;
  }

  /** A robot that is carried or shoved shows only here. A correction of localization leaves the scan as it was. */
  noteFit(scan: ScanReading, pose: Pose, { offset, status }: Fit): string | undefined {
    if (this.#isDriven || scan.at <= this.#restsSince) return undefined;
    const now = { scan, pose, seen: moved(pose, offset), status };
    const anchor = this.#anchor ?? now;
    const shift = Math.max(poseGap(pose, anchor.pose, this.#radius), poseGap(now.seen, anchor.seen, this.#radius));
    const isElsewhere = shift > SHIFT.pose || (status === 'contradicted' && anchor.status !== status);
    if (isElsewhere) this.#anchor = now;
    else this.#anchor = shift < SLACK.travel && !hasChanged(anchor.scan, scan) ? { ...anchor, scan } : anchor;
    return isElsewhere && hasChanged(anchor.scan, scan)
      ? 'the scan shows that the robot was moved while its wheels stood'
      : undefined;
  }
}

/** Watches an arm that has no leave to move. */
export class ArmStandstill {
  #isDriven = false;
  #settlesAt = -Infinity;
  #rest: { anchor: ArmReading; last: ArmReading; steps: number } | undefined;

  release(): void {
    this.#isDriven = true;
  }

  expect(now: number): void {
    if (this.#isDriven) this.#settlesAt = now + JOINT.settles;
    this.#isDriven = false;
  }

  note(arm: ArmReading): string | undefined {
    const apart = (other: ArmReading): number =>
      Math.abs(arm.extension - other.extension) + Math.abs(arm.lift - other.lift);
    const rest = this.#isDriven || arm.at < this.#settlesAt ? undefined : this.#rest;
    const steps = rest ? rest.steps + Number(apart(rest.last) > JOINT.step) : 0;
    const isMotion = rest !== undefined && steps >= SLACK.readings && apart(rest.anchor) > SLACK.travel;
    this.#rest = rest && !isMotion ? { anchor: rest.anchor, last: arm, steps } : { anchor: arm, last: arm, steps: 0 };
    return isMotion ? 'the arm moves' : undefined;
  }
}
