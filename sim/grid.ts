import { seenFrom } from './geometry.ts';
import type { Grid, Point, Pose } from './types.ts';

/** A place in cell units: column and row, with their fractions. */
export function inCells(grid: Grid, point: Point | Pose): Point {
  const local = seenFrom(grid.origin, point);
  return [local[0] / grid.resolution, local[1] / grid.resolution];
}

/** Undefined outside the grid. */
export function cellAt(grid: Grid, point: Point | Pose): number | undefined {
  const [x, y] = inCells(grid, point);
  if (x < 0 || y < 0 || x >= grid.width || y >= grid.height) return undefined;
  return grid.cells[Math.floor(y) * grid.width + Math.floor(x)];
}
