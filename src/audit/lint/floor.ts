import { boxOf, fromFrame, grow } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Field } from '../../planning/built-in/field.ts';
import { type Destination, findRoute } from '../../planning/built-in/route.ts';
import type { Sliced } from '../../planning/built-in/slices.ts';
import { type Situation, Surroundings } from '../../planning/built-in/surroundings.ts';
import { Terrain } from '../../planning/built-in/terrain.ts';
import { flood } from './flood.ts';

/** Nothing here drives a robot, so there is no stop to pause for. */
export function atOnce<T>(work: Sliced<T>): T {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

/**
 * Where a robot can get to. Two floods of the planner's terrain settle most places: what its search could never come
 * to, and what is joined to the start by floor with room to turn. The planner's own search decides all between.
 */
export class Floor {
  readonly around: Surroundings;
  readonly field: Field;
  /** The cells that the route search can come to. */
  readonly searchable: Uint8Array;
  readonly #roomy: Uint8Array;

  constructor(situation: Situation) {
    this.around = new Surroundings(situation, true);
    const { field, costs } = atOnce(Terrain.of(new Surroundings(situation, true, 'tight'), []));
    const [x, y] = this.around.start;
    this.field = field;
    this.searchable = new Uint8Array(costs.length);
    this.#roomy = new Uint8Array(costs.length);
    flood(field, this.searchable, [field.cellAt(x, y)], (cell) => costs[cell] !== Infinity);
    if (this.around.canTurnAt([x, y])) this.#spreadFrom([x, y]);
  }

  /** The place from which the robot would drive straight in to a pose. */
  entryTo(pose: Pose): Point | undefined {
    const runIn = this.around.straightExit(pose, -1);
    return runIn === undefined ? undefined : fromFrame(pose, [-runIn, 0]);
  }

  /** True only if no search is needed to know that the robot can get to the pose, and back. */
  surelyReaches(pose: Pose): boolean {
    const entry = this.entryTo(pose);
    return entry !== undefined && this.#cellsAround(entry).some((cell) => this.#roomy[cell]);
  }

  /** One of the destinations that the robot can drive to, if there is any. */
  reached<D extends Destination>(destinations: readonly D[]): D | undefined {
    const sure = destinations.toSorted((a, b) => a.penalty - b.penalty).find(({ pose }) => this.surelyReaches(pose));
    if (sure) return sure;
    const isSearchable = ({ pose }: D): boolean => {
      const entry = this.entryTo(pose);
      return entry !== undefined && this.searchable[this.field.cellAt(...entry)] === 1;
    };
    if (!destinations.some(isSearchable)) return undefined;
    const found = atOnce(findRoute(this.around.situation, destinations))?.destination;
    const entry = found && this.entryTo(found.pose);
    if (entry) this.#spreadFrom(entry);
    return found;
  }

  /** Around a place with room to turn, so no wall comes between. */
  #cellsAround(point: Point): number[] {
    const { field } = this;
    const reach = Math.min(2 * field.side, this.around.shape.radius / 2);
    const [left, right, bottom, top] = field.spanOf(grow(boxOf([point]), reach));
    const cells: number[] = [];
    for (let row = bottom; row <= top; row += 1) {
      for (let column = left; column <= right; column += 1) cells.push(row * field.columns + column);
    }
    return cells;
  }

  #spreadFrom(point: Point): void {
    const { field, around } = this;
    const least = around.shape.radius + around.margin + field.side / 2;
    const isRoomy = (cell: number): boolean => (field.gaps[cell] as number) >= least;
    flood(field, this.#roomy, this.#cellsAround(point).filter(isRoomy), isRoomy);
  }
}
