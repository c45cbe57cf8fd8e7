import Flatbush from 'flatbush';
import { boxOf, type Edge, grow, length, pointGap } from '../geometry/plane.ts';
import type { Point } from '../schema/basics.ts';

/** What a face belongs to. Each side of the bounds has a bit of its own, so that a set of kinds is one number. */
export const KIND = { west: 1, east: 2, south: 4, north: 8, wall: 16, rack: 32 } as const;
export const SIDES = 15;
export const MAPPED = KIND.wall | KIND.rack;

/** A straight piece of something that a scanner can see. */
export interface Face {
  edge: Edge;
  /** Of length 1, toward the free floor. */
  normal: Point;
  kind: number;
  /** How far beyond its ends the surface goes on, as it does past one step of a wall that is drawn in cells. */
  overlap?: number;
}

/** A face is found from this far away. */
export const REACH = 0.8;
const CELL = 0.1;
/** No point of a cell is farther than this from its centre. */
const HALF_DIAGONAL = 0.071;
const TILE = 32;
/** The normal, the centre's height above the face, its distance from it, the kind and the face's number. */
const FIELDS = 6;
const MIN_STEP = 0.06;
/** A beam that meets a face at a smaller cosine than this only grazes it. */
const GRAZING = 0.1;
const ON_FACE = 0.001;
const TIE = 1e-6;

function emptyTile(): Float32Array {
  const tile = new Float32Array(TILE * TILE * FIELDS);
  for (let at = 3; at < tile.length; at += FIELDS) tile[at] = REACH;
  return tile;
}

const NOTHING = emptyTile();

/** Enters a face in each cell of a tile to which it is the nearest so far. The tile's corner is at (left, bottom). */
function paint(
  tile: Float32Array,
  left: number,
  bottom: number,
  { edge, normal: [nx, ny], kind }: Face,
  index: number,
): void {
  const [[ax, ay], [bx, by]] = edge;
  const box = grow(boxOf(edge), REACH);
  const span = length(bx - ax, by - ay);
  const [tx, ty] = [(bx - ax) / span, (by - ay) / span];
  const lastRow = Math.min(TILE - 1, (box.maxY - bottom) / CELL);
  const lastColumn = Math.min(TILE - 1, (box.maxX - left) / CELL);
  for (let row = Math.max(0, Math.floor((box.minY - bottom) / CELL)); row <= lastRow; row += 1) {
    for (let column = Math.max(0, Math.floor((box.minX - left) / CELL)); column <= lastColumn; column += 1) {
      const x = left + (column + 0.5) * CELL - ax;
      const y = bottom + (row + 0.5) * CELL - ay;
      const along = Math.min(span, Math.max(0, x * tx + y * ty));
      const dx = x - along * tx;
      const dy = y - along * ty;
      const at = (row * TILE + column) * FIELDS;
      const nearer = (tile[at + 3] as number) - length(dx, dy);
      const height = dx * nx + dy * ny;
      // Off a corner two faces are equally near, and the one that the cell lies more squarely before is meant.
      if (nearer > TIE || (nearer > -TIE && height > (tile[at + 2] as number) + TIE)) {
        tile[at] = nx;
        tile[at + 1] = ny;
        tile[at + 2] = height;
        tile[at + 3] = length(dx, dy);
        tile[at + 4] = kind;
        tile[at + 5] = index;
      }
    }
  }
}

/**
 * Finds the face nearest to a point in constant time, from a grid that is filled in where it is asked. Each answer is
 * left in the fields, as a fit asks thousands of times.
 */
export class Surfaces {
  nx = 0;
  ny = 0;
  /** Of the point above the face's plane. Negative behind it. */
  height = 0;
  /** From the point to the face, which may end before the point is reached. */
  gap = 0;
  /** 0 if there is no face within reach. */
  kind = 0;
  /** From the centre of the point's cell to any face. */
  #room = 0;
  #face = 0;
  readonly #faces: readonly Face[];
  readonly #tree: Flatbush | undefined;
  readonly #tiles = new Map<number, Float32Array>();
  #key = Number.NaN;
  #tile = NOTHING;

  /** Of two faces in one place, the earlier counts. */
  constructor(faces: readonly Face[]) {
    this.#faces = faces;
    if (faces.length === 0) return;
    this.#tree = new Flatbush(faces.length);
    for (const { edge } of faces) {
      const { minX, minY, maxX, maxY } = grow(boxOf(edge), REACH);
      this.#tree.add(minX, minY, maxX, maxY);
    }
    this.#tree.finish();
  }

  /** Whether a face of these kinds is within reach of a return, and is turned toward the beam (dx, dy). */
  meets(x: number, y: number, dx: number, dy: number, kinds: number): boolean {
    // A return that lies too deep in a wall is nearer to its back, so the beam is followed back to the front.
    for (let back = 0; back < 3.5 * CELL; back += CELL) {
      this.#look(x - back * dx, y - back * dy);
      if (this.kind === 0) return false;
      const facing = this.nx * dx + this.ny * dy;
      if (facing < GRAZING && this.kind & kinds) {
        this.height += back * facing;
        this.gap = Math.max(Math.abs(this.height), this.#room - HALF_DIAGONAL - back);
        return true;
      }
    }
    return false;
  }

  /** How far a beam goes until it enters a face of these kinds. Infinity if that is farther than `range`. */
  trace(x: number, y: number, dx: number, dy: number, range: number, kinds: number): number {
    for (let gone = 0; gone < range; gone += Math.max(MIN_STEP, this.#room - HALF_DIAGONAL)) {
      this.#look(x + gone * dx, y + gone * dy);
      if (this.#room > HALF_DIAGONAL || (this.kind & kinds) === 0) continue;
      const facing = -(this.nx * dx + this.ny * dy);
      if (!(facing > GRAZING && Math.abs(this.height) <= facing * MIN_STEP)) continue;
      // A cell knows only the face's plane, which a beam also crosses on its way past a corner or a post.
      const { edge, overlap = ON_FACE } = this.#faces[this.#face] as Face;
      const met = gone + this.height / facing;
      if (pointGap([x + met * dx, y + met * dy], edge) <= overlap) return met;
    }
    return Infinity;
  }

  #look(x: number, y: number): void {
    const column = Math.floor(x / CELL);
    const row = Math.floor(y / CELL);
    const key = (column >> 5) * 131_072 + (row >> 5);
    if (key !== this.#key) {
      this.#tile = this.#tiles.get(key) ?? this.#build(key, (column >> 5) * TILE * CELL, (row >> 5) * TILE * CELL);
      this.#key = key;
    }
    const tile = this.#tile;
    const at = ((row & 31) * TILE + (column & 31)) * FIELDS;
    this.nx = tile[at] as number;
    this.ny = tile[at + 1] as number;
    this.height = (tile[at + 2] as number) + this.nx * (x - (column + 0.5) * CELL) + this.ny * (y - (row + 0.5) * CELL);
    this.#room = tile[at + 3] as number;
    this.kind = tile[at + 4] as number;
    this.#face = tile[at + 5] as number;
  }

  #build(key: number, left: number, bottom: number): Float32Array {
    const near = this.#tree?.search(left, bottom, left + TILE * CELL, bottom + TILE * CELL) ?? [];
    const tile = near.length > 0 ? NOTHING.slice() : NOTHING;
    for (const index of near.sort((a, b) => a - b)) paint(tile, left, bottom, this.#faces[index] as Face, index);
    this.#tiles.set(key, tile);
    return tile;
  }
}
