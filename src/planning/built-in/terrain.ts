import type { Capsule } from '../../../safety/fleet/capsule.ts';
import { type Box, boundaryGap, distance, grow } from '../../../safety/geometry/plane.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { Region } from '../../../safety/space/region.ts';
import type { RegionIndex } from '../../../safety/space/region-index.ts';
import { remembered } from '../../../safety/space/remembered.ts';
import { extentOf, Field } from './field.ts';
import { cartonsInTheOpen, paceOf, priceCorners } from './pace.ts';
import { Scratch } from './scratch.ts';
import type { Sliced } from './slices.ts';
import type { Surroundings } from './surroundings.ts';

/** A place that a route should keep away from where it can, such as a person who stays. */
export interface Berth {
  centre: Point;
  radius: number;
  /** What a metre costs more at its centre. Default: enough for a long way round. */
  cost?: number;
}

/** Room beyond what a turn needs. It is worth a small detour, since the monitor slows a robot that hugs corners. */
const COMFORT = 0.3;
/** The cost of a metre, where open floor costs 1. */
const COST = { snug: 1.5, narrowest: 20, berth: 30 } as const;
/** What a metre costs more against another robot's drive. */
export const ONCOMING = 3;
const NEAR_START = 0.6;
/** In cells. */
const COARSE = 12;

/** The nearest of the eight ways, in eighths of a turn from east. */
function wayOf(from: Point, to: Point): number {
  return (Math.round((4 * Math.atan2(to[1] - from[1], to[0] - from[0])) / Math.PI) + 8) % 8;
}

/** Robots of one build meet the same site, unless the others stand in it as obstacles. */
function kindOf({ fleet }: Site, robot: RobotSpec): string {
  return fleet ? JSON.stringify({ ...robot, id: '', pose: [] }) : robot.id;
}

const siteFields = new WeakMap<Site, Map<string, Field>>();

function* siteField(around: Surroundings): Sliced<Field> {
  const { site, robot, identity } = around.situation;
  const fields = siteFields.get(site) ?? new Map<string, Field>();
  const key = JSON.stringify([kindOf(site, robot), identity.role, around.mayAskApproval, around.margin]);
  let field = fields.get(key);
  if (!field) {
    field = new Field(extentOf(site), bodyShape(robot, undefined, 0).radius + around.margin + 2 * COMFORT);
    yield* field.add((around.space.layers[0] as RegionIndex).regions.filter(around.isClosed));
    siteFields.set(site, fields.set(key, field));
  }
  return field;
}

const sitePaces = remembered((_site: Site) => new Map<string, Float32Array>());

function* sitePace(around: Surroundings, field: Field): Sliced<Float32Array> {
  const { site, robot } = around.situation;
  const paces = sitePaces(site);
  const pace = paces.get(kindOf(site, robot)) ?? (yield* paceOf(around, field));
  paces.set(kindOf(site, robot), pace);
  return pace;
}

/** What each cell costs to drive through: more where the robot is slow or could not turn, and Infinity where it does not fit. */
export class Terrain {
  readonly field: Field;
  readonly costs: Float32Array;
  /** For each cell, a bit for each of the eight ways in which a robot would meet another head on. */
  readonly against: Uint8Array;
  /** Holds the field and the costs, and lends to the searches on them. */
  readonly scratch: Scratch;

  private constructor(field: Field, scratch: Scratch) {
    this.field = field;
    this.costs = scratch.borrow(Float32Array, field.gaps.length);
    this.against = scratch.borrow(Uint8Array, field.gaps.length).fill(0);
    this.scratch = scratch;
  }

  /** With a `window`, it knows the cartons and the occupied space only there. */
  static *of(around: Surroundings, berths: readonly Berth[], window?: Box): Sliced<Terrain> {
    const scratch = new Scratch();
    const fixed = yield* siteField(around);
    const field = fixed.copyInto(scratch.borrow(Float32Array, fixed.gaps.length));
    const known = (layer: RegionIndex): Iterable<Region> =>
      window ? new Set(layer.patchesIn(grow(window, field.cap)).map(({ region }) => region)) : layer.regions;
    for (const layer of around.space.layers.slice(1)) yield* field.add(known(layer));
    const terrain = new Terrain(field, scratch);
    terrain.costs.set(yield* sitePace(around, fixed));
    yield* priceCorners(around.situation, cartonsInTheOpen(around), field, terrain.costs);
    yield* terrain.#price(around);
    for (const berth of berths) {
      terrain.#addBerth(berth);
      yield;
    }
    const { avoid = [], oncoming = [] } = around.situation;
    for (const capsule of oncoming) yield terrain.#oppose(capsule);
    for (const capsule of avoid) {
      terrain.#raise(capsule, field.side, COST.berth);
      yield terrain.#raise(capsule, -field.side, Infinity);
    }
    return terrain;
  }

