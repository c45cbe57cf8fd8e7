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
    const points = outline.flat();
    this.outline = outline;
    this.#parts = outline.map(edgesOf);
    this.edges = this.#parts.flat();
    this.box = boxOf(points);
    this.radius = Math.max(...points.map((point) => length(point[0], point[1])));
  }

  covers(point: Point): boolean {
    return this.#parts.some((part) => encloses(part, point));
  }

  gapTo(point: Point): number {
    return this.covers(point) ? 0 : boundaryGap(point, this.edges);
  }
}
