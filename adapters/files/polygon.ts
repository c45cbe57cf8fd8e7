import type { Point, Polygon } from '../../safety/schema/basics.ts';

/** In m². Far below anything real, and far above rounding. */
const LEAST_AREA = 1e-9;

interface Edge {
  index: number;
  from: Point;
  to: Point;
  left: number;
  right: number;
  bottom: number;
  top: number;
}

const same = (a: Point, b: Point | undefined): boolean => a[0] === b?.[0] && a[1] === b[1];
const cross = (a: Point, b: Point, c: Point): number => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);

/** Drops repeated neighbours and a repeated closing point, as drawing tools write them. */
export function withoutRepeats(polygon: Polygon): Point[] {
  return polygon
    .filter((point, index) => !same(point, polygon[index - 1]))
    .filter((point, index, points) => index === 0 || index < points.length - 1 || !same(point, points[0]));
}

function edgesOf(polygon: Polygon): Edge[] {
  return polygon.map((from, index) => {
    const to = polygon[(index + 1) % polygon.length] ?? from;
    const [left, right] = from[0] < to[0] ? [from[0], to[0]] : [to[0], from[0]];
    const [bottom, top] = from[1] < to[1] ? [from[1], to[1]] : [to[1], from[1]];
    return { index, from, to, left, right, bottom, top };
  });
}

function straddles(line: Edge, edge: Edge): boolean {
  return cross(line.from, line.to, edge.from) * cross(line.from, line.to, edge.to) <= 0;
}

/** Sweeps from left to right, so that only edges whose boxes overlap are compared. */
function findCrossing(edges: Edge[]): [Edge, Edge] | undefined {
  const sorted = edges.toSorted((a, b) => a.left - b.left);
  for (const [rank, a] of sorted.entries()) {
    for (let next = rank + 1, b = sorted[next]; b && b.left <= a.right; b = sorted[++next]) {
      if (b.bottom > a.top || b.top < a.bottom) continue;
      const apart = Math.abs(a.index - b.index);
      if (apart === 1 || apart === edges.length - 1) continue;
      if (straddles(a, b) && straddles(b, a)) return a.index < b.index ? [a, b] : [b, a];
    }
  }
  return undefined;
}

/** Why a polygon without repeats has no clear inside, if it has none. */
export function polygonFault(polygon: Polygon): string | undefined {
  const edges = edgesOf(polygon);
  const [first = [0, 0] as Point] = polygon;
  const areas = edges.map(({ from, to }) => cross(first, from, to) / 2);
  if (areas.every((area) => Math.abs(area) < LEAST_AREA)) return 'has no area: its points lie on one line.';
  const crossing = findCrossing(edges);
  if (!crossing) return undefined;
  const [a, b] = crossing.map(({ from, to }) => `[${from.join(', ')}] to [${to.join(', ')}]`);
  return `crosses itself: the edge from ${a} meets the edge from ${b}.`;
}

/** A point on an edge counts as inside. */
export function containsOrigin(polygon: Polygon): boolean {
  let inside = false;
  for (const { from, to, left, right, bottom, top } of edgesOf(polygon)) {
    const side = cross(from, to, [0, 0]);
    if (side === 0 && left <= 0 && right >= 0 && bottom <= 0 && top >= 0) return true;
    if (from[1] > 0 !== to[1] > 0 && side > 0 === to[1] > 0) inside = !inside;
  }
  return inside;
}
