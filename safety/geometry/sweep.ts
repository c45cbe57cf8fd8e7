import type { Point } from '../schema/basics.ts';
import { LEAST_TURN, type Motion, partOf, travel } from './motion.ts';
import { type Box, distance, type Edge, edgeGap, fromFrame, grow, intoFrame, length, pointGap } from './plane.ts';
import type { Shape } from './shape.ts';

/** A gap that differs from a limit by less than this is at the limit: 5.1 - 5 is not quite 0.1 in floating point. */
export const ROUNDING = 1e-9;

/** The margin that means "must not touch". */
export const TOUCH = 2 * ROUNDING;

/** A touch is within any margin, however small, and so is a gap that is not a number. */
export function isWithin(gap: number, margin: number): boolean {
  return !(gap >= Math.max(margin, TOUCH) - ROUNDING);
}

/** Whether `start`, as it turns about the origin, comes to the bearing of (x, y). */
function isPassed(start: Point, turn: number, x: number, y: number): boolean {
  const angle = Math.atan2(Math.sign(turn) * (start[0] * y - start[1] * x), start[0] * x + start[1] * y);
  return (angle < 0 ? angle + 2 * Math.PI : angle) <= Math.abs(turn);
}

/** The least distance between an edge and the arc that `start` draws as it turns about the origin. */
function arcGap(start: Point, turn: number, edge: Edge): number {
  const radius = length(start[0], start[1]);
  let gap = Math.min(pointGap(start, edge), pointGap(fromFrame([0, 0, turn], start), edge));

  // Between its ends, the arc is nearest to the edge at an end of the edge, at the foot of the perpendicular from the
  // centre, or where the two cross.
  for (const end of edge) {
    const radialGap = Math.abs(length(end[0], end[1]) - radius);
    if (radialGap < gap && isPassed(start, turn, end[0], end[1])) gap = radialGap;
  }
  const a = edge[0];
  const span = distance(a, edge[1]);
  const x = (edge[1][0] - a[0]) / span;
  const y = (edge[1][1] - a[1]) / span;
  const foot = -(a[0] * x + a[1] * y);
  const height = length(a[0] + foot * x, a[1] + foot * y);
  const halfChord = Math.sqrt(Math.max(0, (radius - height) * (radius + height)));
  for (const along of [foot - halfChord, foot + halfChord]) {
    const isOnBoth = along > 0 && along < span && isPassed(start, turn, a[0] + along * x, a[1] + along * y);
    // A crossing is given as exactly 0: on a wide arc, measuring it would leave more rounding than a touch allows.
    if (isOnBoth) gap = Math.min(gap, Math.max(0, height - radius));
  }
  return gap;
}

/** All the places that a shape passes in one motion. Distances to it are exact: nothing is sampled. */
export class Sweep {
  readonly shape: Shape;
  readonly motion: Motion;
  readonly #intoStart: (point: Point) => Point;
  /** Holds the whole sweep, in the frame of its start. */
  readonly #box: Box;

  constructor(shape: Shape, motion: Motion) {
    // NaN compares as "far from everything", so it must not get in.
    if (!Number.isFinite(travel(motion, shape.radius) + motion.from[0] + motion.from[1] + motion.from[2])) {
      throw new RangeError('the motion is not finite');
    }
    this.shape = shape;
    this.motion = motion;
    this.#intoStart = intoFrame(motion.from);
    const swing = Math.abs(motion.turn) * (Math.abs(motion.distance) / 2 + shape.radius);
    this.#box = grow(shape.box, Math.min(swing, 2 * Math.abs(motion.distance) + shape.radius * 2));
    this.#box.minX += Math.min(0, motion.distance);
    this.#box.maxX += Math.max(0, motion.distance);
  }

  /** The least distance to the edge over the whole motion. Beyond `range` the answer may be Infinity instead. */
  gapTo(edge: Edge, range: number): number {
    const a = this.#intoStart(edge[0]);
    const b = this.#intoStart(edge[1]);
    const box = this.#box;
    const isFar =
      Math.min(a[0], b[0]) > box.maxX + range ||
      Math.max(a[0], b[0]) < box.minX - range ||
      Math.min(a[1], b[1]) > box.maxY + range ||
      Math.max(a[1], b[1]) < box.minY - range;
    if (isFar) return Infinity;
    if (this.shape.covers(a)) return 0;

    // Two shapes that start apart are always nearest at a corner of one. So follow each corner of the robot past the
    // edge, and each end of the edge, moving the opposite way, past the robot's sides.
    const local: Edge = [a, b];
    const isPoint = edge[0] === edge[1];
    let gap = Infinity;
    for (const side of this.shape.edges) {
      gap = Math.min(gap, this.#trackGap(a, -1, side));
      if (gap === 0) break;
      if (isPoint) continue;
      gap = Math.min(gap, edgeGap(side, local), this.#trackGap(b, -1, side), this.#trackGap(side[0], 1, local));
    }
    return gap;
  }

  #trackGap(point: Point, direction: 1 | -1, edge: Edge): number {
    const { distance: ahead, turn } = this.motion;
    if (Math.abs(turn) < LEAST_TURN) return edgeGap([point, [point[0] + direction * ahead, point[1]]], edge);
    const centre = ahead / turn;
    return arcGap(about(centre, point), direction * turn, [about(centre, edge[0]), about(centre, edge[1])]);
  }
}

/** The point as seen from a centre of turning that lies this far to the left. */
function about(centre: number, point: Point): Point {
  return [point[0], point[1] - centre];
}

const RESOLUTION = 0.002;
const MOST_HALVINGS = 40;

/** The share of the motion, from 0 to 1, that keeps `margin` from all the edges. It errs low, by up to 2 mm. */
export function freeShare(shape: Shape, motion: Motion, edges: readonly Edge[], margin: number): number {
  const met = (start: number, end: number, among: readonly Edge[]): Edge[] => {
    const sweep = new Sweep(shape, partOf(motion, start, end));
    return among.filter((edge) => isWithin(sweep.gapTo(edge, margin), margin));
  };
  let ahead = met(0, 1, edges);
  if (ahead.length === 0) return 1;
  let free = 0;
  const halvings = Math.min(MOST_HALVINGS, Math.ceil(Math.log2(travel(motion, shape.radius) / RESOLUTION)));
  for (let done = 0, step = 0.5; done < halvings; done += 1, step /= 2) {
    const inFirstHalf = met(free, free + step, ahead);
    if (inFirstHalf.length > 0) ahead = inFirstHalf;
    else free += step;
  }
  return free;
}
