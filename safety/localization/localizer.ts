import { isOnRobot } from '../fleet/neighbours.ts';
import { poseAlong, poseGap } from '../geometry/motion.ts';
import { length, ORIGIN } from '../geometry/plane.ts';
import { shown } from '../rules/case.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { BaseReading, ScanReading } from '../schema/readings.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import type { Fit, FitStatus } from '../schema/state.ts';
import { chartOf } from './chart.ts';
import { DeadReckoning, unpinnedPart } from './dead-reckoning.ts';
import { ASSUMED_FIT, minus, moved } from './doubt.ts';
import {
  type Answer,
  allowanceOf,
  FENCE_REACH,
  fitScan,
  type Question,
  startsAround,
  startsWithin,
  testimonyOn,
} from './fit.ts';
import { type Chart, errorOf, offsetOf, type Return, returnsOf, type Tally } from './match.ts';
import { CONVERGED, carried, type RefinedTracker } from './refined-tracker.ts';
import { ScanOdometry } from './scan-odometry.ts';

/** Seconds between two fits while nothing calls for one sooner, between two searches, and until a fit is out of date. */
const EVERY = { refining: 0.09, driving: 0.3, standing: 0.5, search: 2, stale: 1 } as const;
/** A change of this many metres between localization and the wheels or the scan calls for a fit of the next scan. */
const SURPRISE = 0.01;
/** Such a fall in the quality of the fit since the last search calls for another. */
const WORSE = 0.12;
/** A scan is swept over time, and its stamp is rough, so in motion the pose that goes with it is off by these seconds. */
const SKEW = 0.05;
/** A scan that is farther than this from any pose in time, in seconds, cannot be placed. */
const MAX_LAG = 0.3;
const POSES_KEPT = 32;
/** A new pose at which less than this share of the returns lands is searched for this far around, once. */
const WIDE = { hits: 0.5, reach: 11 } as const;
/** A fit with this share of its hits snug is at no false minimum. */
const SNUG = 0.8;
const NEAR_PERSON = 0.45;

function misfitWords({ misfit, best }: Answer, [x, y, turn]: Pose): string {
  if (misfit === 'nowhere') return 'the scan does not fit the map at this pose: its beams go through what is mapped';
  const [shift, degrees] = [length(x, y).toFixed(2), shown(Math.round((180 * Math.abs(turn)) / Math.PI))];
  const qualifier = best.pinned < 2 ? 'at least ' : '';
  return `the scan does not fit the map at this pose, but does ${qualifier}${shift} m and ${degrees}° from it`;
}

/** Holds the pose against the scan, one scan after another. It changes only a pose that is refined. */
export class Localizer {
  readonly chart: Chart;
  /** The sides of the bounds that have been seen to be walls. */
  walls = 0;
  readonly #allowed: Question['allowed'];
  readonly #reckoning = new DeadReckoning();
  readonly #odometry: ScanOdometry;
  readonly #refined: RefinedTracker | undefined;
  #poses: BaseReading[] = [];
  #fit: Fit = { ...ASSUMED_FIT, status: 'unknown' };
  /** Whether each of the last three scans spoke against the pose, the latest first. */
  #against = [false, false, false];
  /** A contradiction is lifted only by a fit that pins as many directions as the one that raised it. */
  #pinsNeeded = 0;
  #isDue = true;
  #isConverging = false;
  #isNewPose = true;
  #hasBeenHeld = false;
  /** When the fit was last beyond question or searched around, and its quality then. */
  #searched = { at: -Infinity, quality: 0 };

  constructor(site: Site, robot: RobotSpec, radius: number, refined?: RefinedTracker) {
    this.#refined = refined;
    this.chart = chartOf(site);
    this.#allowed = allowanceOf(site.policy, robot);
    this.#odometry = new ScanOdometry(radius, this.#allowed);
  }

  /** A contradiction outlasts the scanner that found it. */
  fitAt(now: number): Fit {
    const fit = this.#fit;
    return fit.status === 'fits' && now - fit.at > EVERY.stale ? { ...fit, status: 'unknown' } : fit;
  }

  /** Whether the last scan has questioned the verdict or moved the pose, so that the next will settle it. */
  get isUndecided(): boolean {
    return this.#isConverging || this.#against[0] !== (this.#fit.status === 'contradicted');
  }

  /** Has the next scan fitted and searched around, whenever the last one was. */
  hurry(): void {
    this.#isDue = true;
    this.#searched.at = -Infinity;
  }

  beginAction(): void {
    this.#odometry.restart();
  }

