import { poseAlong, poseGap, travel } from '../geometry/motion.ts';
import { distance, length, ORIGIN, poseFromFrame, poseIntoFrame, wrapAngle } from '../geometry/plane.ts';
import { SETTLE, type Tracker, twistBetween } from '../monitor/pose-tracker.ts';
import { isStill } from '../monitor/standstill.ts';
import type { Pose } from '../schema/basics.ts';
import type { Policy } from '../schema/policy.ts';
import type { BaseReading } from '../schema/readings.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Fit } from '../schema/state.ts';
import { unpinnedPart } from './dead-reckoning.ts';
import { moved, REFINED_ERROR } from './doubt.ts';
import { allowanceOf, type Testimony } from './fit.ts';
import { offsetOf, type Tally } from './match.ts';

/** Across a longer gap, in seconds, two velocities do not say how far the wheels went. */
const MAX_GAP = 0.3;
/** In m/s: the most by which a velocity that lags may differ from the wheels' own count. */
const UNREPORTED = 0.5;
/** Of a fit's offset this share is taken, and in motion at most so many metres, so that one bad scan does little. */
const STEP = { share: 0.5, most: 0.02 } as const;
/** A smaller step than this, in metres, shows that the pose has reached the fit. */
export const CONVERGED = 0.005;
/** Between two scans the wheels do not misjudge so many metres, so a fit that is farther off may be on clutter. */
const LEAP = 0.04;
/** A scan that is swept during a turn is bent. At this rate, in rad/s, it counts half. */
const BENDING = 0.3;
/** The scan may take the pose through this share of the leash, which leaves the rest for localization's noise. */
const SLACK = 0.9;
/** The share of its distance from localization that the pose gives up for each metre, in one open direction or in all. */
const PULL = { along: 1, around: 0.3 } as const;

type Pins = Pick<Tally, 'pinned' | 'axis'>;

/**
 * The pose of a robot whose localization is coarser than a scan fit. It moves with the wheels and is corrected by the
 * scan, so localization's steps never reach it. Localization keeps it on a leash: to leave that is a jump.
 */
export class RefinedTracker implements Tracker {
  corrections = 0;
  tracked: BaseReading | undefined;
  readonly #radius: number;
  readonly #poseError: number;
  readonly #maxJump: number;
  readonly #leash: { shift: number; turn: number };
  #localized = ORIGIN;
  #pins: Pins = { pinned: 0, axis: 0 };
  #jumpedAt: number | undefined;
  /** The base has stood since the pose reached the fit. */
  #isSettled = false;
  #isOutvoted = false;
  /** How far the pose may have strayed since a fit last agreed with it in both directions. */
  #unchecked = Infinity;

  constructor(radius: number, policy: Policy, robot: RobotSpec) {
    const { shift, turn } = allowanceOf(policy, robot);
    const { maxPoseJump } = policy.monitor;
    this.#radius = radius;
    this.#poseError = robot.poseError;
    this.#maxJump = maxPoseJump;
    this.#leash = { shift: shift + maxPoseJump, turn: turn + maxPoseJump };
  }

  get hasJumped(): boolean {
    return this.#jumpedAt !== undefined;
  }

