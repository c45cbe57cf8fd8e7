import type { Grid } from '../../../safety/schema/site.ts';
import { rounded } from './shapes.ts';

const MAX_RECTANGLES = 40_000;

/** In cells: column, row, width, height. */
type Rectangle = [number, number, number, number];

/** Joins runs of cells, and equal runs of neighbouring rows. A block counts if any cell in it is chosen. */
function rectanglesOf(grid: Grid, isChosen: (cell: number) => boolean, block: number): Rectangle[] | undefined {
  const { width, height, cells } = grid;
  const all: Rectangle[] = [];
  let below = new Map<number, Rectangle>();
  for (let row = 0; row < height; row += block) {
    const rows = Math.min(block, height - row);
    const marks = new Uint8Array(Math.ceil(width / block) + 1);
    for (let cell = row * width; cell < (row + rows) * width; cell += 1) {
      if (isChosen(cells[cell] as number)) marks[Math.floor((cell % width) / block)] = 1;
    }
    const here = new Map<number, Rectangle>();
    for (let start = marks.indexOf(1); start >= 0; ) {
      const end = marks.indexOf(0, start);
      const columns = Math.min(width, end * block) - start * block;
      let rectangle = below.get(start);
      if (rectangle?.[2] !== columns) {
        rectangle = [start * block, row, columns, 0];
        all.push(rectangle);
      }
      rectangle[3] += rows;
      here.set(start, rectangle);
      start = marks.indexOf(1, end);
    }
    if (all.length > MAX_RECTANGLES) return undefined;
    below = here;
  }
  return all;
}

/** The chosen cells as an SVG path in the grid's own frame, in metres. A very ragged grid is drawn coarser, never smaller. */
export function cellsPath(grid: Grid, isChosen: (cell: number) => boolean): string {
  const metres = (cells: number): number => rounded(cells * grid.resolution);
  for (let block = 1; ; block *= 2) {
    const parts = rectanglesOf(grid, isChosen, block)?.map(
      ([x, y, columns, rows]) => `M${metres(x)} ${metres(y)}H${metres(x + columns)}V${metres(y + rows)}H${metres(x)}z`,
    );
    if (parts) return parts.join('');
  }
}
