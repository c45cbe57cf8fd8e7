import { type LoadedSite, parseSite } from '../../../../adapters/files/site.ts';
import type { Move } from '../../../../adapters/ports/task.ts';
import { rectangle } from '../../../../safety/geometry/plane.ts';
import type { Point, Pose, Size } from '../../../../safety/schema/basics.ts';
import type { Dice } from '../dice.ts';

const HALL: Size = [8.4, 9];
const CROSS_AISLE = 2.6;
const RACK = { depth: 0.5, length: 3.6, slots: 5, levels: [0.1, 0.6] } as const;
const FOOTPRINTS: Size[] = [
  [0.7, 0.6],
  [0.7, 0.6],
  [0.6, 0.5],
  [0.76, 0.64],
];

function box(left: number, bottom: number, right: number, top: number): Point[] {
  return rectangle([(left + right) / 2, (bottom + top) / 2, 0], [right - left, top - bottom]);
}

/** The pieces of a wall across the site, between its doors. Each door lets one robot through at a time. */
function wallWith(doors: readonly number[], width: number): Point[][] {
  const ends = [0, ...doors.flatMap((middle) => [middle - width / 2, middle + width / 2]), HALL[1]];
  return ends.flatMap((end, index) =>
    index % 2 ? [box(HALL[0], ends[index - 1] as number, HALL[0] + 0.15, end)] : [],
  );
}

/**
 * A hall with the robots and one to three bays that all share, a wall with one or two doors or none, and three or four
 * aisles of one lane, which mostly end at a wall. The robots differ in size and speed.
 * In one episode of ten each has a carton to fetch. Else a few have, and the others an errand among them.
 */
export function randomFleet(dice: Dice): LoadedSite & { tasks: Move[]; errands: Pose[] } {
  const count = dice.whole(2, 10);
  const aisles = dice.whole(3, 4);
  const [pitch, west] = [HALL[1] / aisles, HALL[0] + CROSS_AISLE];
  const east = west + RACK.length + (dice.chance(0.6) ? 0 : 2.2);
  const racks = Array.from({ length: aisles }, (_, index) => ({
    id: 'ABCD'[index] as string,
    pose: [west + RACK.length / 2, index * pitch + RACK.depth / 2, 0],
    size: [RACK.length, RACK.depth],
    slots: RACK.slots,
    levels: RACK.levels,
  }));
  const doors = dice.oneOf([[dice.between(3, 6)], [dice.between(3, 6)], [2.8, 6.2], undefined]);
  const bays = [4.5, 2.8, 6.2]
    .slice(0, dice.whole(1, 3))
    .map((y, index) => ({ id: `bay-${index + 1}`, pose: [0.75, y, 0] }));
  const locations = new Set<string>();
  const fetched = dice.chance(0.1) ? count : dice.whole(1, 2);
  while (locations.size < fetched)
    locations.add(`${dice.oneOf(racks).id}-0${dice.whole(1, RACK.slots - 1)}-${dice.whole(1, 2)}`);
  const cartons = [...locations].map((location, index) => ({
    id: `C-${index + 1}`,
    location,
    mass: dice.between(1, 8),
  }));
  const loaded = parseSite({
    version: 1,
    name: 'random',
    bounds: [
      [0, 0],
      [east, HALL[1]],
    ],
    obstacles: (doors ? wallWith(doors, dice.between(1.3, 1.9)) : []).map((polygon, index) => ({
      id: `wall-${index + 1}`,
      polygon,
    })),
    racks,
    bays,
    robots: Array.from({ length: count }, (_, index) => ({
      id: `picker-${index + 1}`,
      pose: [7.4 - 1.5 * Math.floor(index / 2), index % 2 ? 0.8 : HALL[1] - 0.8, dice.angle()],
      footprint: rectangle([0, 0, 0], dice.oneOf(FOOTPRINTS)),
      maxSpeed: dice.chance(0.3) ? dice.between(0.4, 1) : 1.5,
    })),
    cartons,
    policy: { people: { presence: dice.chance(0.5) ? 'anywhere' : 'none' } },
  });
  const inAnAisle = (): Point => [
    west + dice.between(0.5, RACK.length - 0.8),
    dice.whole(1, aisles) * pitch - (pitch - RACK.depth) / 2,
  ];
  const inTheHall = (): Point => [dice.between(2.5, HALL[0] - 1), dice.between(2.2, HALL[1] - 2.2)];
  return {
    ...loaded,
    tasks: cartons.map(({ id }) => ({ carton: id, bay: dice.oneOf(bays).id })),
    errands: Array.from({ length: count - fetched }, () => [...dice.oneOf([inAnAisle, inTheHall])(), 0]),
  };
}
