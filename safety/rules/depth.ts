import { type Motion, poseAlong, split, standing } from '../geometry/motion.ts';
import { boundaryGap, type Edge, fromFrame, intoFrame, nearestOnEdge } from '../geometry/plane.ts';
import type { Shape } from '../geometry/shape.ts';
import { ROUNDING } from '../geometry/sweep.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Region } from '../space/region.ts';
import type { Space } from '../space/space.ts';

const STEP = 0.01;
const MOST_STEPS = 1000;
/** A robot beside a wall cannot steer away without swinging its tail this much nearer for a moment. */
const SWING = 0.002;
const DEEPEST = 4096;
const SHARES = [0, 0.25, 0.5, 0.75];

/** Measures how badly one shape violates its margin from one region. */
export class Intrusion {
  readonly #space: Space;
  readonly #shape: Shape;
  readonly #region: Region;
  readonly #margin: number;

  constructor(space: Space, shape: Shape, region: Region, margin: number) {
    this.#space = space;
    this.#shape = shape;
    this.#region = region;
    this.#margin = margin;
  }

  /** How far the shape reaches into the region. Apart from it, that is minus the gap, down to minus the margin. */
  depthAt(pose: Pose): number {
    const encounter = this.#space.encounters(this.#shape, standing(pose), this.#margin).get(this.#region);
    if (!encounter) return -this.#margin;
    if (encounter.gap > 0) return -encounter.gap;
    return Math.max(this.#outlineDepth(pose), this.#depthUnderneath(pose, encounter.edges));
  }

  /** Whether the motions never make the violation worse and, if the shape starts inside, end with it lessened. */
  isEasedBy(motions: readonly Motion[], start: Pose): boolean {
    const first = this.depthAt(start);
    let least = first;
    let depth = first;
    for (const motion of motions) {
      const isFreeTurn = motion.distance === 0 && this.#mustTurn(motion.from);
      for (const step of split(motion, this.#shape.radius, STEP, MOST_STEPS)) {
        depth = this.depthAt(poseAlong(step, 1));
        if (!isFreeTurn && !this.#keeps(step, depth, least)) return false;
        least = isFreeTurn ? depth : Math.min(least, depth);
      }
    }
    return first > 0 ? depth < first - ROUNDING : depth <= first + ROUNDING;
  }

  #keeps(step: Motion, depth: number, least: number): boolean {
    if (least >= 0) return depth <= least + SWING;
    const gap = this.#space.encounters(this.#shape, step, this.#margin).get(this.#region)?.gap ?? this.#margin;
    return gap >= -least - Math.min(SWING, -least / 4);
  }

  /** Inside a zone, turning to face the way out swings a corner deeper. That is no harm if there is no better way. */
  #mustTurn(pose: Pose): boolean {
    const here = this.depthAt(pose);
    const { kind } = this.#region;
    if (here <= 0 || (kind !== 'keepout' && kind !== 'restricted' && kind !== 'standstill')) return false;
    if (this.#region.contains([pose[0], pose[1]])) return true;
    return [-0.1, 0.1].every(
      (ahead) => this.depthAt(poseAlong({ from: pose, distance: ahead, turn: 0 }, 1)) > here - STEP,
    );
  }

  #outlineDepth(pose: Pose): number {
    const points = this.#shape.edges.flatMap(([a, b]) =>
      SHARES.map((share) => fromFrame(pose, [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])])),
    );
    return Math.max(0, ...points.filter((point) => this.#region.contains(point)).map((point) => this.#wayOut(point)));
  }

  #wayOut(point: Point): number {
    let range = 0.5;
    const gap = (): number => this.#space.edgeGap(point, range, (region) => region === this.#region);
    while (range < DEEPEST && gap() === range) range *= 2;
    return gap();
  }

  /** A post or a thin wall can be deep under the robot with no part of the outline inside it. */
  #depthUnderneath(pose: Pose, edges: readonly Edge[]): number {
    const points = edges.flatMap((edge) => [...edge, nearestOnEdge([pose[0], pose[1]], edge)]).map(intoFrame(pose));
    const covered = points.filter((point) => this.#shape.covers(point));
    return Math.max(0, ...covered.map((point) => boundaryGap(point, this.#shape.edges)));
  }
}
