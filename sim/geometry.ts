import type { Point, Polygon, Pose, Size } from './types.ts';

export interface Box {
  minX: number;
  minY: number;
  maxX: number;
  maxY: number;
}

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

/** Math.hypot is several times slower. */
export const norm = (x: number, y: number): number => Math.sqrt(x * x + y * y);

export const wrapAngle = (angle: number): number =>
  Math.abs(angle) <= Math.PI ? angle : angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));

/** Takes a polygon from the frame of `pose` to the frame that `pose` is in. */
export function placed(polygon: Polygon, pose: Pose): Point[] {
  const cos = Math.cos(pose[2]);
  const sin = Math.sin(pose[2]);
  return polygon.map((p) => [pose[0] + cos * p[0] - sin * p[1], pose[1] + sin * p[0] + cos * p[1]]);
}

export function compose(frame: Pose, local: Pose): Pose {
  const cos = Math.cos(frame[2]);
  const sin = Math.sin(frame[2]);
  return [frame[0] + cos * local[0] - sin * local[1], frame[1] + sin * local[0] + cos * local[1], frame[2] + local[2]];
}

/** A point as seen from `frame`. */
export function seenFrom(frame: Pose, point: Point | Pose): Point {
  const cos = Math.cos(frame[2]);
  const sin = Math.sin(frame[2]);
  const dx = point[0] - frame[0];
  const dy = point[1] - frame[1];
  return [cos * dx + sin * dy, cos * dy - sin * dx];
}

export function relative(frame: Pose, pose: Pose): Pose {
  const local = seenFrom(frame, pose);
  return [local[0], local[1], pose[2] - frame[2]];
}

export const samePose = (a: Pose, b: Pose): boolean => a[0] === b[0] && a[1] === b[1] && a[2] === b[2];

/** Counter-clockwise. */
export const rectangle = (minX: number, minY: number, maxX: number, maxY: number): Point[] => [
  [minX, minY],
  [maxX, minY],
  [maxX, maxY],
  [minX, maxY],
];

export const rectangleAt = (pose: Pose, size: Size): Point[] =>
  placed(rectangle(-size[0] / 2, -size[1] / 2, size[0] / 2, size[1] / 2), pose);

export function boxOf(polygon: Polygon, margin = 0): Box {
  const box = { minX: Infinity, minY: Infinity, maxX: -Infinity, maxY: -Infinity };
  for (const point of polygon) {
    box.minX = Math.min(box.minX, point[0] - margin);
    box.minY = Math.min(box.minY, point[1] - margin);
    box.maxX = Math.max(box.maxX, point[0] + margin);
    box.maxY = Math.max(box.maxY, point[1] + margin);
  }
  return box;
}

export const lastOf = (polygon: Polygon): Point => polygon[polygon.length - 1] as Point;

/** Positive when `p` lies left of the line from `a` to `b`. */
export const side = (a: Point, b: Point, p: Point): number =>
  (b[0] - a[0]) * (p[1] - a[1]) - (b[1] - a[1]) * (p[0] - a[0]);

/** Positive for a counter-clockwise polygon. */
export function signedArea(polygon: Polygon): number {
  const pivot = lastOf(polygon);
  let sum = 0;
  let a = pivot;
  for (const b of polygon) {
    sum += side(pivot, a, b);
    a = b;
  }
  return sum / 2;
}

export function contains(polygon: Polygon, point: Point | Pose): boolean {
  const x = point[0];
  const y = point[1];
  let inside = false;
  let a = lastOf(polygon);
  for (const b of polygon) {
    if (a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) inside = !inside;
    a = b;
  }
  return inside;
}

export function pointToSegment(point: Point | Pose, a: Point, b: Point): number {
  const dx = b[0] - a[0];
  const dy = b[1] - a[1];
  const px = point[0] - a[0];
  const py = point[1] - a[1];
  const along = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
  return norm(px - along * dx, py - along * dy);
}

export function pointToBorder(point: Point | Pose, polygon: Polygon): number {
  let least = Infinity;
  let a = lastOf(polygon);
  for (const b of polygon) {
    least = Math.min(least, pointToSegment(point, a, b));
    a = b;
  }
  return least;
}

export const pointToPolygon = (point: Point, polygon: Polygon): number =>
  contains(polygon, point) ? 0 : pointToBorder(point, polygon);

export const segmentsCross = (a: Point, b: Point, c: Point, d: Point): boolean =>
  side(a, b, c) > 0 !== side(a, b, d) > 0 && side(c, d, a) > 0 !== side(c, d, b) > 0;

export function segmentMeets(a: Point, b: Point, polygon: Polygon): boolean {
  let c = lastOf(polygon);
  for (const d of polygon) {
    if (segmentsCross(a, b, c, d)) return true;
    c = d;
  }
  return contains(polygon, a);
}

export function segmentToPolygon(a: Point, b: Point, polygon: Polygon): number {
  if (segmentMeets(a, b, polygon)) return 0;
  let least = Math.min(pointToBorder(a, polygon), pointToBorder(b, polygon));
  for (const corner of polygon) least = Math.min(least, pointToSegment(corner, a, b));
  return least;
}

export function overlap(first: Polygon, second: Polygon): boolean {
  let a = lastOf(first);
  for (const b of first) {
    if (segmentMeets(a, b, second)) return true;
    a = b;
  }
  return contains(first, lastOf(second));
}

export function polygonToPolygon(first: Polygon, second: Polygon): number {
  if (overlap(first, second)) return 0;
  let least = Infinity;
  for (const corner of first) least = Math.min(least, pointToBorder(corner, second));
  for (const corner of second) least = Math.min(least, pointToBorder(corner, first));
  return least;
}
