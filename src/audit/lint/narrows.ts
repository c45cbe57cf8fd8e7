import FlatQueue from 'flatqueue';
import { boxOf, distance, grow, nearestOnEdge } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Region } from '../../../safety/space/region.ts';
import { listed, regionName } from '../../state/describe.ts';
import { eachNeighbour, flood, rimOf } from './flood.ts';
import type { Floor } from './floor.ts';

/** A passage that looks like a way, and that the robot does not fit through. */
export interface Narrow {
  robot: string;
  at: Point;
  width: number;
  needed: number;
  /** What stands on either side, in words. */
  between: string;
  /** The cartons and bays that lie beyond it. */
  cutsOff: string[];
}

/** A gap below this share of the robot's width is a gap between things, and nobody's aisle. */
const MIN_SHARE = 0.75;
/** In metres beyond where the robot can go. Anything shallower is a corner or a niche. */
const MIN_DEPTH = 1;

/** Floor that is only as tight as a pinch before it is not the pinch. */
const SAME_GAP = 1e-4;

/** The narrow passages around the floor that a robot can reach, and what lies beyond each. */
export class Narrows {
  readonly all: Narrow[] = [];
  readonly #floor: Floor;
  readonly #narrowAt = new Map<number, Narrow>();

  constructor(floor: Floor) {
    this.#floor = floor;
    const { field, searchable, around } = floor;
    const least = Math.max(field.side, (MIN_SHARE * this.#robotWidth) / 2);
    const inside = rimOf(field, searchable);
    const depths = new Float32Array(searchable.length);
    const marks = searchable.slice();
    for (const cell of inside) marks[cell] = 0;
    const beyond = flood(field, marks, inside, (cell, from) => {
      const isOpen = (field.gaps[cell] as number) >= least;
      if (isOpen) depths[cell] = (depths[from] as number) + field.side;
      return isOpen;
    });
    const isDeep = (cell: number): boolean => (depths[cell] as number) >= MIN_DEPTH + around.margin;
    const deep = beyond.filter(isDeep);
    if (deep.length === 0) return;

    const pinches = this.#pinches(inside, least);
    const grouped = new Uint8Array(searchable.length);
    for (const seed of deep) {
      const cells = flood(field, grouped, [seed], isDeep);
      if (cells.length === 0) continue;
      const widest = cells
        .map((cell) => pinches[cell] as number)
        .reduce((a, b) => ((field.gaps[b] as number) > (field.gaps[a] as number) ? b : a));
      const narrow = this.#measured(field.centreOf(widest));
      if (!narrow) continue;
      const same = this.all.find(({ at }) => distance(at, narrow.at) < narrow.needed);
      if (!same) this.all.push(narrow);
      for (const cell of cells) this.#narrowAt.set(cell, same ?? narrow);
    }
  }

  /** The passage that keeps the robot from all within `range` of a point, if one does. */
  before(point: Point, range: number): Narrow | undefined {
    const { field } = this.#floor;
    const [left, right, bottom, top] = field.spanOf(grow(boxOf([point]), range));
    for (let row = bottom; row <= top; row += 1) {
      for (let column = left; column <= right; column += 1) {
        const narrow = this.#narrowAt.get(row * field.columns + column);
        if (narrow) return narrow;
      }
    }
    return undefined;
  }

  get #robotWidth(): number {
    const { minY, maxY } = this.#floor.around.shape.box;
    return maxY - minY;
  }

  /** For each cell, the narrowest cell on the widest way to it. */
  #pinches(inside: readonly number[], least: number): Int32Array {
    const { field, searchable } = this.#floor;
    const gapAt = (cell: number): number => field.gaps[cell] as number;
    const pinches = new Int32Array(searchable.length).fill(-1);
    const open = new FlatQueue<number>();
    const spread = (cell: number, pinch?: number): void =>
      eachNeighbour(field, cell, (next) => {
        if (searchable[next] || pinches[next] !== -1 || gapAt(next) < least) return;
        pinches[next] = pinch !== undefined && gapAt(pinch) < gapAt(next) + SAME_GAP ? pinch : next;
        open.push(next, -gapAt(pinches[next]));
      });
    for (const cell of inside) spread(cell);
    for (let cell = open.pop(); cell !== undefined; cell = open.pop()) spread(cell, pinches[cell]);
    return pinches;
  }

  /** The grid finds the place; the width comes from the edges themselves. */
  #measured(at: Point): Narrow | undefined {
    const { space, isClosed, margin, situation } = this.#floor.around;
    const needed = this.#robotWidth + 2 * margin;
    const sides: { region: Region; point: Point }[] = [];
    for (const layer of space.layers) {
      layer.eachEdgeIn(grow(boxOf([at]), needed), ({ region, edge }) => {
        if (isClosed(region)) sides.push({ region, point: nearestOnEdge(at, edge) });
      });
    }
    const [near, ...others] = sides.sort((a, b) => distance(at, a.point) - distance(at, b.point));
    const isAcross = ([x, y]: Point, [nearX, nearY]: Point): boolean =>
      (x - at[0]) * (nearX - at[0]) + (y - at[1]) * (nearY - at[1]) < 0;
    const far = near && others.find(({ point }) => isAcross(point, near.point));
    if (!near || !far) return undefined;
    const between = listed([...new Set([regionName(near.region), regionName(far.region)])].sort());
    return { robot: situation.robot.id, at, width: distance(near.point, far.point), needed, between, cutsOff: [] };
  }
}
