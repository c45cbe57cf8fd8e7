import { boxOf, grow, rectangle } from '../../../safety/geometry/plane.ts';
import { rootOf } from '../../../safety/monitor/braking.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { isSolid, type Region } from '../../../safety/space/region.ts';
import type { RegionIndex } from '../../../safety/space/region-index.ts';
import { topSpeed } from '../../../safety/space/site-regions.ts';
import { Space } from '../../../safety/space/space.ts';
import { Field } from './field.ts';
import type { Sliced } from './slices.ts';
import type { Situation, Surroundings } from './surroundings.ts';

/** A place on a wall is a corner if this many of the points on a ring around it are free. Along a wall, half are. */
const RING = { radius: 0.5, points: 16, free: 10 } as const;
/** Corners within one square of this side count once. */
const TILE = 0.25;
/** The most that a metre costs for being slow. A creep is short, and must not outweigh a tight spot. */
const SLOWEST = 5;

function* blindCorners({ situation, space }: Surroundings): Sliced<Point[]> {
  const { presence, radius } = situation.site.policy.people;
  if (presence === 'none') return [];
  const layer = space.layers[0] as RegionIndex;
  const fixed = new Space([layer]);
  const ring = Array.from({ length: RING.points }, (_, index) => (2 * Math.PI * index) / RING.points);
  const [tried, corners] = [new Set<string>(), [] as Point[]];
  for (const { edges } of layer.regions.filter((region) => isSolid(region) && region.kind !== 'robot')) {
    for (const [[x, y]] of edges) {
      const tile = `${Math.floor(x / TILE)} ${Math.floor(y / TILE)}`;
      if (tried.has(tile)) continue;
      tried.add(tile);
      const free = ring.filter((angle) =>
        fixed.isClear([x + RING.radius * Math.cos(angle), y + RING.radius * Math.sin(angle)], 0, isSolid),
      );
      const mayHold = presence === 'anywhere' || !fixed.isClear([x, y], 4 * radius, ({ kind }) => kind === 'people');
      // A post, with free floor all round it, hides nobody.
      if (free.length >= RING.free && free.length < RING.points && mayHold) corners.push([x, y]);
      yield;
    }
  }
  return corners;
}

function* priceZone(zone: Region, cost: number, reach: number, field: Field, pace: Float32Array): Sliced<void> {
  const near = new Field(field.box, reach);
  yield* near.add([zone]);
  const [left, right, bottom, top] = field.spanOf(grow(zone.box ?? boxOf(zone.edges.flat()), reach));
  for (let row = bottom; row <= top; row += 1) {
    let isInside: boolean | undefined;
    for (let cell = row * field.columns + left; cell <= row * field.columns + right; cell += 1) {
      // Inside or out changes only at an edge.
      const isNear = (near.gaps[cell] as number) < 0.999 * reach;
      isInside = isNear ? undefined : (isInside ?? zone.contains(field.centreOf(cell)));
      if (isNear || isInside) pace[cell] = Math.max(pace[cell] as number, cost);
    }
    yield;
  }
}

function topSpeedOf({ site, robot, state }: Situation): number {
  return topSpeed(site, robot.id, state.abilities.maxSpeed);
}

/** Raises the pace around places from behind which a person could step out, to what the monitor will allow there. */
export function* priceCorners(
  situation: Situation,
  corners: readonly Point[],
  field: Field,
  pace: Float32Array,
): Sliced<void> {
  const { site, robot } = situation;
  const [top, half, walking] = [topSpeedOf(situation), boxOf(robot.footprint).maxY, site.policy.people.speed];
  // The monitor's separation distance from the robot's centre, as a polynomial in the speed.
  const square = 0.5 / robot.braking;
  const linear = walking / robot.braking + robot.reaction;
  const fixed = walking * robot.reaction + half;
  for (const corner of corners) {
    field.eachCellNear(corner, square * top * top + linear * top + fixed, (cell, gap) => {
      pace[cell] = Math.max(pace[cell] as number, Math.min(SLOWEST, top / rootOf(square, linear, gap - fixed)));
    });
    yield;
  }
}

/** For each cell, how many times longer a metre takes there than on open floor: in slow zones, and at blind corners. */
export function* paceOf(around: Surroundings, field: Field): Sliced<Float32Array> {
  const { situation } = around;
  const { footprint, poseError } = situation.robot;
  const [top, reach] = [topSpeedOf(situation), Math.max(field.side, boxOf(footprint).maxY) + 2 * poseError];
  const pace = new Float32Array(field.gaps.length).fill(1);
  for (const zone of (around.space.layers[0] as RegionIndex).regions) {
    if (zone.kind === 'limit' && zone.limits.speed < top && zone.edges.length > 0)
      yield* priceZone(zone, Math.min(SLOWEST, top / zone.limits.speed), reach, field, pace);
  }
  yield* priceCorners(situation, yield* blindCorners(around), field, pace);
  return pace;
}

/** The cartons that stand in bays, which is mostly in the open, where they hide the floor behind them. */
export function cartonsInTheOpen({ situation: { site }, space }: Surroundings): Point[] {
  if (site.policy.people.presence !== 'anywhere') return [];
  return site.bays.flatMap(({ pose, size }) => {
    const patches = space.layers[1]?.patchesIn(boxOf(rectangle(pose, size))) ?? [];
    return patches.map(({ box }): Point => [(box.minX + box.maxX) / 2, (box.minY + box.maxY) / 2]);
  });
}
