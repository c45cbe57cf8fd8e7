import type { Point, Polygon, Pose } from '../schema/basics.ts';
import { boxOf, type Edge, edgesOf, fromFrame, grow, intoFrame, pointGap } from './plane.ts';
import type { Shape } from './shape.ts';
import { SURELY } from './sweep.ts';

/** With this many, the nearest of them overstates a depth by half a percent at most. */
const DIRECTIONS = 32;
const JUST_PAST = 1e-7;

interface Area {
  edges: readonly Edge[];
  contains(point: Point): boolean;
}

interface Span {
  start: number;
  end: number;
}

/** Widens the span by the shift along x that takes the point onto the edge, or the edge onto the point, if one does. */
function widen(span: Span, point: Point, edge: Edge, direction: 1 | -1): void {
  const a = edge[0];
  const share = (point[1] - a[1]) / (edge[1][1] - a[1]);
  if (!(share >= 0 && share <= 1)) return;
  const shift = direction * (a[0] + share * (edge[1][0] - a[0]) - point[0]);
  span.start = Math.min(span.start, shift);
  span.end = Math.max(span.end, shift);
}

/** From the first to the last shift along x at which the part meets the edge. Empty, from Infinity, if it never does. */
function blockedSpan(part: readonly Edge[], edge: Edge): Span {
  const span = { start: Infinity, end: -Infinity };
  for (const side of part) {
    widen(span, side[0], edge, 1);
    widen(span, edge[0], side, -1);
    widen(span, edge[1], side, -1);
  }
  return span;
}

/** The shifts along one way at which a shape meets an edge. Those from `far` on are of no interest. */
class Blockage {
  /** It meets one at every shift from 0 to this. */
  #shift = 0;
  readonly #later: Span[] = [];
  readonly #far: number;

  constructor(far: number) {
    this.#far = far;
  }

  /** The part is in the frame of the way. `flat` has four numbers for each edge, and is not turned by `angle` yet. */
  add(part: Polygon, flat: readonly number[], angle: number): void {
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    const sides = edgesOf(part);
    const { minX, minY, maxX, maxY } = grow(boxOf(part), SURELY);
    for (let at = 0; at < flat.length && this.#shift < this.#far; at += 4) {
      const x0 = flat[at] as number;
      const y0 = flat[at + 1] as number;
      const x1 = flat[at + 2] as number;
      const y1 = flat[at + 3] as number;
      const ay = cos * y0 - sin * x0;
      const by = cos * y1 - sin * x1;
      if ((ay > maxY && by > maxY) || (ay < minY && by < minY)) continue;
      const ax = cos * x0 + sin * y0;
      const bx = cos * x1 + sin * y1;
      if (Math.min(ax, bx) > maxX + this.#far || Math.max(ax, bx) < minX + this.#shift) continue;
      const span = blockedSpan(sides, [
        [ax, ay],
        [bx, by],
      ]);
      if (!this.#joins(span)) this.#later.push(span);
    }
  }

  /** The first shift that meets no edge, and is not wholly inside the area either; or one from `far` on. */
  firstFree(isInside: (shift: number) => boolean): number {
    if (this.#shift >= this.#far) return this.#shift;
    for (const span of this.#later.filter(({ end }) => end >= this.#shift).sort((a, b) => a.start - b.start)) {
      if (this.#joins(span)) continue;
      if (!isInside(this.#shift)) return this.#shift;
      this.#shift = span.end;
    }
    return isInside(this.#shift) ? Infinity : this.#shift;
  }

  #joins({ start, end }: Span): boolean {
    const joins = start <= this.#shift + JUST_PAST;
    if (joins) this.#shift = Math.max(this.#shift, end);
    return joins;
  }
}

/** The least shift, of all directions, that takes a shape out of an area; `range` if that is less. */
export function penetration(shape: Shape, pose: Pose, area: Area, range: number): number {
  const outline = shape.outline.map((part) => part.map((point) => fromFrame(pose, point)));
  const centre: Point = [pose[0], pose[1]];
  const flat: number[] = [];
  for (const edge of area.edges) {
    if (pointGap(centre, edge) > shape.radius + range + SURELY) continue;
    flat.push(edge[0][0] - pose[0], edge[0][1] - pose[1], edge[1][0] - pose[0], edge[1][1] - pose[1]);
  }
  let least = range;
  for (let index = 0; index < DIRECTIONS; index += 1) {
    const way: Pose = [pose[0], pose[1], (2 * Math.PI * index) / DIRECTIONS];
    const intoWay = intoFrame(way);
    const parts = outline.map((part) => part.map(intoWay));
    const blockage = new Blockage(least);
    for (const part of parts) blockage.add(part, flat, way[2]);
    const isInside = (shift: number): boolean =>
      parts.some((part) => {
        const corner = part[0] as Point;
        return area.contains(fromFrame(way, [corner[0] + shift + JUST_PAST, corner[1]]));
      });
    least = Math.min(least, blockage.firstFree(isInside));
  }
  return least;
}
