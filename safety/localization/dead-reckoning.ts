import { length } from '../geometry/plane.ts';
import type { Point } from '../schema/basics.ts';
import type { BaseReading } from '../schema/readings.ts';
import type { Fit } from '../schema/state.ts';
import type { Tally } from './match.ts';

/** The share of a distance by which the pose is taken to wander where the map does not hold it, and the most in metres. */
const WANDER = { share: 0.02, most: 1 } as const;
/** Across a longer gap in odometry, in seconds, nobody knows what the wheels did. */
const MAX_GAP = 0.3;

/**
 * After a jump of so many metres, a pallet may pass for the wall that pins the new pose. A fit with so many beams through
 * the map for each return on it does not settle who is right.
 */
const DUBIOUS = { jump: 0.1, through: 0.25 } as const;

/** The part of a vector that lies in the directions which a fit leaves open. */
export function unpinnedPart([x, y]: Point, { pinned, axis }: Pick<Tally, 'pinned' | 'axis'>): Point {
  if (pinned === 0) return [x, y];
  const along = pinned === 1 ? x * Math.cos(axis) + y * Math.sin(axis) : 0;
  return [along * Math.cos(axis), along * Math.sin(axis)];
}

/** How far the pose may have wandered in the directions in which the map has not lately held it. */
export class DeadReckoning {
  /** What localization has moved and the wheels have not, since the last fit and from before it. */
  #fresh: Point = [0, 0];
  #disputed: Point = [0, 0];
  #driven = 0;
  #growth = { axis: 0, along: 0, around: 0 };
  #pinned = 0;
  /** With nothing mapped, localization has a map that the site lacks, and is all that there is to go by. */
  #hasBeenPinned = false;

  /** How far localization has left the wheels since the last fit. */
  get divergence(): number {
    return length(...this.#fresh);
  }

  get view(): Pick<Fit, 'doubt' | 'disputed'> {
    const { axis, along, around } = this.#growth;
    const disputed = length(...this.#disputed);
    const doubt =
      this.#pinned === 0 ? { axis, along, around: around + disputed } : { axis, along: along + disputed, around };
    return { doubt, disputed };
  }

  advance(last: BaseReading, next: BaseReading, isCorrection: boolean): void {
    const seconds = next.at - last.at;
    const [dx, dy] = [next.pose[0] - last.pose[0], next.pose[1] - last.pose[1]];
    if (seconds > MAX_GAP || (isCorrection && !this.#hasBeenPinned)) {
      this.#driven += length(dx, dy);
      return;
    }
    const rolled = ((last.speed + next.speed) / 2) * seconds;
    const heading = last.pose[2] + (last.turnRate * seconds) / 2;
    this.#fresh[0] += dx - rolled * Math.cos(heading);
    this.#fresh[1] += dy - rolled * Math.sin(heading);
    this.#driven += Math.abs(rolled);
  }

  settle(found: Pick<Tally, 'pinned' | 'axis' | 'hits' | 'through'>): void {
    const [x, y] = [this.#disputed[0] + this.#fresh[0], this.#disputed[1] + this.#fresh[1]];
    const isDubious = found.pinned === 2 && length(x, y) > DUBIOUS.jump && found.through > DUBIOUS.through * found.hits;
    const fit = isDubious ? { pinned: 1 as const, axis: Math.atan2(y, x) } : found;
    const { axis, along, around } = this.#growth;
    const wander = WANDER.share * this.#driven;
    const disputed = unpinnedPart([x, y], fit);
    // Where the map will never settle it, what the wheels may have misjudged is forgiven.
    const kept = this.#hasBeenPinned ? 1 : Math.max(0, 1 - wander / (length(...disputed) || 1));
    const grown = (from: number): number => Math.min(WANDER.most, from + (this.#hasBeenPinned ? wander : 0));
    if (fit.pinned === 0) this.#growth = { axis, along, around: grown(around) };
    else if (fit.pinned === 2) this.#growth = { axis: 0, along: 0, around: 0 };
    else
      this.#growth = { axis: fit.axis, along: grown(around + along * Math.abs(Math.cos(fit.axis - axis))), around: 0 };
    this.#disputed = [kept * disputed[0], kept * disputed[1]];
    this.#hasBeenPinned ||= fit.pinned > 0;
    this.#pinned = fit.pinned;
    this.#fresh = [0, 0];
    this.#driven = 0;
  }
}