  /** The cost of the straight line, or Infinity once it passes `most`. */
  lineCost(from: Point, to: Point, most: number): number {
    const { field, costs, against } = this;
    const span = distance(from, to);
    const samples = Math.max(1, Math.ceil(span / field.side));
    const [dx, dy] = [(to[0] - from[0]) / samples, (to[1] - from[1]) / samples];
    const way = 1 << wayOf(from, to);
    const [x, y] = from;
    // Most long lines are blocked somewhere, which a coarse look finds sooner.
    for (let sample = COARSE + 0.5; sample < samples; sample += COARSE)
      if (costs[field.cellAt(x + sample * dx, y + sample * dy)] === Infinity) return Infinity;
    let cost = 0;
    for (let sample = 0.5; sample < samples; sample += 1) {
      const cell = field.cellAt(x + sample * dx, y + sample * dy);
      cost += (((costs[cell] as number) + ((against[cell] as number) & way ? ONCOMING : 0)) * span) / samples;
      if (!(cost <= most)) return Infinity;
    }
    return cost;
  }

  /** Blocks the narrowest place along a path, other than at its start. */
  closeTightestSpot(path: readonly Point[]): void {
    const { field, costs } = this;
    const gapAt = (point: Point): number => field.gaps[field.cellAt(...point)] as number;
    const [tightest] = path
      .filter((point) => distance(point, path[0] as Point) > NEAR_START)
      .sort((a, b) => gapAt(a) - gapAt(b));
    if (!tightest) return;
    this.field.eachCellNear(tightest, COMFORT, (cell) => {
      costs[cell] = Infinity;
    });
  }

  *#price({ shape, margin, start }: Surroundings): Sliced<void> {
    const { field, costs } = this;
    const { gaps, cap } = field;
    const comfortable = Math.min(cap, shape.radius + margin + COMFORT);
    const turnable = comfortable - COMFORT;
    // A cell's centre may miss the middle of a gap by half a cell.
    const passable = Math.min(turnable - 0.01, Math.min(shape.box.maxY, -shape.box.minY) + margin - field.side / 2);
    for (let row = 0; row < field.rows; row += 1) {
      for (let cell = row * field.columns; cell < (row + 1) * field.columns; cell += 1) {
        const gap = gaps[cell] as number;
        const pace = costs[cell] as number;
        const squeeze = Math.max(0, comfortable - gap) / COMFORT;
        if (gap >= turnable) costs[cell] = pace + (COST.snug - 1) * squeeze * squeeze;
        else
          costs[cell] =
            gap < passable
              ? Infinity
              : pace + 2 * COST.snug - 1 + (COST.narrowest * (turnable - gap)) / (turnable - passable);
      }
      yield;
    }
    // Nose to a wall, the centre may be nearer to it than it can be to either side of a passage.
    const least = Math.max(field.side, boundaryGap([0, 0], shape.edges));
    this.field.eachCellNear([start[0], start[1]], NEAR_START, (cell) => {
      if (costs[cell] === Infinity && (gaps[cell] as number) >= least) costs[cell] = 2 * COST.narrowest;
    });
  }

  /** Gives the cells of a capsule, grown by `margin`, at least this cost. */
  #raise(capsule: Capsule, margin: number, cost: number): void {
    const { costs } = this;
    this.#eachCellOf(capsule, margin, (cell) => {
      costs[cell] = Math.max(costs[cell] as number, cost);
    });
  }

  #oppose(capsule: Capsule): void {
    if (distance(capsule.from, capsule.to) === 0) return;
    const { against } = this;
    const back = wayOf(capsule.to, capsule.from);
    const ways = [7, 0, 1].reduce((bits, turn) => bits | (1 << ((back + turn) % 8)), 0);
    this.#eachCellOf(capsule, this.field.side, (cell) => {
      against[cell] = (against[cell] as number) | ways;
    });
  }

  #eachCellOf({ from, to, radius }: Capsule, margin: number, visit: (cell: number) => void): void {
    const count = Math.ceil(distance(from, to) / (radius / 2));
    for (let step = 0; step <= count; step += 1) {
      const share = count === 0 ? 0 : step / count;
      const centre: Point = [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
      this.field.eachCellNear(centre, radius + margin, visit);
    }
  }

  #addBerth({ centre, radius, cost = COST.berth }: Berth): void {
    const { costs } = this;
    this.field.eachCellNear(centre, radius, (cell, gap) => {
      costs[cell] = (costs[cell] as number) + cost * (1 - gap / radius);
    });
  }
}
