import { boundaryGap, boxOf, distance, type Edge, edgesOf, encloses } from '../../safety/geometry/plane.ts';
import type { Point, Polygon } from '../../safety/schema/basics.ts';

/** As a length or an area: far below anything real, and far above rounding. */
const NEGLIGIBLE = 1e-9;
const CENTRE: Point = [0, 0];

/** Drops repeated neighbours and a repeated closing point, as drawing tools write them. */
export function withoutRepeats(polygon: Polygon): Point[] {
  const repeats = (a: Point | undefined, b: Point | undefined): boolean => !!a && !!b && distance(a, b) < NEGLIGIBLE;
  const points = polygon.filter((point, index) => !repeats(point, polygon[index - 1]));
  return points.length > 1 && repeats(points[0], points.at(-1)) ? points.slice(0, -1) : points;
}

/** Positive when the point lies to the left of the edge. */
function triangleArea(edge: Edge, point: Point): number {
  const a = edge[0];
  return ((edge[1][0] - a[0]) * (point[1] - a[1]) - (edge[1][1] - a[1]) * (point[0] - a[0])) / 2;
}

function straddles(line: Edge, edge: Edge): boolean {
  return triangleArea(line, edge[0]) * triangleArea(line, edge[1]) <= 0;
}

/** Sweeps from left to right, so that only edges whose boxes overlap are compared. */
function findCrossing(edges: Edge[]): [Edge, Edge] | undefined {
  const sorted = edges
    .map((edge, index) => ({ edge, index, box: boxOf(edge) }))
    .sort((a, b) => a.box.minX - b.box.minX);
  for (const [rank, a] of sorted.entries()) {
    for (let next = rank + 1, b = sorted[next]; b && b.box.minX <= a.box.maxX; b = sorted[++next]) {
      if (b.box.minY > a.box.maxY || b.box.maxY < a.box.minY) continue;
      const apart = Math.abs(a.index - b.index);
      if (apart === 1 || apart === edges.length - 1) continue;
      if (!straddles(a.edge, b.edge) || !straddles(b.edge, a.edge)) continue;
      return a.index < b.index ? [a.edge, b.edge] : [b.edge, a.edge];
    }
  }
  return undefined;
}

/** Why a polygon without repeats has no clear inside, if it has none. */
export function polygonFault(polygon: Polygon): string | undefined {
  const edges = edgesOf(polygon);
  const [first = CENTRE] = polygon;
  if (edges.every((edge) => Math.abs(triangleArea(edge, first)) < NEGLIGIBLE)) {
    return 'has no area: its points lie on one line.';
  }
  const crossing = findCrossing(edges);
  if (!crossing) return undefined;
  const [a, b] = crossing.map(([from, to]) => `[${from.join(', ')}] to [${to.join(', ')}]`);
  return `crosses itself: the edge from ${a} meets the edge from ${b}.`;
}

/** A point on an edge counts as inside. */
export function containsOrigin(polygon: Polygon): boolean {
  const edges = edgesOf(polygon);
  return encloses(edges, CENTRE) || boundaryGap(CENTRE, edges) < NEGLIGIBLE;
}
