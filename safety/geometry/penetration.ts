import type { Point, Polygon, Pose } from '../schema/basics.ts';
import { type Edge, edgesOf, fromFrame, intoFrame } from './plane.ts';
import type { Shape } from './shape.ts';

/** With this many, the nearest of them overstates a depth by half a percent at most. */
const DIRECTIONS = 32;
const JUST_PAST = 1e-7;

type Span = [number, number];

/** How far along x the point is from the edge, if it would meet it. */
function shiftOnto([x, y]: Point, [a, b]: Edge): number[] {
  const share = (y - a[1]) / (b[1] - a[1]);
  return share >= 0 && share <= 1 ? [a[0] + share * (b[0] - a[0]) - x] : [];
}

/** From the first to the last shift along x at which the part meets the edge. Empty, from Infinity, if it never does. */
function blockedSpan(part: Polygon, edge: Edge): Span {
  const shifts = edgesOf(part).flatMap((side) => [
    ...shiftOnto(side[0], edge),
    ...edge.flatMap((end) => shiftOnto(end, side)).map((shift) => -shift),
  ]);
  return [Math.min(...shifts), Math.max(...shifts)];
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
    const parts = outline.map((part) => part.map(intoWay));
    const isInside = (shift: number): boolean =>
      parts.some((part) => {
        const [x, y] = part[0] as Point;
        return area.contains(fromFrame(way, [x + shift + JUST_PAST, y]));
      });
    const spans: Span[] = [];
    for (const edge of area.edges) {
      const local: Edge = [intoWay(edge[0]), intoWay(edge[1])];
      if (isBeside(local, shape.radius, least)) continue;
      spans.push(...parts.map((part) => blockedSpan(part, local)));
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
