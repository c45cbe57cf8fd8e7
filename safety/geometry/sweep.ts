import type { Point } from '../schema/basics.ts';
import { MIN_TURN, type Motion, partOf, travel } from './motion.ts';
import { type Box, type Edge, edgeGap, grow, length, segmentGap, segmentsGap } from './plane.ts';
import type { Shape } from './shape.ts';

/** A gap that differs from a limit by less than this is at the limit: 5.1 - 5 is not quite 0.1 in floating point. */
export const ROUNDING = 1e-9;

/** The margin that means "must not touch". */
export const TOUCH = 2 * ROUNDING;

/** A touch is within any margin, however small, and so is a gap that is not a number. */
export function isWithin(gap: number, margin: number): boolean {
  return !(gap >= Math.max(margin, TOUCH) - ROUNDING);
}

/** What is ruled out without measuring is out of range by more than this, so no rounding can hide a touch. */
export const SURELY = 1e-6;

/** A turn about the point (0, centre). */
interface Turning {
  centre: number;
  angle: number;
  cos: number;
  sin: number;
}

/** Whether (startX, startY), as it turns about the origin, comes to the bearing of (x, y). */
function isPassed(startX: number, startY: number, turn: number, x: number, y: number): boolean {
  const angle = Math.atan2(Math.sign(turn) * (startX * y - startY * x), startX * x + startY * y);
  return (angle < 0 ? angle + 2 * Math.PI : angle) <= Math.abs(turn);
}

/** The least distance between an edge and the arc that a point draws, or `least` if that is less. */
function arcGap(point: Point, { centre, angle, cos, sin }: Turning, edge: Edge, least: number): number {
  const startX = point[0];
  const startY = point[1] - centre;
  const radius = length(startX, startY);
  const ax = edge[0][0];
  const ay = edge[0][1] - centre;
  const bx = edge[1][0];
  const by = edge[1][1] - centre;
  const endX = cos * startX - sin * startY;
  const endY = sin * startX + cos * startY;
  let gap = Math.min(least, segmentGap(startX, startY, ax, ay, bx, by), segmentGap(endX, endY, ax, ay, bx, by));

  // Between its ends, the arc is nearest to the edge at an end of the edge, at the foot of the perpendicular from the
  // centre, or where the two cross.
  const besideA = Math.abs(length(ax, ay) - radius);
  if (besideA < gap && isPassed(startX, startY, angle, ax, ay)) gap = besideA;
  const besideB = Math.abs(length(bx, by) - radius);
  if (besideB < gap && isPassed(startX, startY, angle, bx, by)) gap = besideB;
  const span = length(bx - ax, by - ay);
  const x = (bx - ax) / span;
  const y = (by - ay) / span;
  const foot = -(ax * x + ay * y);
  const height = length(ax + foot * x, ay + foot * y);
  const halfChord = Math.sqrt(Math.max(0, (radius - height) * (radius + height)));
  // A crossing is given as exactly 0: on a wide arc, measuring it would leave more rounding than a touch allows.
  const atFoot = Math.max(0, height - radius);
  for (let way = -1; way <= 1 && atFoot < gap; way += 2) {
    const along = foot + way * halfChord;
    if (along > 0 && along < span && isPassed(startX, startY, angle, ax + along * x, ay + along * y)) gap = atFoot;
  }
  return gap;
}

/** Whether all of a box lies to one side of the line from a to b, by more than `range`. */
function isAside(box: Box, ax: number, ay: number, bx: number, by: number, range: number): boolean {
  const x = bx - ax;
  const y = by - ay;
  const middle = x * (box.minY + box.maxY - 2 * ay) - y * (box.minX + box.maxX - 2 * ax);
  const breadth = Math.abs(x) * (box.maxY - box.minY) + Math.abs(y) * (box.maxX - box.minX);
  return Math.abs(middle) - breadth > 2 * range * length(x, y);
}

/** All the places that a shape passes in one motion. Distances to it are exact: nothing is sampled. */
export class Sweep {
  readonly shape: Shape;
  readonly motion: Motion;
  readonly #cos: number;
  readonly #sin: number;
  /** Holds the whole sweep, in the frame of its start. */
  readonly #box: Box;
  /** How the robot turns, and how all else does as the robot sees it. Most sweeps never need them. */
  #turnings: [Turning, Turning] | undefined;

  constructor(shape: Shape, motion: Motion) {
    const { from, distance, turn } = motion;
    // NaN compares as "far from everything", so it must not get in.
    if (!Number.isFinite(travel(motion, shape.radius) + from[0] + from[1] + from[2])) {
      throw new RangeError('the motion is not finite');
    }
    this.shape = shape;
    this.motion = motion;
    this.#cos = Math.cos(from[2]);
    this.#sin = Math.sin(from[2]);
    const swing = Math.abs(turn) * (Math.abs(distance) / 2 + shape.radius);
    this.#box = grow(shape.box, Math.min(swing, 2 * Math.abs(distance) + shape.radius * 2));
    this.#box.minX += Math.min(0, distance);
    this.#box.maxX += Math.max(0, distance);
  }

  /** Where a point of the shape is when the motion begins. */
  atStart(point: Point): Point {
    const { from } = this.motion;
    return [
      from[0] + this.#cos * point[0] - this.#sin * point[1],
      from[1] + this.#sin * point[0] + this.#cos * point[1],
    ];
  }

