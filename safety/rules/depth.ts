import { type Motion, poseAlong, split, standing } from '../geometry/motion.ts';
import { penetration } from '../geometry/penetration.ts';
import type { Shape } from '../geometry/shape.ts';
import { isWithin, ROUNDING, TOUCH } from '../geometry/sweep.ts';
import type { Point, Pose } from '../schema/basics.ts';
import { isOneWith, isSolid, type Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';

const STEP = 0.01;
const MAX_STEPS = 1000;
/** A robot beside a wall cannot steer away without swinging its tail this much nearer for a moment. */
const SWING = 0.002;
/** How far ahead and behind to look for a way out that needs no turn. */
const LOOK = 0.1;
const DEEPEST = 4096;

/** Measures how badly one shape violates its margin from one region, and from those that are one thing with it. */
export class Intrusion {
  readonly #space: Space;
  readonly #shape: Shape;
  readonly #region: Region;
  readonly #margin: number;
  readonly #isOwn = (region: Region): boolean => isOneWith(region, this.#region);
  readonly #contains = (point: Point): boolean => !this.#space.isClear(point, 0, this.#isOwn);

  constructor(space: Space, shape: Shape, region: Region, margin: number) {
    this.#space = space;
    this.#shape = shape;
    this.#region = region;
    this.#margin = margin;
  }

  /**
   * How far the shape must be shifted to leave the region. Apart from it, minus the gap, down to minus the margin.
   * A `likely` depth only saves work.
   */
  depthAt(pose: Pose, likely = this.#shape.radius): number {
    const gap = this.#gapIn(standing(pose));
    if (!isWithin(gap, TOUCH)) return -gap;
    const { radius } = this.#shape;
    // A longer way out of something solid may lead through another of its walls, so all such depths count alike.
    const deepest = isSolid(this.#region) ? radius : DEEPEST;
    for (let wanted = Math.max(0, likely) + 2 * STEP; ; wanted *= 2) {
      const range = Math.min(wanted, deepest);
      const edges = this.#space.edgesAround([pose[0], pose[1]], radius + range, this.#isOwn);
      const depth = penetration(this.#shape, pose, { edges, contains: this.#contains }, range);
      if (depth < range || range === deepest) return depth;
    }
  }

  /** Whether the motions never make the violation worse and, if the shape starts inside, end with it lessened. */
  isEasedBy(motions: readonly Motion[], start: Pose): boolean {
    const first = this.depthAt(start);
    if (isSolid(this.#region) && first === this.#shape.radius) return false;
    // The end comes first, as it takes one measurement and the way there hundreds.
    const last = this.depthAt(poseAlong(motions.at(-1) ?? standing(start), 1), first);
    if (!(first > ROUNDING ? last < first - ROUNDING : last <= first + ROUNDING)) return false;
    let least = first;
    let depth = first;
    for (const motion of motions) {
      const isFreeTurn = motion.distance === 0 && this.#mustTurn(motion.from, depth);
      for (const step of isFreeTurn ? [motion] : split(motion, this.#shape.radius, STEP, MAX_STEPS)) {
        depth = this.depthAt(poseAlong(step, 1), depth);
        if (!isFreeTurn && !this.#keeps(step, depth, least)) return false;
        least = isFreeTurn ? depth : Math.min(least, depth);
      }
    }
    return true;
  }

  #keeps(step: Motion, depth: number, least: number): boolean {
    return least < 0 ? this.#gapIn(step) >= -least - Math.min(SWING, -least / 4) : depth <= least + SWING;
  }

  /** Inside a zone, turning to face the way out swings a corner deeper. That is no harm if there is no better way. */
  #mustTurn(pose: Pose, likely: number): boolean {
    const here = this.depthAt(pose, likely);
    if (here <= ROUNDING || isSolid(this.#region)) return false;
    const isNoHelp = (distance: number): boolean =>
      this.depthAt(poseAlong({ from: pose, distance, turn: 0 }, 1), here) > here - STEP;
    return this.#region.contains([pose[0], pose[1]]) || [-LOOK, LOOK].every(isNoHelp);
  }

  #gapIn(motion: Motion): number {
    const near = this.#space.encounters(this.#shape, motion, this.#margin, this.#isOwn);
    return Math.min(this.#margin, ...[...near.values()].map(({ gap }) => gap));
  }
}
