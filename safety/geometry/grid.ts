import type { Point } from '../schema/basics.ts';
import type { Grid } from '../schema/site.ts';
import { type Edge, fromFrame, intoFrame } from './plane.ts';

/** Cells of one class above 0 form a region; class 0 is free. */
export type Classify = (cell: number) => number;

export interface GridRegion {
  edges: Edge[];
  contains(point: Point): boolean;
}

/** The regions of a grid by class. Their boundaries follow whole squares, merged into the longest straight runs. */
export function gridRegions(grid: Grid, classify: Classify, outside: number): Map<number, GridRegion> {
  const { width, height, resolution, origin, cells } = grid;
  const classes = Uint8Array.from(cells, classify);
  const classAt = (column: number, row: number): number =>
    column >= 0 && column < width && row >= 0 && row < height ? (classes[row * width + column] as number) : outside;
  const intoGrid = intoFrame(origin);
  const classOf = (point: Point): number => {
    const local = intoGrid(point);
    return classAt(Math.floor(local[0] / resolution), Math.floor(local[1] / resolution));
  };
  const corner = (column: number, row: number): Point => fromFrame(origin, [column * resolution, row * resolution]);

  const regions = new Map<number, GridRegion>();
  const add = (kind: number, edge: Edge): void => {
    const region = regions.get(kind) ?? { edges: [], contains: (point: Point) => classOf(point) === kind };
    region.edges.push(edge);
    regions.set(kind, region);
  };

  /** Walks each grid line of one direction, once for the cells on either side of it. */
  const trace = (lines: number, steps: number, at: typeof classAt, point: typeof corner): void => {
    for (let line = 0; line <= lines; line += 1) {
      for (const own of [line - 1, line]) {
        let run = 0;
        let start = 0;
        for (let step = 0; step <= steps; step += 1) {
          const kind = at(step, line - 1) === at(step, line) ? 0 : at(step, own);
          if (kind === run) continue;
          if (run !== 0) add(run, [point(start, line), point(step, line)]);
          run = kind;
          start = step;
        }
      }
    }
  };
  trace(height, width, classAt, corner);
  trace(
    width,
    height,
    (row, column) => classAt(column, row),
    (row, column) => corner(column, row),
  );
  return regions;
}
