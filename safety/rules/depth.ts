import { isSameMotion, type Motion, poseAlong, split, standing } from '../geometry/motion.ts';
import { type Area, Penetration } from '../geometry/penetration.ts';
import { distance } from '../geometry/plane.ts';
import type { Shape } from '../geometry/shape.ts';
import { isWithin, ROUNDING, SURELY, TOUCH } from '../geometry/sweep.ts';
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
/** Edges are gathered this much farther than is needed, so that they serve for the next steps too. */
const SPARE = 0.1;

/** A leg that is cut short points the same way to within this, so the turn before it is the same turn. */
const SAME = 1e-12;

/** The depth at some place of a course, and the least up to there. */
interface Progress {
  depth: number;
  least: number;
}

/** Measures how badly one shape violates its margin from one region, and from those that are one thing with it. */
export class Intrusion {
  readonly #space: Space;
  readonly #shape: Shape;
  readonly #region: Region;
  readonly #margin: number;
  readonly #penetration: Penetration;
  /** The last course that was followed. The candidates for a suggestion all begin alike. */
  readonly #course: { motion: Motion; after: Progress | undefined }[] = [];
  #start: { pose: Pose; depth: number } | undefined;
  #gathered: { centre: Pose; reach: number; area: Area } | undefined;
  readonly #isOwn = (region: Region): boolean => isOneWith(region, this.#region);
  readonly #contains = (point: Point): boolean => !this.#space.isClear(point, 0, this.#isOwn);

  constructor(space: Space, shape: Shape, region: Region, margin: number) {
    this.#space = space;
    this.#shape = shape;
    this.#region = region;
    this.#margin = margin;
    this.#penetration = new Penetration(shape);
  }

  /**
   * How far the shape must be shifted to leave the region. Apart from it, minus the gap, down to minus the margin.
   * A `likely` depth only saves work. A depth beyond `most` is given as `most`.
   */
  depthAt(pose: Pose, likely?: number, most = Infinity): number {
    // A shape that was inside a step ago mostly still is, and then its gap is known to be none.
    const inside = likely !== undefined && likely > 0 ? this.#depthInside(pose, most, likely) : undefined;
    if (inside !== undefined && inside > SURELY) return inside;
    const gap = this.#gapIn(standing(pose));
    return isWithin(gap, TOUCH) ? (inside ?? this.#depthInside(pose, most, likely)) : -gap;
  }

  /** Whether the motions never make the violation worse and, if the shape starts inside, end with it lessened. */
  isEasedBy(motions: readonly Motion[], start: Pose): boolean {
    if (this.#start?.pose !== start) {
      this.#start = { pose: start, depth: this.depthAt(start) };
      this.#course.length = 0;
    }
    const first = this.#start.depth;
    if (isSolid(this.#region) && first === this.#shape.radius) return false;
    // The end comes first, as it takes one measurement and the way there hundreds.
    const last = this.depthAt(poseAlong(motions.at(-1) ?? standing(start), 1), first, Math.max(0, first) + SWING);
    if (!(first > ROUNDING ? last < first - ROUNDING : last <= first + ROUNDING)) return false;
    let progress: Progress | undefined = { depth: first, least: first };
    for (const [index, motion] of motions.entries()) {
      const known = this.#course[index];
      if (!known || !isSameMotion(known.motion, motion, SAME))
        this.#course.splice(index, Infinity, { motion, after: this.#follow(motion, progress) });
      progress = this.#course[index]?.after;
      if (!progress) return false;
    }
    return true;
  }

  /** Undefined if the motion makes the violation worse. */
  #follow(motion: Motion, { depth, least }: Progress): Progress | undefined {
    if (motion.distance === 0 && this.#mustTurn(motion.from, depth)) {
      const turned = this.depthAt(poseAlong(motion, 1), depth);
      return { depth: turned, least: turned };
    }
    for (const step of split(motion, this.#shape.radius, STEP, MAX_STEPS)) {
      depth = this.depthAt(poseAlong(step, 1), depth, Math.max(0, least) + 2 * SWING);
      if (!this.#keeps(step, depth, least)) return undefined;
      least = Math.min(least, depth);
    }
    return { depth, least };
  }

  #depthInside(pose: Pose, most: number, likely = this.#shape.radius): number {
    const { radius } = this.#shape;
    // A longer way out of something solid may lead through another of its walls, so all such depths count alike.
    const deepest = Math.min(most, isSolid(this.#region) ? radius : DEEPEST);
    for (let wanted = Math.max(0, likely) + 2 * STEP; ; wanted *= 2) {
      const range = Math.min(wanted, deepest);
      const depth = this.#penetration.at(pose, this.#areaAround(pose, radius + range), range);
      if (depth < range || range === deepest) return depth;
    }
  }

  #areaAround(centre: Pose, reach: number): Area {
    const known = this.#gathered;
    const left = known ? known.reach - distance(known.centre, centre) - reach : -1;
    if (known && left >= 0 && left <= 2 * SPARE) return known.area;
    const edges = this.#space.edgesAround([centre[0], centre[1]], reach + SPARE, this.#isOwn);
    this.#gathered = { centre, reach: reach + SPARE, area: { edges, contains: this.#contains } };
    return this.#gathered.area;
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
