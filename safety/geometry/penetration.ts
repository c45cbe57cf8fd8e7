import type { Point, Pose } from '../schema/basics.ts';
import { type Edge, edgesOf, fromFrame, intoFrame } from './plane.ts';
import type { Shape } from './shape.ts';

/** With this many, the nearest of them overstates a depth by half a percent at most. */
const DIRECTIONS = 32;
const JUST_PAST = 1e-7;

type Span = [number, number];

/** Widens the span by the shift along x that takes the point onto the edge, or the edge onto the point, if one does. */
function widen(span: Span, point: Point, edge: Edge, direction: 1 | -1): void {
  const a = edge[0];
  const share = (point[1] - a[1]) / (edge[1][1] - a[1]);
  if (!(share >= 0 && share <= 1)) return;
  const shift = direction * (a[0] + share * (edge[1][0] - a[0]) - point[0]);
  span[0] = Math.min(span[0], shift);
  span[1] = Math.max(span[1], shift);
}

/** From the first to the last shift along x at which the part meets the edge. Empty, from Infinity, if it never does. */
function blockedSpan(part: readonly Edge[], edge: Edge): Span {
  const span: Span = [Infinity, -Infinity];
  for (const side of part) {
    widen(span, side[0], edge, 1);
    widen(span, edge[0], side, -1);
    widen(span, edge[1], side, -1);
  }
  return span;
}

/** The least shift, of all directions, that takes a shape out of an area; `range` if that is less. */
export function penetration(
  shape: Shape,
  pose: Pose,
  area: { edges: readonly Edge[]; contains(point: Point): boolean },
  range: number,
): number {
  const outline = shape.outline.map((part) => part.map((point) => fromFrame(pose, point)));
  let least = range;
  for (let index = 0; index < DIRECTIONS; index += 1) {
    const way: Pose = [pose[0], pose[1], (2 * Math.PI * index) / DIRECTIONS];
    const intoWay = intoFrame(way);
    const parts = outline.map((part) => edgesOf(part.map(intoWay)));
    const isInside = (shift: number): boolean =>
      parts.some((part) => {
        const [[x, y]] = part[0] as Edge;
        return area.contains(fromFrame(way, [x + shift + JUST_PAST, y]));
      });
    const spans: Span[] = [];
    for (const edge of area.edges) {
      const local: Edge = [intoWay(edge[0]), intoWay(edge[1])];
      if (isBeside(local, shape.radius, least)) continue;
      for (const part of parts) spans.push(blockedSpan(part, local));
    }
    least = Math.min(least, firstFree(spans, isInside));
  }
  return least;
}

/** Whether a disc about the origin passes the edge by on its way along x. This only saves work. */
function isBeside([a, b]: Edge, radius: number, far: number): boolean {
  return Math.min(a[1], b[1]) > radius || Math.max(a[1], b[1]) < -radius || Math.min(a[0], b[0]) > far + radius;
}

/** The first shift from 0 on that is in no span, and not wholly inside the area either. */
function firstFree(spans: Span[], isInside: (shift: number) => boolean): number {
  let shift = 0;
  for (const [start, end] of spans.filter(([, end]) => end >= 0).sort((p, q) => p[0] - q[0])) {
    if (start > shift + JUST_PAST && !isInside(shift)) return shift;
    shift = Math.max(shift, end);
  }
  return isInside(shift) ? Infinity : shift;
}