  update(reading: BaseReading): void {
    const last = this.tracked;
    if (last && reading.at <= last.at) return;
    const rolled = last && this.#rolled(last, reading);
    this.#localized = reading.pose;
    this.#isSettled &&= isStill(reading);
    this.tracked = { ...reading, pose: rolled ? this.#follow(last.pose, rolled, reading) : reading.pose };
  }

  /** Takes part of a fit's offset from the pose at `scanned`. Gives the part that it took. */
  correct(scanned: BaseReading, fit: Tally, testimony: () => Testimony): Pose {
    const tracked = this.tracked as BaseReading;
    const offset = offsetOf(fit, scanned.pose);
    const isLeap = distance(offset, ORIGIN) > LEAP;
    const gap = poseGap(offset, ORIGIN, this.#radius);
    this.#pins = fit;
    if (isLeap && !this.#mayLeap(tracked.pose, offset, testimony())) return ORIGIN;
    // A leap takes several steps, and what spoke for the first goes for the rest.
    if (isLeap) this.#unchecked = Math.max(this.#unchecked, distance(offset, ORIGIN));
    else if (fit.pinned === 2) this.#unchecked = 0;
    // The arm works from where the camera saw the carton, so a fit's noise must not shift a base that stands.
    if (this.#isSettled && gap <= REFINED_ERROR) return ORIGIN;
    const share = Math.min(
      STEP.share / (1 + Math.abs(scanned.turnRate) / BENDING),
      isStill(scanned) ? 1 : STEP.most / gap,
    );
    const step: Pose = [share * offset[0], share * offset[1], share * offset[2]];
    const pose = carried(scanned.pose, step, tracked.pose);
    if (this.#strain(pose) > Math.max(SLACK, this.#strain(tracked.pose))) return ORIGIN;
    this.tracked = { ...tracked, pose };
    this.#isSettled = isStill(scanned) && share * gap <= CONVERGED;
    return step;
  }

  /** Something must speak against the pose: beams that go through the map, a long way without a fit, or localization. */
  #mayLeap(pose: Pose, offset: Pose, testimony: Testimony): boolean {
    const target = moved(pose, offset);
    if (this.#strain(target) > 1 || testimony === 'borne out') return false;
    const isLocalized = (place: Pose): boolean => distance(place, this.#localized) <= this.#poseError;
    const isRuledOut = testimony === 'refuted' || (isLocalized(target) && !isLocalized(pose));
    return isRuledOut || distance(offset, ORIGIN) <= LEAP + this.#unchecked;
  }

  /** The scan contradicts the pose by this offset. If localization says the same, its pose is taken, as after a jump. */
  noteMisfit(offset: Pose): void {
    const seen = moved((this.tracked as BaseReading).pose, offset);
    this.#isOutvoted = poseGap(seen, this.#localized, 1) <= this.#poseError;
  }

  /** Where the scan leaves a direction open, the truth may be all of `poseError` beyond localization's pose. */
  view({ axis, along, around }: Fit['doubt'], pins: Pins): Pick<Fit, 'correction' | 'doubt'> {
    this.#unchecked = Math.max(this.#unchecked, along + around);
    const correction = this.#correctionAt((this.tracked as BaseReading).pose);
    const least = this.#poseError + length(...unpinnedPart([correction[0], correction[1]], pins));
    const doubt = {
      axis,
      along: pins.pinned === 1 ? Math.max(along, least) : along,
      around: pins.pinned === 0 ? Math.max(around, least) : around,
    };
    return { correction, doubt };
  }

  #correctionAt([x, y, yaw]: Pose): Pose {
    const from = this.#localized;
    return [x - from[0], y - from[1], wrapAngle(yaw - from[2])];
  }

  /** 1 at the end of the leash. */
  #strain(pose: Pose): number {
    const { shift, turn } = this.#leash;
    return Math.max(distance(pose, this.#localized) / shift, Math.abs(this.#correctionAt(pose)[2]) / turn);
  }

  /** The motion between two readings, in the frame of the first. */
  #rolled(last: BaseReading, next: BaseReading): Pose {
    const seconds = next.at - last.at;
    const counted = last.odometry && next.odometry && poseIntoFrame(last.odometry, next.odometry);
    if (seconds > MAX_GAP) return counted ?? poseIntoFrame(this.#localized, next.pose);
    const reckoned = poseAlong({ from: ORIGIN, ...twistBetween(last, next) }, 1);
    // A driver that restarts begins its count anew, which is no motion.
    const isSmooth = counted && poseGap(counted, reckoned, this.#radius) <= this.#maxJump + UNREPORTED * seconds;
    return isSmooth ? counted : reckoned;
  }

  #follow(from: Pose, rolled: Pose, reading: BaseReading): Pose {
    const [x, y, yaw] = poseFromFrame(from, rolled);
    const reckoned: Pose = [x, y, wrapAngle(yaw)];
    if (this.#strain(reckoned) <= 1 && !this.#isOutvoted) {
      this.#jumpedAt = undefined;
      return this.#pulled(reckoned, travel({ distance: rolled[0], turn: wrapAngle(rolled[2]) }, this.#radius));
    }
    this.#jumpedAt ??= reading.at;
    if (reading.at - this.#jumpedAt < SETTLE) return reckoned;
    this.corrections += 1;
    this.#jumpedAt = undefined;
    this.#isOutvoted = false;
    this.#isSettled = false;
    this.#unchecked = Infinity;
    return reading.pose;
  }

  /** Along an aisle the wheels are the better guide, until they put the robot where localization cannot have it. */
  #pulled(pose: Pose, travelled: number): Pose {
    const { pinned } = this.#pins;
    const [dx, dy, turn] = this.#correctionAt(pose);
    const [x, y] = unpinnedPart([dx, dy], this.#pins);
    const rate = pinned === 0 ? PULL.around : PULL.along * Math.max(0, 1 - this.#poseError / length(x, y));
    const share = Math.min(1, rate * travelled);
    return moved(pose, [-share * x, -share * y, pinned === 0 ? -share * turn : 0]);
  }
}

/** A pose, moved along with another that takes a step. */
export function carried(other: Pose, step: Pose, pose: Pose): Pose {
  const [x, y, yaw] = poseFromFrame(moved(other, step), poseIntoFrame(other, pose));
  return [x, y, wrapAngle(yaw)];
}