  /** False only for a box that stays out of range. */
  mayReachInto({ minX, minY, maxX, maxY }: Box, range: number): boolean {
    const middle: Point = [(minX + maxX) / 2, (minY + maxY) / 2];
    return this.mayReach([middle, middle], range + length(maxX - minX, maxY - minY) / 2 + SURELY);
  }

  /** False only for an edge that stays out of range. Most do, so this allocates nothing. */
  mayReach(edge: Edge, range: number): boolean {
    const ax = this.#ahead(edge[0]);
    const ay = this.#left(edge[0]);
    const bx = this.#ahead(edge[1]);
    const by = this.#left(edge[1]);
    const box = this.#box;
    const isFar =
      Math.min(ax, bx) > box.maxX + range ||
      Math.max(ax, bx) < box.minX - range ||
      Math.min(ay, by) > box.maxY + range ||
      Math.max(ay, by) < box.minY - range ||
      isAside(box, ax, ay, bx, by, range + SURELY) ||
      segmentGap(0, 0, ax, ay, bx, by) > Math.abs(this.motion.distance) + this.shape.radius + range + SURELY;
    return !isFar;
  }

  /**
   * The least distance to the edge over the whole motion. Beyond `range` the answer may be Infinity instead.
   * Once it is found to be no more than `enough`, it is not measured further.
   */
  gapTo(edge: Edge, range: number, enough = 0): number {
    if (!this.mayReach(edge, range)) return Infinity;
    const a: Point = [this.#ahead(edge[0]), this.#left(edge[0])];
    const b: Point = [this.#ahead(edge[1]), this.#left(edge[1])];
    if (this.shape.covers(a)) return 0;

    // Two shapes that start apart are always nearest at a corner of one. So follow each corner of the robot past the
    // edge, and each end of the edge, moving the opposite way, past the robot's sides.
    const local: Edge = [a, b];
    const isPoint = edge[0] === edge[1];
    let gap = Infinity;
    for (const side of this.shape.edges) {
      if (this.#slidesPast(side, a, b, enough > 0 ? Math.min(gap, range) : gap)) continue;
      gap = this.#trackGap(a, -1, side, gap);
      if (gap <= enough) break;
      if (isPoint) continue;
      gap = this.#trackGap(side[0], 1, local, this.#trackGap(b, -1, side, Math.min(gap, edgeGap(side, local))));
    }
    return gap;
  }

  /** Whether, in a straight motion, a side surely stays farther than `gap` from the edge between a and b. */
  #slidesPast(side: Edge, a: Point, b: Point, gap: number): boolean {
    const { distance, turn } = this.motion;
    if (Math.abs(turn) >= MIN_TURN) return false;
    const p = side[0];
    const q = side[1];
    const ahead = Math.min(a[0], b[0]) - Math.max(p[0], q[0]) - Math.max(0, distance);
    const behind = Math.min(p[0], q[0]) + Math.min(0, distance) - Math.max(a[0], b[0]);
    const left = Math.min(a[1], b[1]) - Math.max(p[1], q[1]);
    const right = Math.min(p[1], q[1]) - Math.max(a[1], b[1]);
    return Math.max(ahead, behind, left, right) > gap + SURELY;
  }

  #ahead(point: Point): number {
    const { from } = this.motion;
    return this.#cos * (point[0] - from[0]) + this.#sin * (point[1] - from[1]);
  }

  #left(point: Point): number {
    const { from } = this.motion;
    return this.#cos * (point[1] - from[1]) - this.#sin * (point[0] - from[0]);
  }

  #trackGap(point: Point, direction: 1 | -1, edge: Edge, least: number): number {
    const { distance, turn } = this.motion;
    if (Math.abs(turn) < MIN_TURN) {
      const x = point[0];
      const y = point[1];
      return Math.min(
        least,
        segmentsGap(x, y, x + direction * distance, y, edge[0][0], edge[0][1], edge[1][0], edge[1][1]),
      );
    }
    this.#turnings ??= [turningOf(distance / turn, turn), turningOf(distance / turn, -turn)];
    return arcGap(point, this.#turnings[direction === 1 ? 0 : 1], edge, least);
  }
}

function turningOf(centre: number, angle: number): Turning {
  return { centre, angle, cos: Math.cos(angle), sin: Math.sin(angle) };
}

const RESOLUTION = 0.002;
const MAX_HALVINGS = 40;

/** The share of the motion, from 0 to 1, that keeps `margin` from all the edges. It errs low, by up to 2 mm. */
export function freeShare(shape: Shape, motion: Motion, edges: readonly Edge[], margin: number): number {
  const enough = Math.max(0, margin - SURELY);
  /** If a part of the motion meets any of the edges: that one first, and the others that it may meet. */
  const met = (start: number, end: number, among: readonly Edge[]): Edge[] => {
    const sweep = new Sweep(shape, partOf(motion, start, end));
    const near = among.filter((edge) => sweep.mayReach(edge, margin));
    const first = near.findIndex((edge) => isWithin(sweep.gapTo(edge, margin, enough), margin));
    return first < 0 ? [] : near.slice(first);
  };
  let ahead = met(0, 1, edges);
  if (ahead.length === 0) return 1;
  let free = 0;
  const halvings = Math.min(MAX_HALVINGS, Math.ceil(Math.log2(travel(motion, shape.radius) / RESOLUTION)));
  for (let done = 0, step = 0.5; done < halvings; done += 1, step /= 2) {
    const inFirstHalf = met(free, free + step, ahead);
    if (inFirstHalf.length > 0) ahead = inFirstHalf;
    else free += step;
  }
  return free;
}
