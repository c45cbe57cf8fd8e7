import { poseGap } from '../geometry/motion.ts';
import { length, wrapAngle } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { Fit } from '../schema/state.ts';
import { chartOfScan } from './chart.ts';
import { unpinnedPart } from './dead-reckoning.ts';
import { minus, moved } from './doubt.ts';
import { fitScan, type Question } from './fit.ts';
import { type Chart, errorOf, extentOf, offsetOf, type Return, type Tally } from './match.ts';

/** One scan, with the pose that localization gave for it. */
export interface Frame {
  pose: Pose;
  /** Without those of people who were detected. */
  returns: readonly Return[];
}

/** Scans are compared with one earlier scan until the robot is this far from it, with a radian counted as a metre. */
const KEYFRAME_EVERY = 0.5;
/** Returns that all lie this close together may be a person, whose walk must not pass for the robot's. */
const PERSON = 0.7;
const NONE: Pose = [0, 0, 0];
const UNMOVED = { travel: 0, seen: 0, error: 0, way: NONE, unseen: NONE };

/** Measures how well the scans bear out the motion that localization claims: by the map, or else by each other. */
export class ScanOdometry {
  readonly #radius: number;
  readonly #allowed: Question['allowed'];
  #last: { frame: Frame; fit: Tally } | undefined;
  #key: { frame: Frame; chart: Chart; offset: Pose } | undefined;
  #gap = NONE;
  /** Steps add up in `way` until they lead somewhere, so that the jitter of a standing robot never counts as travel. */
  #motion = UNMOVED;

  constructor(radius: number, allowed: Question['allowed']) {
    this.#radius = radius;
    this.#allowed = allowed;
  }

  get motion(): Fit['motion'] {
    const { travel, seen, error, way, unseen } = this.#motion;
    const sizeOf = (change: Pose): number => poseGap(change, NONE, this.#radius);
    return {
      travel: travel + sizeOf(way),
      seen: seen + Math.max(0, sizeOf(way) - sizeOf(unseen)),
      error,
      gap: sizeOf(this.#gap),
    };
  }

  /** Begins the count of `motion` anew. */
  restart(): void {
    this.#gap = NONE;
    this.#motion = UNMOVED;
  }

  /** Localization has corrected itself, which is no motion. */
  forget(): void {
    this.#last = undefined;
    this.#key = undefined;
  }

  /** The last scan has moved its pose by this step. That is no motion, and what it made up for still counts. */
  noteCorrection(step: Pose): void {
    const { frame, fit } = this.#last as { frame: Frame; fit: Tally };
    this.#last = { frame: { ...frame, pose: moved(frame.pose, step) }, fit };
    this.#key &&= { ...this.#key, offset: minus(this.#key.offset, step) };
  }

  /** Takes a scan with its fit to the map. Gives how far the scans put the robot from its pose, if they contradict it. */
  note(frame: Frame, fit: Tally, hasPeopleFeed: boolean): number | undefined {
    const last = this.#last;
    this.#last = { frame, fit };
    if (!last) return undefined;
    const step = minus(frame.pose, last.frame.pose);
    if (fit.pinned === 2 && last.fit.pinned === 2) {
      this.#key = undefined;
      this.#count(step, minus(offsetOf(fit, frame.pose), offsetOf(last.fit, last.frame.pose)), fit);
      return undefined;
    }

    const key = this.#key ?? {
      frame: last.frame,
      chart: chartOfScan(last.frame.pose, last.frame.returns),
      offset: NONE,
    };
    const { pose } = frame;
    const start = key.frame.pose;
    const halfway = moved(start, [
      (pose[0] - start[0]) / 2,
      (pose[1] - start[1]) / 2,
      wrapAngle(pose[2] - start[2]) / 2,
    ]);
    const { best, misfit } = fitScan({
      chart: key.chart,
      returns: hasPeopleFeed || extentOf(frame.returns) > PERSON ? frame.returns : [],
      claimed: pose,
      expected: moved(pose, key.offset),
      walls: 0,
      allowed: this.#allowed,
      starts: () => [pose, start, halfway],
      fenceReach: 0,
      hasBeenHeld: true,
    });
    const offset = offsetOf(best, pose);
    this.#count(step, best.pinned > 0 ? minus(offset, key.offset) : NONE, best);
    const isContradicted = misfit === 'elsewhere';
    const isSpent = !isContradicted && (best.pinned === 0 || poseGap(pose, start, 1) > KEYFRAME_EVERY);
    this.#key = isSpent ? undefined : { ...key, offset };
    return isContradicted ? poseGap(best.pose, pose, this.#radius) : undefined;
  }

  #count(step: Pose, change: Pose, witness: Tally): void {
    const unpinned = length(...unpinnedPart([step[0], step[1]], witness));
    const isSeen = witness.pinned > 0 && unpinned <= poseGap(step, NONE, this.#radius) / 2;
    const way = moved(this.#motion.way, step);
    const unseen = moved(this.#motion.unseen, isSeen ? NONE : step);
    this.#gap = moved(this.#gap, change);
    this.#motion = { ...this.#motion, error: errorOf(witness), way, unseen };
    if (poseGap(way, NONE, this.#radius) > this.#allowed.shift) {
      const { travel, seen, error } = this.motion;
      this.#motion = { ...UNMOVED, travel, seen, error };
    }
  }
}
