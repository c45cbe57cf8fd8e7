import type { Point } from '../schema/basics.ts';
import type { Grid } from '../schema/site.ts';
import { type Edge, fromFrame, intoFrame } from './plane.ts';

/** Cells of one class above 0 form a region; class 0 is free. */
export type Classify = (cell: number) => number;

export interface GridRegion {
  edges: Edge[];
  contains(point: Point): boolean;
}

/** A straight piece of one class's boundary that is still being followed. */
interface Run {
  kind: number;
  start: number;
}

/** The regions of a grid by class. Their boundaries follow whole squares, merged into the longest straight runs. */
export function gridRegions(grid: Grid, classify: Classify, outside: number): Map<number, GridRegion> {
  const { width, height, resolution, origin, cells } = grid;
  const classes = cells.map(classify);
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

  /** Walks each grid line of one direction. Where the cells on its two sides differ, it bounds the class of each. */
  const trace = (lines: number, steps: number, at: typeof classAt, point: typeof corner): void => {
    for (let line = 0; line <= lines; line += 1) {
      const low: Run = { kind: 0, start: 0 };
      const high: Run = { kind: 0, start: 0 };
      const extend = (run: Run, kind: number, step: number): void => {
        if (kind === run.kind) return;
        if (run.kind !== 0) add(run.kind, [point(run.start, line), point(step, line)]);
        Object.assign(run, { kind, start: step });
      };
      for (let step = 0; step <= steps; step += 1) {
        const before = at(step, line - 1);
        const after = at(step, line);
        extend(low, before === after ? 0 : before, step);
        extend(high, before === after ? 0 : after, step);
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
