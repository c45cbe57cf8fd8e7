import FlatQueue from 'flatqueue';
import { boxOf } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Sliced } from './slices.ts';
import { ONCOMING, type Terrain } from './terrain.ts';

export interface Goal {
  entry: Point;
  /** In metres of open floor, added to the cost of getting there. */
  penalty: number;
}

export interface GridPath<G> {
  goal: G;
  points: Point[];
  /** The cost from the start to each point. */
  costs: number[];
}

const COLUMN_STEPS = [1, -1, 0, 0, 1, 1, -1, -1];
const ROW_STEPS = [0, 0, 1, -1, 1, -1, 1, -1];
/** Each step's way, in eighths of a turn from east. */
const EIGHTHS = [0, 4, 2, 6, 1, 7, 3, 5];
const EXPANSIONS_PER_SLICE = 1024;

/** A* over the eight neighbours of each cell, to whichever goal is cheapest. */
export function* searchGrid<G extends Goal>(
  { field, costs, against, scratch }: Terrain,
  start: Point,
  goals: readonly G[],
): Sliced<GridPath<G> | undefined> {
  const { columns, rows, side } = field;
  const goalAt = new Map<number, G>();
  for (const goal of goals.toSorted((a, b) => b.penalty - a.penalty)) goalAt.set(field.cellAt(...goal.entry), goal);
  const [left, right, bottom, top] = field.spanOf(boxOf(goals.map(({ entry }) => entry)));
  const leastPenalty = Math.min(...goals.map(({ penalty }) => penalty));
  const estimate = (column: number, row: number): number => {
    const across = Math.max(0, left - column, column - right);
    const up = Math.max(0, bottom - row, row - top);
    return side * (Math.max(across, up) + (Math.SQRT2 - 1) * Math.min(across, up));
  };

  const reached = scratch.borrow(Float32Array, costs.length).fill(Infinity);
  const cameFrom = scratch.borrow(Int32Array, costs.length);
  const isDone = scratch.borrow(Uint8Array, costs.length).fill(0);
  const open = new FlatQueue<number>();
  const first = field.cellAt(...start);
  reached[first] = 0;
  open.push(first, 0);

  for (let expansions = 1, cell = open.pop(); cell !== undefined; expansions += 1, cell = open.pop()) {
    if (expansions % EXPANSIONS_PER_SLICE === 0) yield;
    // A goal goes back into the queue with its penalty, under the complement of its cell.
    if (cell < 0) {
      const cells = [~cell];
      while (cells.at(-1) !== first) cells.push(cameFrom[cells.at(-1) as number] as number);
      cells.reverse();
      const goal = goalAt.get(~cell) as G;
      return {
        goal,
        points: cells.map((each) => field.centreOf(each)),
        costs: cells.map((each) => reached[each] as number),
      };
    }
    if (isDone[cell]) continue;
    isDone[cell] = 1;
    const here = reached[cell] as number;
    const column = cell % columns;
    const row = (cell - column) / columns;
    const goal = estimate(column, row) === 0 ? goalAt.get(cell) : undefined;
    if (goal) open.push(~cell, here + goal.penalty - leastPenalty);
    for (let way = 0; way < 8; way += 1) {
      const nextColumn = column + (COLUMN_STEPS[way] as number);
      const nextRow = row + (ROW_STEPS[way] as number);
      if (nextColumn < 0 || nextColumn >= columns || nextRow < 0 || nextRow >= rows) continue;
      const next = nextRow * columns + nextColumn;
      const oncoming = ((against[next] as number) >> (EIGHTHS[way] as number)) & 1;
      const cost = here + ((costs[next] as number) + oncoming * ONCOMING) * (way < 4 ? side : Math.SQRT2 * side);
      if (isDone[next] || cost >= (reached[next] as number)) continue;
      reached[next] = cost;
      cameFrom[next] = cell;
      open.push(next, cost + estimate(nextColumn, nextRow));
    }
  }
  return undefined;
}
