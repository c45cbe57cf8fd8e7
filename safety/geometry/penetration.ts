import type { Point, Pose } from '../schema/basics.ts';
import { type Edge, fromFrame } from './plane.ts';
import type { Shape } from './shape.ts';
import { SURELY } from './sweep.ts';

/** With this many, the nearest of them overstates a depth by half a percent at most. */
const DIRECTIONS = 32;
const JUST_PAST = 1e-7;

export interface Area {
  edges: readonly Edge[];
  contains(point: Point): boolean;
}

/** A stretch of shifts at which a part of the shape meets an edge. */
interface Span {
  start: number;
  end: number;
  edge: Edge;
}

/** The x at which the edge from a to b has the height y. Not a number if it has not. */
function crossing(y: number, ax: number, ay: number, bx: number, by: number): number {
  const share = (y - ay) / (by - ay);
  return share >= 0 && share <= 1 ? ax + share * (bx - ax) : Number.NaN;
}

/** One direction in which the shape may be shifted. Its frame has x along that direction. */
class Way {
  readonly #cos: number;
  readonly #sin: number;
  /** The corners of one part in that frame, as x, y, x, y, with the first again at the end. */
  readonly #corners: Float64Array;
  /** The edges that blocked it at the last pose. They mostly block it at the next, and spare a look at the others. */
  #blockers: Edge[] = [];
  /** The shape meets an edge at every shift from 0 to this. */
  #shift = 0;
  #later: Span[] = [];

  constructor(angle: number, corners: Float64Array) {
    this.#cos = Math.cos(angle);
    this.#sin = Math.sin(angle);
    this.#corners = corners;
  }

  /**
   * The first shift that meets no edge, and is not wholly inside the area either; or one from `far` on.
   * `parts` have the map's axes, and the centre as their origin.
   */
  firstFree(parts: readonly Point[][], centre: Pose, area: Area, far: number): number {
    const blockers = this.#blockers;
    this.#shift = 0;
    this.#blockers = [];
    for (const part of parts) this.#add(part, centre, blockers, far);
    this.#later = [];
    if (this.#shift >= far) return this.#shift;
    for (const part of parts) this.#add(part, centre, area.edges, far);
    if (this.#shift >= far) return this.#shift;
    const isInside = (): boolean => parts.some((part) => area.contains(this.#justPast(part[0] as Point, centre)));
    for (const span of this.#later.filter(({ end }) => end >= this.#shift).sort((a, b) => a.start - b.start)) {
      if (this.#joins(span.start, span.end, span.edge)) continue;
      if (!isInside()) return this.#shift;
      this.#shift = span.end;
    }
    return isInside() ? Infinity : this.#shift;
  }

  #justPast([x, y]: Point, centre: Pose): Point {
    const [cos, sin] = [this.#cos, this.#sin];
    const along = cos * x + sin * y + this.#shift + JUST_PAST;
    const across = cos * y - sin * x;
    return [centre[0] + cos * along - sin * across, centre[1] + sin * along + cos * across];
  }

  /** The innermost loop of a recovery, so it allocates next to nothing. */
  #add(part: readonly Point[], centre: Pose, edges: readonly Edge[], far: number): void {
    const cos = this.#cos;
    const sin = this.#sin;
    const corners = this.#corners;
    let minX = Infinity;
    let maxX = -Infinity;
    let minY = Infinity;
    let maxY = -Infinity;
    for (let index = 0; index <= part.length; index += 1) {
      const corner = part[index < part.length ? index : 0] as Point;
      const x = cos * corner[0] + sin * corner[1];
      const y = cos * corner[1] - sin * corner[0];
      corners[2 * index] = x;
      corners[2 * index + 1] = y;
      if (x < minX) minX = x;
      if (x > maxX) maxX = x;
      if (y < minY) minY = y;
      if (y > maxY) maxY = y;
    }
    for (let index = 0; index < edges.length && this.#shift < far; index += 1) {
      const edge = edges[index] as Edge;
      const x0 = edge[0][0] - centre[0];
      const y0 = edge[0][1] - centre[1];
      const x1 = edge[1][0] - centre[0];
      const y1 = edge[1][1] - centre[1];
      const ay = cos * y0 - sin * x0;
      const by = cos * y1 - sin * x1;
      if ((ay > maxY + SURELY && by > maxY + SURELY) || (ay < minY - SURELY && by < minY - SURELY)) continue;
      const ax = cos * x0 + sin * y0;
      const bx = cos * x1 + sin * y1;
      const ahead = maxX + SURELY + far;
      const behind = minX - SURELY + this.#shift;
      if ((ax > ahead && bx > ahead) || (ax < behind && bx < behind)) continue;

      // The span runs from the first to the last shift that takes a corner onto the edge, or a side onto an end of it.
      let start = Infinity;
      let end = -Infinity;
      for (let at = 0; at < 2 * part.length; at += 2) {
        const px = corners[at] as number;
        const py = corners[at + 1] as number;
        const qx = corners[at + 2] as number;
        const qy = corners[at + 3] as number;
        const byCorner = crossing(py, ax, ay, bx, by) - px;
        const byA = ax - crossing(ay, px, py, qx, qy);
        const byB = bx - crossing(by, px, py, qx, qy);
        if (byCorner < start) start = byCorner;
        if (byCorner > end) end = byCorner;
        if (byA < start) start = byA;
        if (byA > end) end = byA;
        if (byB < start) start = byB;
        if (byB > end) end = byB;
      }
      if (!this.#joins(start, end, edge)) this.#later.push({ start, end, edge });
    }
  }

  #joins(start: number, end: number, edge: Edge): boolean {
    const joins = start <= this.#shift + JUST_PAST;
    if (joins && end > this.#shift) {
      this.#shift = end;
      this.#blockers.push(edge);
    }
    return joins;
  }
}

/** Measures how deep a shape is in one area. What it remembers from pose to pose only saves work. */
export class Penetration {
  readonly #shape: Shape;
  readonly #ways: Way[];
  /** The last shortest way is tried first, since each later one is followed only as far as the shortest so far. */
  #shortest = 0;

  constructor(shape: Shape) {
    const corners = new Float64Array(2 * shape.edges.length + 2);
    this.#shape = shape;
    this.#ways = Array.from({ length: DIRECTIONS }, (_, index) => new Way((2 * Math.PI * index) / DIRECTIONS, corners));
  }

  /** The least shift, of all directions, that takes the shape out of the area; `range` if that is less. */
  at(pose: Pose, area: Area, range: number): number {
    const placed = (corner: Point): Point => {
      const point = fromFrame(pose, corner);
      return [point[0] - pose[0], point[1] - pose[1]];
    };
    const parts = this.#shape.outline.map((part) => part.map(placed));
    const first = this.#shortest;
    let least = range;
    for (let count = 0; count < DIRECTIONS; count += 1) {
      const index = (first + count) % DIRECTIONS;
      const shift = (this.#ways[index] as Way).firstFree(parts, pose, area, least);
      if (shift < least) [least, this.#shortest] = [shift, index];
    }
    return least;
  }
}
