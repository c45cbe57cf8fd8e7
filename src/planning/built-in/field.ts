import {
  type Box,
  boxOf,
  clamp,
  distance,
  type Edge,
  fromFrame,
  grow,
  length,
} from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { Region } from '../../../safety/space/region.ts';
import type { Sliced } from './slices.ts';

/** Cells are as fine as the site's size allows, within these sides, unless even the coarsest would be too many. */
const CELL_SIDE = { finest: 0.05, coarsest: 0.1 } as const;
const CELLS = { usual: 100_000, most: 4_000_000 } as const;
const PIECE = 2;

export function extentOf({ bounds, map }: Site): Box {
  const boxes = bounds ? [boxOf(bounds)] : [];
  if (map) {
    const [width, height] = [map.width * map.resolution, map.height * map.resolution];
    const corners: Point[] = [
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ];
    boxes.push(boxOf(corners.map((corner) => fromFrame(map.origin, corner))));
  }
  return {
    minX: Math.max(...boxes.map(({ minX }) => minX)),
    minY: Math.max(...boxes.map(({ minY }) => minY)),
    maxX: Math.min(...boxes.map(({ maxX }) => maxX)),
    maxY: Math.min(...boxes.map(({ maxY }) => maxY)),
  };
}

/** A raster over the site that holds each cell's distance to the nearest boundary, up to a cap. */
export class Field {
  readonly box: Box;
  readonly side: number;
  readonly columns: number;
  readonly rows: number;
  readonly cap: number;
  readonly gaps: Float32Array;

  constructor(box: Box, cap: number, gaps?: Float32Array) {
    const [width, height] = [Math.max(0.1, box.maxX - box.minX), Math.max(0.1, box.maxY - box.minY)];
    const usual = clamp(Math.sqrt((width * height) / CELLS.usual), CELL_SIDE.finest, CELL_SIDE.coarsest);
    this.box = box;
    this.side = Math.max(usual, Math.sqrt((width * height) / CELLS.most));
    this.columns = Math.ceil(width / this.side);
    this.rows = Math.ceil(height / this.side);
    this.cap = cap;
    this.gaps = gaps ?? new Float32Array(this.columns * this.rows).fill(cap);
  }

  copyInto(gaps: Float32Array): Field {
    gaps.set(this.gaps);
    return new Field(this.box, this.cap, gaps);
  }

  /** The nearest cell, for a point outside. */
  cellAt(x: number, y: number): number {
    const column = clamp(Math.floor((x - this.box.minX) / this.side), 0, this.columns - 1);
    return clamp(Math.floor((y - this.box.minY) / this.side), 0, this.rows - 1) * this.columns + column;
  }

  centreOf(cell: number): Point {
    const column = cell % this.columns;
    return [
      this.box.minX + (column + 0.5) * this.side,
      this.box.minY + ((cell - column) / this.columns + 0.5) * this.side,
    ];
  }

  *add(regions: Iterable<Region>): Sliced<void> {
    for (const { edges } of regions) {
      for (const [a, b] of edges) {
        const pieces = clamp(Math.ceil(distance(a, b) / PIECE), 1, this.columns + this.rows);
        const at = (piece: number): Point => [
          a[0] + ((b[0] - a[0]) * piece) / pieces,
          a[1] + ((b[1] - a[1]) * piece) / pieces,
        ];
        for (let piece = 0; piece < pieces; piece += 1) {
          this.#addEdge([at(piece), at(piece + 1)]);
          yield;
        }
      }
    }
  }

  /** The cells that a box overlaps, as first and last column and row. */
  spanOf(box: Box): [number, number, number, number] {
    const [low, high] = [this.cellAt(box.minX, box.minY), this.cellAt(box.maxX, box.maxY)];
    return [low % this.columns, high % this.columns, Math.floor(low / this.columns), Math.floor(high / this.columns)];
  }

  eachCellNear(centre: Point, radius: number, visit: (cell: number, gap: number) => void): void {
    const [firstColumn, lastColumn, firstRow, lastRow] = this.spanOf(grow(boxOf([centre]), radius));
    for (let row = firstRow; row <= lastRow; row += 1) {
      const y = this.box.minY + (row + 0.5) * this.side - centre[1];
      for (let column = firstColumn; column <= lastColumn; column += 1) {
        const gap = length(this.box.minX + (column + 0.5) * this.side - centre[0], y);
        if (gap < radius) visit(row * this.columns + column, gap);
      }
    }
  }

  // The same sum as pointGap, unrolled: it runs millions of times for a large map.
  #addEdge(edge: Edge): void {
    const { gaps, columns, side, box } = this;
    const [[ax, ay], [bx, by]] = edge;
    const [dx, dy] = [bx - ax, by - ay];
    const inverse = 1 / (dx * dx + dy * dy || 1);
    const [firstColumn, lastColumn, firstRow, lastRow] = this.spanOf(grow(boxOf(edge), this.cap));
    for (let row = firstRow; row <= lastRow; row += 1) {
      const y = box.minY + (row + 0.5) * side - ay;
      for (let column = firstColumn; column <= lastColumn; column += 1) {
        const x = box.minX + (column + 0.5) * side - ax;
        const along = (x * dx + y * dy) * inverse;
        const share = clamp(along, 0, 1);
        const squared = (x - share * dx) * (x - share * dx) + (y - share * dy) * (y - share * dy);
        const known = gaps[row * columns + column] as number;
        if (squared < known * known) gaps[row * columns + column] = Math.sqrt(squared);
      }
    }
  }
}
