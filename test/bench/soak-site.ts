// A warehouse built around the locations of the public pick list, which has coordinates but no map, bays or masses.

import { parse } from 'csv-parse/sync';
import seedrandom from 'seedrandom';
import { parseSite } from '../../adapters/files/site.ts';
import { cartonSchema } from '../../safety/schema/site.ts';
import { atFace, slotOf } from '../../safety/space/racks.ts';

const BAYS = 4;
/** Columns of locations that are nearer than this stand back to back. The rest have an aisle between them. */
const BACK_TO_BACK = 1.5;
/** From the middle of a carton to the face of its rack. */
const FACE = 0.15;
const LEVELS = [0.1, 0.6, 1.1];
const SLOT_WIDTH = 0.7;

/** The place and the bay of each row, by its line in the file. An order's lines share a bay. */
export function rowsOf(bytes, bays = BAYS) {
  const rows = parse(bytes, { columns: true, info: true });
  return new Map(
    rows.map(({ record, info }) => [
      info.lines,
      { place: JSON.parse(record.Coord), bay: `bay-${1 + (Number(record.OrderNumber) % bays)}` },
    ]),
  );
}

/** Bays line the south wall and then the north one. A fleet starts in columns, west and east of the racks in turn. */
function apronsOf(robots, bays, { west, east, south, north }) {
  const middle = (west + east) / 2;
  const perWall = bays > BAYS ? Math.ceil(bays / 2) : bays;
  const bayAt = (index) => [
    middle + 3 * ((index % perWall) - (perWall - 1) / 2),
    index < perWall ? south - 5.2 : north + 5.2,
    0,
  ];
  const startAt = (index) => {
    const [row, away] = [Math.floor(index / 2) % 10, 4.5 + 3.2 * Math.floor(index / 20)];
    return [index % 2 ? east + away : west - away, south + ((north - south) * ((3 * row) % 10)) / 9, 0];
  };
  return {
    bays: Array.from({ length: bays }, (_, index) => bayAt(index)),
    robots: robots === 1 ? [[middle, south - 3.2, 0]] : Array.from({ length: robots }, (_, index) => startAt(index)),
  };
}

export function siteAround(places, { robots = 1, bays = BAYS } = {}) {
  const xs = [...new Set(places.map(([x]) => x))].sort((a, b) => a - b);
  const ys = places.map(([, y]) => y);
  const [west, east, south, north] = [xs[0], xs.at(-1), Math.min(...ys) - 0.5, Math.max(...ys) + 0.5];
  const gaps = xs.slice(1).map((x, index) => [xs[index], x]);
  const pairs = gaps.filter(([left, right]) => right - left < BACK_TO_BACK);
  const aisles = gaps.filter((gap) => !pairs.includes(gap)).map(([left, right]) => (left + right) / 2);
  const aisle = aisles[Math.floor(aisles.length / 3)] ?? east + 1.5;
  const across = (y) => [
    [west - 2, y],
    [east + 2, y],
  ];
  const along = (x) => [
    [x, north + 2],
    [x, south - 2],
  ];
  const aprons = apronsOf(robots, bays, { west, east, south, north });
  const [columns, rows] = [0, 1].map((axis) => [...aprons.bays, ...aprons.robots].map((pose) => pose[axis]));
  return parseSite({
    version: 1,
    name: 'soak',
    bounds: [
      [Math.min(west - 1.2, ...columns) - 1.8, south - 7],
      [Math.max(east + 1.2, ...columns) + 1.8, Math.max(north + 1.2, ...rows) + 1.8],
    ],
    racks: xs.map((x, index) => {
      const pair = pairs.find((each) => each.includes(x));
      const opens = (pair ? pair[0] === x : x === east) ? -1 : 1;
      const depth = pair ? (pair[1] - pair[0]) / 2 + FACE : 0.5;
      return {
        id: `R${index + 1}`,
        pose: [x + opens * (FACE - depth / 2), (south + north) / 2, (-opens * Math.PI) / 2],
        size: [north - south, depth],
        slots: Math.floor((north - south) / SLOT_WIDTH),
        levels: LEVELS,
      };
    }),
    bays: aprons.bays.map((pose, index) => ({ id: `bay-${index + 1}`, pose })),
    robots: aprons.robots.map((pose, index) => ({ id: `picker-${index + 1}`, pose })),
    twin: {
      people: [
        { id: 'front-walker', route: across(south - 1.5), speed: 1.2, pause: 10 },
        { id: 'back-walker', route: across(north + 1.5), speed: 1.4, pause: 5 },
        { id: 'aisle-walker', route: along(aisle), speed: 1, pause: 20 },
      ],
    },
  });
}

/** One carton for each that the lines ask for, with a truth that is a little off what the inventory says. */
export function cartonsFor(lines, rows, { racks }, seed) {
  const random = seedrandom(`soak ${seed}`);
  const within = (reach) => reach * (2 * random() - 1);
  return lines.flatMap(({ line, sku, quantity }) =>
    Array.from({ length: quantity }, (_, unit) => {
      const [x, y] = rows.get(line).place;
      const mass = 1 + Math.floor(7 * random());
      const level = 1 + Math.floor(LEVELS.length * random());
      const away = ({ pose }) => Math.hypot(pose[0] - x, pose[1] - y);
      const [rack] = racks.toSorted((a, b) => Math.abs(a.pose[0] - x) - Math.abs(b.pose[0] - x));
      const [slot] = Array.from({ length: rack.slots }, (_, at) => slotOf(rack, at + 1, level)).sort(
        (a, b) => away(a) - away(b),
      );
      const placed = { pose: atFace(slot, [0.4, 0.3]), elevation: slot.elevation };
      const carton = cartonSchema.parse({ id: `L${line}-${unit + 1}`, sku, ...placed, mass });
      const pose = placed.pose.map((value, axis) => value + within([0.01, 0.03, 0.05][axis]));
      return { carton, truth: { mass: mass * (1 + within(0.15)), pose } };
    }),
  );
}
