import { distance, fromFrame, wrapAngle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { GridPath } from './search.ts';
import type { Sliced } from './slices.ts';
import type { Surroundings } from './surroundings.ts';
import type { Terrain } from './terrain.ts';

/** A corner means a stop and a turn, which take about as long as this many metres. */
const CORNER = 0.5;
const MAX_SWEEPS = 4000;
const NUDGES = [0.8, 0.4, 0.2, 0.1, 0.05];
/** In cells, to either side, the least first. */
const CENTRING = Array.from({ length: 21 }, (_, step) => (step % 2 ? -0.1 : 0.1) * Math.ceil(step / 2));
const WAYS: readonly Point[] = Array.from({ length: 8 }, (_, way) => [
  Math.cos((way * Math.PI) / 4),
  Math.sin((way * Math.PI) / 4),
]);

/** What a straight leg may cost, given what the grid's way costs. */
type Slack = (byGrid: number) => number;

/**
 * In a tight spot, the line that fits may cost more than the grid's zigzag, which does not. Slack for the whole of a
 * leg comes last, as it also pulls the route through the berth around a person.
 */
const SLACKS: readonly Slack[] = [
  (byGrid) => byGrid,
  (byGrid) => byGrid + 9 * Math.min(byGrid, 1),
  (byGrid) => 10 * byGrid,
];

const bearing = (from: Point, to: Point): number => Math.atan2(to[1] - from[1], to[0] - from[0]);

/** Whether the robot, facing `yaw`, can turn to a point and drive to it. */
function canDrive(around: Surroundings, from: Point, yaw: number, to: Point): boolean {
  const heading = bearing(from, to);
  return (
    around.isFree({ from: [...from, yaw], distance: 0, turn: wrapAngle(heading - yaw) }) &&
    around.isFree({ from: [...from, heading], distance: distance(from, to), turn: 0 })
  );
}

/** Few straight legs through points of the grid path: the farthest first, stepping back where no turn is possible. */
function* chords(
  around: Surroundings,
  terrain: Terrain,
  { points, costs }: GridPath<unknown>,
  slack: Slack,
): Sliced<Point[] | undefined> {
  const last = points.length - 1;
  const deadEnds = new Set<number>();
  let sweeps = 0;
  function* from(index: number, yaw: number): Sliced<Point[] | undefined> {
    const here = points[index] as Point;
    if (index === last) return [here];
    for (let next = last; next > index && sweeps < MAX_SWEEPS; next -= 1) {
      const there = points[next] as Point;
      const byGrid = (costs[next] as number) - (costs[index] as number);
      if (
        deadEnds.has(index * points.length + next) ||
        terrain.lineCost(here, there, slack(byGrid) + CORNER) === Infinity
      )
        continue;
      sweeps += 1;
      yield;
      if (!canDrive(around, here, yaw, there)) continue;
      const rest = yield* from(next, bearing(here, there));
      if (rest) return [here, ...rest];
      deadEnds.add(index * points.length + next);
    }
    return undefined;
  }
  return yield* from(0, around.start[2]);
}

/** Moves each corner to where the route is cheapest, and drops those that are not worth their stop. */
function* tighten(around: Surroundings, terrain: Terrain, route: Point[]): Sliced<void> {
  const isDrivable = (index: number, corners: Point[]): boolean => {
    const points = [route[index - 1] as Point, ...corners, ...route.slice(index + 1, index + 3)];
    let yaw = index > 1 ? bearing(route[index - 2] as Point, points[0] as Point) : around.start[2];
    return points.slice(1).every((to, leg) => {
      const isFree = canDrive(around, points[leg] as Point, yaw, to);
      yaw = bearing(points[leg] as Point, to);
      return isFree;
    });
  };
  for (const nudge of NUDGES.flatMap((each) => [each, each])) {
    for (let index = route.length - 2; index > 0; index -= 1) {
      const [before, corner, after] = route.slice(index - 1, index + 2) as [Point, Point, Point];
      const costVia = (via: Point, most: number): number => {
        const first = terrain.lineCost(before, via, most);
        return first + terrain.lineCost(via, after, most - first);
      };
      let least = costVia(corner, Infinity);
      if (terrain.lineCost(before, after, least + CORNER) < Infinity && isDrivable(index, [])) {
        route.splice(index, 1);
        continue;
      }
      for (const [x, y] of WAYS) {
        const moved: Point = [corner[0] + nudge * x, corner[1] + nudge * y];
        const cost = costVia(moved, least);
        if (cost < least - 0.005 && isDrivable(index, [moved])) [route[index], least] = [moved, cost];
      }
      yield;
    }
  }
}

/** The nearest ridge of free floor across the way, as the middle of a tight passage need not be that of a cell. */
function centred({ space, shape, margin, isClosed }: Surroundings, point: Point, heading: number, side: number): Point {
  const roomy = shape.radius + margin + side;
  const across = CENTRING.map((share) => fromFrame([...point, heading], [0, share * side]));
  const gaps = across.map((each) => space.edgeGap(each, roomy, isClosed));
  return across[gaps.indexOf(Math.max(...gaps))] as Point;
}

/** Turns a grid path into an any-angle route whose every turn and leg fits the robot's true outline. */
export function* straighten(
  around: Surroundings,
  terrain: Terrain,
  path: GridPath<{ entry: Point }>,
): Sliced<Point[] | undefined> {
  const start: Point = [around.start[0], around.start[1]];
  if (distance(start, path.goal.entry) < 0.01) return [];
  const isKept = (_: unknown, index: number): boolean => index % 2 === 1;
  const cells = [start, ...path.points.slice(1, -1).filter(isKept), path.goal.entry];
  const points = [...cells];
  for (let index = 1; around.room === 'tight' && index < cells.length - 1; index += 1) {
    const [before, cell, after] = cells.slice(index - 1, index + 2) as [Point, Point, Point];
    points[index] = centred(around, cell, bearing(before, after), terrain.field.side);
    yield;
  }
  const costs = [0, ...path.costs.slice(1, -1).filter(isKept), path.costs.at(-1) as number];
  for (const slack of SLACKS) {
    const route = yield* chords(around, terrain, { ...path, points, costs }, slack);
    if (!route) continue;
    yield* tighten(around, terrain, route);
    return route.slice(1);
  }
  return undefined;
}