  /** Takes each new tracked pose. `isCorrection` says that localization has jumped to it for good. */
  notePose(base: BaseReading, isCorrection: boolean): void {
    const last = this.#poses.at(-1);
    if (last) this.#reckoning.advance(last, base, isCorrection);
    if (isCorrection) {
      this.#poses.length = 0;
      this.#odometry.forget();
      this.#fit = {
        ...this.#fit,
        offset: [0, 0, 0],
        ...(this.#fit.status === 'fits' && { status: 'unknown' }),
      };
      this.#isNewPose = true;
      this.#isDue = true;
    }
    if (this.#poses.push(base) > POSES_KEPT) this.#poses.shift();
  }

  /** Where localization had the robot at that time. */
  baseAt(at: number): BaseReading | undefined {
    const base = this.#poses.findLast((each) => each.at <= at) ?? this.#poses[0];
    if (!base || Math.abs(at - base.at) > MAX_LAG) return undefined;
    const seconds = at - base.at;
    if (seconds === 0) return base;
    return {
      ...base,
      at,
      pose: poseAlong({ from: base.pose, distance: base.speed * seconds, turn: base.turnRate * seconds }, 1),
    };
  }

  /** Takes each new usable scan. `people` are in the base frame, and absent without a feed. */
  noteScan(scan: ScanReading, people: readonly Point[] | undefined, isDriving: boolean): void {
    const driving = this.#refined ? EVERY.refining : EVERY.driving;
    const period = isDriving ? driving : EVERY.standing;
    const isDue = this.#isDue || scan.at - this.#fit.at >= period || this.#reckoning.divergence > SURPRISE;
    const base = isDue ? this.baseAt(scan.at) : undefined;
    if (!base) return;
    const { pose } = base;
    const returns = returnsOf(scan).filter(
      ({ x, y }) => !people?.some((at) => length(at[0] - x, at[1] - y) < NEAR_PERSON) && !isOnRobot(scan, [x, y]),
    );
    const before = this.#fit;
    const answer = fitScan({
      chart: this.chart,
      returns,
      claimed: pose,
      expected: moved(pose, before.offset),
      walls: this.walls,
      allowed: {
        shift: this.#allowed.shift + SKEW * Math.abs(base.speed),
        turn: this.#allowed.turn + SKEW * Math.abs(base.turnRate),
      },
      starts: (near) => this.#starts(near, base, returns.length),
      hasBeenHeld: this.#hasBeenHeld,
      fenceReach: this.#hasBeenHeld
        ? this.#allowed.shift + before.doubt.along + before.doubt.around + this.#reckoning.divergence
        : FENCE_REACH,
    });
    const { best } = answer;
    const measured = offsetOf(best, pose);
    const unborne = this.#odometry.note({ pose, returns }, best, people !== undefined);
    const reason = answer.misfit
      ? misfitWords(answer, measured)
      : unborne &&
        `successive scans do not bear out the motion: they put the robot ${unborne.toFixed(2)} m from its pose`;
    const [x, y] = unpinnedPart([before.offset[0], before.offset[1]], best);
    const offset: Pose = answer.misfit === 'nowhere' ? [0, 0, 0] : moved(measured, [x, y, 0]);

    this.walls = answer.walls;
    this.#reckoning.settle(best);
    this.#isNewPose = false;
    this.#hasBeenHeld ||= best.pinned === 2 && !reason;
    this.#fit = {
      at: scan.at,
      ...this.#verdict(reason || undefined, answer),
      pinned: best.pinned,
      offset,
      error: errorOf(best) + this.chart.resolution / 2,
      ...this.#reckoning.view,
      motion: this.#odometry.motion,
    };
    if (this.#refined) this.#refine(this.#refined, base, returns, answer);
    this.#isDue = this.isUndecided || this.#fit.status === 'unknown' || poseGap(offset, before.offset, 1) > SURPRISE;
  }

  /** Moves the pose toward the fit, along with all that was placed through it. A scan that is in dispute moves nothing. */
  #refine(tracker: RefinedTracker, scanned: BaseReading, returns: readonly Return[], answer: Answer): void {
    const { status, offset, doubt } = this.#fit;
    const { best, misfit } = answer;
    if (status === 'contradicted' && misfit === 'elsewhere') tracker.noteMisfit(offset);
    const testimony = () => testimonyOn(scanned.pose, this.chart, returns, answer);
    const step = status === 'fits' && !this.#against[0] ? tracker.correct(scanned, best, testimony) : ORIGIN;
    this.#poses = this.#poses.map((base) => ({ ...base, pose: carried(scanned.pose, step, base.pose) }));
    this.#odometry.noteCorrection(step);
    this.#isConverging = poseGap(step, ORIGIN, 1) > CONVERGED;
    this.#fit = { ...this.#fit, offset: minus(offset, step), ...tracker.view(doubt, best) };
  }

  #starts(near: Tally, { at, pose }: BaseReading, count: number): Pose[] {
    const isCalm = this.#fit.status === 'fits' && !this.#against[0] && near.pinned >= this.#fit.pinned;
    const isFlawless = near.pinned === 2 && near.through < near.hits / 20 && near.snug > SNUG * near.hits;
    const quality = (near.snug - near.through) / count;
    const isAsBefore = at - this.#searched.at < EVERY.search && quality > this.#searched.quality - WORSE;
    if (count === 0 || (isCalm && isAsBefore && !isFlawless)) return [];
    this.#searched = { at, quality };
    if (isCalm && isFlawless) return [];
    const isLost = this.#isNewPose && !isFlawless && near.hits < WIDE.hits * count;
    return [pose, ...startsAround(pose, near), ...(isLost ? startsWithin(pose, WIDE.reach) : [])];
  }

  /** One scan alone neither raises a contradiction nor lifts it. */
  #verdict(reason: string | undefined, { misfit, best }: Answer): FitStatus {
    const before = this.#fit;
    const [last, older] = this.#against as [boolean, boolean];
    const isAgainst = reason !== undefined || (before.status === 'contradicted' && best.pinned < this.#pinsNeeded);
    this.#against = [isAgainst, last, older];
    if (reason && (last || older)) {
      this.#pinsNeeded = misfit === 'elsewhere' ? best.pinned : Number(misfit === 'nowhere');
      return { status: 'contradicted', reason };
    }
    if (before.status === 'contradicted' && (isAgainst || last))
      return { status: before.status, reason: before.reason };
    return { status: reason && before.status === 'unknown' ? 'unknown' : 'fits' };
  }
}
