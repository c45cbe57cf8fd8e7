import type { Point } from '../schema/basics.ts';
import { type Box, boundaryGap, boxOf, type Edge, edgesOf, encloses, length, type Outline } from './plane.ts';

/** An outline in the robot's frame, with what every sweep of it needs worked out once. */
export class Shape {
  readonly outline: Outline;
  readonly edges: readonly Edge[];
  readonly box: Box;
  /** The farthest that any part is from the point that the robot turns about. */
  readonly radius: number;
  readonly #parts: readonly Edge[][];

  constructor(outline: Outline) {
    // Plain loops, as the monitor makes several shapes in each tick.
    const points: Point[] = [];
    const edges: Edge[] = [];
    let radius = 0;
    this.#parts = outline.map(edgesOf);
    for (const part of this.#parts) {
      for (const edge of part) {
        edges.push(edge);
        points.push(edge[0]);
        radius = Math.max(radius, length(edge[0][0], edge[0][1]));
      }
    }
    this.outline = outline;
    this.edges = edges;
    this.box = boxOf(points);
    this.radius = radius;
  }

  covers(point: Point): boolean {
    return this.#parts.some((part) => encloses(part, point));
  }

  gapTo(point: Point): number {
    return this.covers(point) ? 0 : boundaryGap(point, this.edges);
  }
}
