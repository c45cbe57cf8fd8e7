import earcut from 'earcut';
import { BoxShape, EdgeShape, PolygonShape, Settings, type Shape, type Vec2Value } from 'planck';
import type { Edge } from '../edges.ts';
import { lastOf, side, signedArea } from '../geometry.ts';
import type { Point, Polygon, Pose } from '../types.ts';

// With planck's own tolerances, bodies touch across 20 mm and a carton that slides at 9 mm/s falls asleep.
// A shape copies the slop when it is made, which is why every shape comes from this file.
Settings.linearSlop = 1e-4;
Settings.linearSleepTolerance = 1e-3;

/** planck swaps a polygon that is too thin for a box of two metres. */
const MIN_AREA = 1e-6;

export const vector = (point: Point | Pose): Vec2Value => ({ x: point[0], y: point[1] });

export const edgeShape = ({ a, b }: Edge): Shape => new EdgeShape(vector(a), vector(b));

/** Shrunk by the skin that planck puts around it. */
export function boxShape(length: number, width: number, centreX = 0): Shape {
  const half = (extent: number): number => Math.max(extent / 2 - Settings.polygonRadius, Settings.linearSlop);
  return new BoxShape(half(length), half(width), { x: centreX, y: 0 }, 0);
}

function isConvex(polygon: Polygon): boolean {
  const winding = signedArea(polygon);
  return polygon.every(
    (corner, index) =>
      side(polygon[index - 1] ?? lastOf(polygon), corner, polygon[(index + 1) % polygon.length] as Point) * winding >=
      0,
  );
}

function triangles(polygon: Polygon): Polygon[] {
  const corners = earcut(polygon.flat()).map((index) => polygon[index] as Point);
  return Array.from({ length: corners.length / 3 }, (_, index) => corners.slice(3 * index, 3 * index + 3));
}

export function polygonShapes(polygon: Polygon): Shape[] {
  const pieces = polygon.length <= Settings.maxPolygonVertices && isConvex(polygon) ? [polygon] : triangles(polygon);
  return pieces
    .filter((piece) => Math.abs(signedArea(piece)) > MIN_AREA)
    .map((piece) => new PolygonShape(piece.map(vector)));
}
