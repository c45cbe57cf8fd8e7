import type { Point, Pose } from '../schema/basics.ts';
import { type Box, boxOf, type Edge, edgesOf, fromFrame, grow, intoFrame, pointGap } from './plane.ts';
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

/** The edges that a box may meet as it goes `far` along a way, in the frame of that way. `flat` has four numbers each. */
function edgesOnWay(flat: readonly number[], angle: number, box: Box, far: number): Edge[] {
  const cos = Math.cos(angle);
  const sin = Math.sin(angle);
  const met: Edge[] = [];
  for (let at = 0; at < flat.length; at += 4) {
    const x0 = flat[at] as number;
    const y0 = flat[at + 1] as number;
    const x1 = flat[at + 2] as number;
    const y1 = flat[at + 3] as number;
    const ay = cos * y0 - sin * x0;
    const by = cos * y1 - sin * x1;
    if ((ay > box.maxY && by > box.maxY) || (ay < box.minY && by < box.minY)) continue;
    const ax = cos * x0 + sin * y0;
    const bx = cos * x1 + sin * y1;
    if ((ax > box.maxX + far && bx > box.maxX + far) || (ax < box.minX && bx < box.minX)) continue;
    met.push([
      [ax, ay],
      [bx, by],
    ]);
  }
  return met;
}

/** The first shift from 0 on that is in no span, and not wholly inside the area either. From `far` on, any will do. */
function firstFree(spans: Span[], far: number, isInside: (shift: number) => boolean): number {
  let shift = 0;
  while (shift < far) {
    // Spans overlap heavily, so a few passes get through them sooner than a sort would.
    let blockedTo = shift;
    let nextEnd = Infinity;
    let nextStart = Infinity;
    for (const { start, end } of spans) {
      if (start <= blockedTo + JUST_PAST) blockedTo = Math.max(blockedTo, end);
      else if (start < nextStart) [nextStart, nextEnd] = [start, end];
    }
    if (blockedTo === shift && !isInside(shift)) return shift;
    shift = blockedTo === shift ? nextEnd : blockedTo;
  }
  return shift;
}

/** The least shift, of all directions, that takes a shape out of an area; `range` if that is less. */
export function penetration(shape: Shape, pose: Pose, area: Area, range: number): number {
  const outline = shape.outline.map((part) => part.map((point) => fromFrame(pose, point)));
  const flat: number[] = [];
  for (const edge of area.edges) {
    if (pointGap([pose[0], pose[1]], edge) > shape.radius + range + SURELY) continue;
    flat.push(edge[0][0] - pose[0], edge[0][1] - pose[1], edge[1][0] - pose[0], edge[1][1] - pose[1]);
  }
  let least = range;
  for (let index = 0; index < DIRECTIONS; index += 1) {
    const way: Pose = [pose[0], pose[1], (2 * Math.PI * index) / DIRECTIONS];
    const intoWay = intoFrame(way);
    const parts = outline.map((part) => part.map(intoWay));
    const spans: Span[] = [];
    for (const part of parts) {
      const sides = edgesOf(part);
      for (const edge of edgesOnWay(flat, way[2], grow(boxOf(part), SURELY), least)) {
        const span = blockedSpan(sides, edge);
        if (span.end >= 0) spans.push(span);
      }
    }
    const isInside = (shift: number): boolean =>
      parts.some((part) => {
        const corner = part[0] as Point;
        return area.contains(fromFrame(way, [corner[0] + shift + JUST_PAST, corner[1]]));
      });
    least = Math.min(least, firstFree(spans, least, isInside));
  }
  return least;
}
