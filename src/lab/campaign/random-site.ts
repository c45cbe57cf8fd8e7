import { type LoadedSite, parseSite } from '../../../adapters/files/site.ts';
import { boxOf, fromFrame, grow, poseFromFrame, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point, Pose, Size } from '../../../safety/schema/basics.ts';
import type { Dice } from './dice.ts';

const STAGING = 4.4;
const CROSS_AISLE = 1.8;
const RACK_DEPTH = 0.7;
const SIDE_BAND = 1.8;
/** Between cartons along an aisle, so that a robot can pass one on its left and the next on its right. */
const CARTON_SPACING = 2.1;

/** Clutter stands in a strip along the walls, and this far from the floor that the tasks need. */
const STRIP = { width: 2.2, free: 1.1 } as const;

interface Aisle {
  bottom: number;
  top: number;
}

function box(left: number, bottom: number, right: number, top: number): Point[] {
  return [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
}

function cartonsIn({ bottom, top }: Aisle, rackEnd: number, dice: Dice): { pose: Pose; size: Size; mass: number }[] {
  const cartons = [];
  for (let x = STAGING + dice.between(0.5, 1); x < rackEnd - 0.3; x += CARTON_SPACING + dice.between(0, 0.4)) {
    const size: Size = [dice.between(0.25, 0.42), dice.between(0.2, 0.32)];
    const yaw = dice.angle();
    const offset = boxOf(rectangle([0, 0, yaw], size)).maxY + dice.between(0.03, 0.06);
    cartons.push({
      pose: [x, dice.chance(0.5) ? bottom + offset : top - offset, yaw] satisfies Pose,
      size,
      mass: dice.between(0.5, 11),
    });
  }
  return cartons;
}

/** Pallets that are on no map, in a row along a wall that runs from the origin along x, with the floor toward +y. */
function palletsAlong(length: number, cover: number, dice: Dice): Point[][] {
  const pallets: Point[][] = [];
  for (let x = dice.between(0, 0.5); x + 1.2 < length; x += 1.2 + dice.between(0.03, 0.3)) {
    const depth = dice.between(0.3, STRIP.width - STRIP.free);
    if (dice.chance(cover)) pallets.push(box(x, dice.between(0, 0.05), x + 1.2, depth));
  }
  return pallets;
}

/**
 * A small warehouse at any angle: a staging area with three bays, a post and a thin wall, two aisles of 1.6 to 2.4 m with
 * cartons at any angle, one carton that overhangs the robot, and a zone of each kind. Every carton can be moved to
 * every bay: that follows from the measures here, not from asking the planner. Half of them have clutter along the walls.
 */
export function randomSite(dice: Dice): LoadedSite {
  const aisleWidth = (): number => (dice.chance(0.4) ? 1.6 : dice.between(1.6, 2.4));
  const lower: Aisle = { bottom: RACK_DEPTH, top: RACK_DEPTH + aisleWidth() };
  const upper: Aisle = { bottom: lower.top + RACK_DEPTH, top: lower.top + RACK_DEPTH + aisleWidth() };
  const rackEnd = STAGING + dice.between(2.6, 4);
  const [width, height] = [rackEnd + CROSS_AISLE, upper.top + RACK_DEPTH + SIDE_BAND];
  const band = height - SIDE_BAND;
  const [wallX, walkwayX] = [dice.between(2.6, 3), dice.between(2.5, rackEnd - 1)];
  const post: Point = [dice.between(2.7, 2.9), dice.between(2.9, 3.6)];

  const frame: Pose = [dice.between(-20, 20), dice.between(-20, 20), dice.chance(0.5) ? 0 : dice.angle()];
  const placed = <T extends { polygon: Point[] }>(area: T): T => ({
    ...area,
    polygon: area.polygon.map((point) => fromFrame(frame, point)),
  });
  const posed = <T extends { pose: Pose }>(thing: T): T => ({ ...thing, pose: poseFromFrame(frame, thing.pose) });
  const strip = dice.chance(0.5) ? STRIP.width : 0;
  const [left, bottom, right, top] = [-strip, -strip, width + strip, height + strip];
  const { minX, minY, maxX, maxY } = grow(boxOf(placed({ polygon: box(left, bottom, right, top) }).polygon), 0.2);
  const cover = strip > 0 ? dice.between(0.3, 1) : 0;
  const walls: [Pose, number][] = [
    [[left, bottom, 0], right - left],
    [[right, bottom, Math.PI / 2], top - bottom],
    [[right, top, Math.PI], right - left],
    [[left, top, -Math.PI / 2], top - bottom],
  ];
  const clutter = walls
    .flatMap(([wall, length]) =>
      palletsAlong(length, cover, dice).map((pallet) => pallet.map((point) => fromFrame(wall, point))),
    )
    .map((polygon, index) => placed({ type: 'drop', id: `pallet-${index + 1}`, polygon }));
  const wide = {
    pose: [1.9, height - 0.5, dice.between(-0.2, 0.2)] satisfies Pose,
    size: [dice.between(0.7, 0.85), 0.35] satisfies Size,
    mass: 4,
  };
  const cartons = [...cartonsIn(lower, rackEnd, dice), ...cartonsIn(upper, rackEnd, dice), wide];

  return parseSite({
    version: 1,
    name: 'random',
    bounds: [
      [minX, minY],
      [maxX, maxY],
    ],
    obstacles: [
      { id: 'south-wall', polygon: box(left - 0.1, bottom - 0.1, right + 0.1, bottom) },
      { id: 'north-wall', polygon: box(left - 0.1, top, right + 0.1, top + 0.1) },
      { id: 'west-wall', polygon: box(left - 0.1, bottom, left, top) },
      { id: 'east-wall', polygon: box(right, bottom, right + 0.1, top) },
      ...[0, lower.top, upper.top].map((y, index) => ({
        id: `rack-${index + 1}`,
        polygon: box(STAGING, y, rackEnd, y + RACK_DEPTH),
      })),
      { id: 'thin-wall', polygon: box(wallX, 0, wallX + 0.01, dice.between(0.4, 0.8)) },
      { id: 'post', polygon: box(post[0], post[1], post[0] + 0.02, post[1] + 0.02) },
    ].map(placed),
    zones: [
      { id: 'charger', kind: 'keepout', polygon: box(STAGING - 0.4, band + 0.2, STAGING + 1, height) },
      { id: 'cage', kind: 'restricted', roles: ['supervisor'], polygon: box(rackEnd - 1, band, width, height) },
      {
        id: 'walkway',
        kind: 'limit',
        maxSpeed: dice.between(0.2, 0.5),
        maxTurnRate: 0.5,
        polygon: box(walkwayX, 0, walkwayX + 1, band),
      },
    ].map(placed),
    bays: [1.2, 3, 4.8].map((y, index) => posed({ id: `bay-${index + 1}`, pose: [0.75, y, 0] satisfies Pose })),
    robots: [posed({ id: 'picker-1', pose: [dice.between(2, 3), height - 2.1, dice.angle()] satisfies Pose })],
    cartons: cartons.map((carton, index) => posed({ id: `C-${index + 1}`, ...carton })),
    twin: { events: clutter },
    policy: { people: { presence: 'anywhere' } },
  });
}
