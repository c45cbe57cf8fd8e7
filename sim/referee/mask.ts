import { cached } from '../cached.ts';
import { boxOf, overlap, rectangle } from '../geometry.ts';
import { inCells } from '../grid.ts';
import type { Grid, Polygon } from '../types.ts';

const BLOCK = 8;

/** The least and greatest cell above 0 in each square of BLOCK cells. Both are 0 where there is none. */
const blocksOf = cached(({ width, height, cells }: Grid) => {
  const columns = Math.ceil(width / BLOCK);
  const least = new Int8Array(columns * Math.ceil(height / BLOCK));
  const greatest = new Int8Array(least.length);
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const cell = cells[row * width + column] as number;
      if (cell <= 0) continue;
      const block = Math.floor(row / BLOCK) * columns + Math.floor(column / BLOCK);
      least[block] = Math.min(least[block] || cell, cell);
      greatest[block] = Math.max(greatest[block] as number, cell);
    }
  }
  return { columns, least, greatest };
});

/**
 * The lowest `valueOfCell` among the cells above 0 that the outline touches, if that is under `ceiling`, else `ceiling`.
 * `valueOfCell` must not both rise and fall.
 */
export function lowestTouched(
  grid: Grid,
  outline: readonly Polygon[],
  valueOfCell: (cell: number) => number,
  ceiling: number,
): number {
  const { columns, least, greatest } = blocksOf(grid);
  let lowest = ceiling;
  const searchBlock = (polygon: Polygon, left: number, bottom: number): void => {
    if (!overlap(rectangle(left, bottom, left + BLOCK, bottom + BLOCK), polygon)) return;
    const box = boxOf(polygon);
    const right = Math.min(left + BLOCK, grid.width, box.maxX);
    const top = Math.min(bottom + BLOCK, grid.height, box.maxY);
    for (let row = Math.max(bottom, Math.floor(box.minY)); row < top; row++) {
      for (let column = Math.max(left, Math.floor(box.minX)); column < right; column++) {
        const cell = grid.cells[row * grid.width + column] as number;
        if (cell <= 0 || valueOfCell(cell) >= lowest) continue;
        if (overlap(rectangle(column, row, column + 1, row + 1), polygon)) lowest = valueOfCell(cell);
      }
    }
  };
  for (const part of outline) {
    const polygon = part.map((corner) => inCells(grid, corner));
    const box = boxOf(polygon);
    const [right, top] = [Math.min(box.maxX, grid.width), Math.min(box.maxY, grid.height)];
    for (let row = Math.max(0, Math.floor(box.minY / BLOCK)); row * BLOCK < top; row++) {
      for (let column = Math.max(0, Math.floor(box.minX / BLOCK)); column * BLOCK < right; column++) {
        const [low, high] = [least[row * columns + column] as number, greatest[row * columns + column] as number];
        if (high > 0 && Math.min(valueOfCell(low), valueOfCell(high)) < lowest) {
          searchBlock(polygon, column * BLOCK, row * BLOCK);
        }
      }
    }
  }
  return lowest;
}
