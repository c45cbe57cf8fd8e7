import type { Point, Polygon, Pose, Size } from '../schema/basics.ts';

/** A straight piece of a boundary. A point is an edge of no length. */
export type Edge = readonly [Point, Point];

/** The parts of a rigid shape, each a simple polygon. They may overlap. */
export type Outline = readonly Polygon[];

export interface Box {
  minX: number;
  minY: number;
  maxX: number;
  maxY: number;
}

export const ORIGIN: Pose = [0, 0, 0];

/** Math.hypot is several times slower. */
export function length(x: number, y: number): number {
  return Math.sqrt(x * x + y * y);
}

export function distance(a: Point | Pose, b: Point | Pose): number {
  return length(a[0] - b[0], a[1] - b[1]);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(high, Math.max(low, value));
}

/** The same direction within (-π, π]. */
export function wrapAngle(angle: number): number {
  return angle - 2 * Math.PI * Math.ceil((angle - Math.PI) / (2 * Math.PI));
}

/** A point given in `frame`, as seen from outside it. */
export function fromFrame(frame: Pose, point: Point | Pose): Point {
  const cos = Math.cos(frame[2]);
  const sin = Math.sin(frame[2]);
  return [frame[0] + cos * point[0] - sin * point[1], frame[1] + sin * point[0] + cos * point[1]];
}

/** The inverse of `fromFrame`, as a function, since it is mostly applied to many points. */
export function intoFrame(frame: Pose): (point: Point | Pose) => Point {
  const cos = Math.cos(frame[2]);
  const sin = Math.sin(frame[2]);
  return (point) => {
    const x = point[0] - frame[0];
    const y = point[1] - frame[1];
    return [cos * x + sin * y, cos * y - sin * x];
  };
}

export function poseFromFrame(frame: Pose, pose: Pose): Pose {
  const point = fromFrame(frame, pose);
  return [point[0], point[1], wrapAngle(frame[2] + pose[2])];
}

export function poseIntoFrame(frame: Pose, pose: Pose): Pose {
  return [...intoFrame(frame)(pose), wrapAngle(pose[2] - frame[2])];
}

export function rectangle(pose: Pose, size: Size): Point[] {
  const x = size[0] / 2;
  const y = size[1] / 2;
  return [fromFrame(pose, [x, y]), fromFrame(pose, [-x, y]), fromFrame(pose, [-x, -y]), fromFrame(pose, [x, -y])];
}

export function edgesOf(polygon: Polygon): Edge[] {
  return polygon.map((point, index) => [point, polygon[(index + 1) % polygon.length] as Point]);
}

export function boxOf(points: Polygon): Box {
  const box = { minX: Infinity, minY: Infinity, maxX: -Infinity, maxY: -Infinity };
  for (const point of points) {
    box.minX = Math.min(box.minX, point[0]);
    box.minY = Math.min(box.minY, point[1]);
    box.maxX = Math.max(box.maxX, point[0]);
    box.maxY = Math.max(box.maxY, point[1]);
  }
  return box;
}

export function grow(box: Box, by: number): Box {
  return { minX: box.minX - by, minY: box.minY - by, maxX: box.maxX + by, maxY: box.maxY + by };
}

/** A side that is not a number overlaps everything. */
export function overlaps(a: Box, b: Box): boolean {
  return !(a.minX > b.maxX || a.maxX < b.minX || a.minY > b.maxY || a.maxY < b.minY);
}

/** Whether a closed boundary, of either winding, encloses the point. */
export function encloses(boundary: readonly Edge[], point: Point): boolean {
  let inside = false;
  for (const edge of boundary) {
    const a = edge[0];
    const b = edge[1];
    const spansHeight = a[1] > point[1] !== b[1] > point[1];
    if (spansHeight && point[0] < a[0] + ((point[1] - a[1]) / (b[1] - a[1])) * (b[0] - a[0])) inside = !inside;
  }
  return inside;
}

/** The share of the vector (x, y) that comes nearest to (toX, toY). */
function nearestShare(x: number, y: number, toX: number, toY: number): number {
  const along = toX * x + toY * y;
  return along > 0 ? Math.min(1, along / (x * x + y * y)) : 0;
}

export function nearestOnEdge(point: Point, [a, b]: Edge): Point {
  const [x, y] = [b[0] - a[0], b[1] - a[1]];
  const share = nearestShare(x, y, point[0] - a[0], point[1] - a[1]);
  return [a[0] + share * x, a[1] + share * y];
}

/** From (x, y) to the edge from a to b. The innermost loop of every check, so it allocates nothing. */
export function segmentGap(x: number, y: number, ax: number, ay: number, bx: number, by: number): number {
  const share = nearestShare(bx - ax, by - ay, x - ax, y - ay);
  return length(x - ax - share * (bx - ax), y - ay - share * (by - ay));
}

export function pointGap(point: Point, edge: Edge): number {
  return segmentGap(point[0], point[1], edge[0][0], edge[0][1], edge[1][0], edge[1][1]);
}

/** The distance to the nearest of the edges, from either side. */
export function boundaryGap(point: Point, boundary: readonly Edge[]): number {
  let gap = Infinity;
  for (const edge of boundary) gap = Math.min(gap, pointGap(point, edge));
  return gap;
}

/** From the edge between p and q to that between a and b. Like `segmentGap`, it takes bare numbers. */
export function segmentsGap(
  px: number,
  py: number,
  qx: number,
  qy: number,
  ax: number,
  ay: number,
  bx: number,
  by: number,
): number {
  const aOfPq = (qx - px) * (ay - py) - (qy - py) * (ax - px);
  const bOfPq = (qx - px) * (by - py) - (qy - py) * (bx - px);
  const pOfAb = (bx - ax) * (py - ay) - (by - ay) * (px - ax);
  const qOfAb = (bx - ax) * (qy - ay) - (by - ay) * (qx - ax);
  if (aOfPq * bOfPq < 0 && pOfAb * qOfAb < 0) return 0;
  return Math.min(
    segmentGap(px, py, ax, ay, bx, by),
    segmentGap(qx, qy, ax, ay, bx, by),
    segmentGap(ax, ay, px, py, qx, qy),
    segmentGap(bx, by, px, py, qx, qy),
  );
}

export function edgeGap(p: Edge, q: Edge): number {
  return segmentsGap(p[0][0], p[0][1], p[1][0], p[1][1], q[0][0], q[0][1], q[1][0], q[1][1]);
}
