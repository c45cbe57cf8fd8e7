import { lastOf, placed, signedArea } from './geometry.ts';
import type { Area, Grid, Point } from './types.ts';

/** A piece of a border. The solid lies to the left of the way from `a` to `b`. */
export interface Edge {
  a: Point;
  b: Point;
  subject: string;
}

export function edgesOf({ id, polygon }: Area): Edge[] {
  const corners = signedArea(polygon) > 0 ? polygon : polygon.toReversed();
  return corners.map((b, index) => ({ a: corners[index - 1] ?? lastOf(corners), b, subject: id }));
}

export const turnedInsideOut = ({ a, b, subject }: Edge): Edge => ({ a: b, b: a, subject });

/** Calls `found` for each stretch of a line on which `sideAt` keeps one value other than 0. */
function eachRun(
  length: number,
  sideAt: (index: number) => number,
  found: (from: number, to: number, side: number) => void,
): void {
  let start = 0;
  let current = 0;
  for (let index = 0; index <= length; index++) {
    const side = index < length ? sideAt(index) : 0;
    if (side === current) continue;
    if (current !== 0) found(start, index, current);
    start = index;
    current = side;
  }
}

/** The borders between filled and other cells, with straight stretches merged. Cells outside count as `outside`. */
export function traceGrid(grid: Grid, subject: string, isFilled: (cell: number) => boolean, outside: number): Edge[] {
  const { width, height, resolution, cells } = grid;
  const stride = width + 2;
  const filled = new Int8Array(stride * (height + 2)).fill(Number(isFilled(outside)));
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      filled[(row + 1) * stride + column + 1] = isFilled(cells[row * width + column] as number) ? 1 : 0;
    }
  }
  const at = (column: number, row: number): number => filled[(row + 1) * stride + column + 1] as number;

  const edges: Edge[] = [];
  const add = (from: Point, to: Point, side: number): void => {
    const ends = [from, to].map(([column, row]): Point => [column * resolution, row * resolution]);
    const [a, b] = placed(side > 0 ? ends : ends.reverse(), grid.origin) as [Point, Point];
    edges.push({ a, b, subject });
  };
  for (let row = 0; row <= height; row++) {
    eachRun(
      width,
      (column) => at(column, row) - at(column, row - 1),
      (from, to, side) => add([from, row], [to, row], side),
    );
  }
  for (let column = 0; column <= width; column++) {
    eachRun(
      height,
      (row) => at(column - 1, row) - at(column, row),
      (from, to, side) => add([column, from], [column, to], side),
    );
  }
  return edges;
}
