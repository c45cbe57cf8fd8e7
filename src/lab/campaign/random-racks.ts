import { type LoadedSite, parseSite } from '../../../adapters/files/site.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import { boxOf, fromFrame, grow, poseFromFrame, rectangle } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Dice } from './dice.ts';

const STAGING = 4;
const CROSS_AISLE = 2;
const SLOTS = 4;
/** The lower shelves of a rack may be this near together, and the upper ones always take any carton. */
const PITCH = { low: [0.3, 0.5], roomy: [0.5, 0.6] } as const;

/**
 * An aisle between two racks of three levels, at any angle, beside a staging area with two bays. Half of the locations
 * hold cartons, some so tall that they fit no lower level. Each task can be done: that follows from the measures here.
 */
export function randomRacks(dice: Dice): LoadedSite & { tasks: Move[] } {
  const [pitch, depth, aisle] = [dice.between(0.56, 0.8), dice.between(0.5, 0.8), dice.between(1.3, 2.2)];
  const [width, height] = [STAGING + SLOTS * pitch + CROSS_AISLE, 2 * depth + aisle + 2];
  const frame: Pose = [dice.between(-20, 20), dice.between(-20, 20), dice.chance(0.5) ? 0 : dice.angle()];
  const middle = STAGING + (SLOTS * pitch) / 2;
  const rackAt = (id: string, pose: Pose) => {
    const first = dice.between(0, 0.15);
    const second = first + dice.between(...PITCH.low);
    const levels = [first, second, second + dice.between(...PITCH.roomy)];
    return { id, pose: poseFromFrame(frame, pose), size: [SLOTS * pitch, depth], slots: SLOTS, levels };
  };
  const racks = [rackAt('A', [middle, depth / 2, 0]), rackAt('B', [middle, 1.5 * depth + aisle, Math.PI])];

  const places = racks.flatMap(({ id }) =>
    [1, 2, 3].flatMap((level) =>
      Array.from({ length: SLOTS }, (_, slot) => ({ location: `${id}-0${slot + 1}-${level}`, level })),
    ),
  );
  const taken = places.filter((_, index) => index === SLOTS || dice.chance(0.5));
  const free = places.filter((place) => place.level > 1 && !taken.includes(place));
  const cartons = taken.map(({ location, level }, index) => ({
    id: `C-${index + 1}`,
    location,
    size: [dice.between(0.25, 0.4), dice.between(0.2, 0.32)],
    height: level === 1 ? dice.between(0.08, 0.14) : dice.between(0.15, 0.38),
    mass: dice.between(0.5, 11),
  }));
  const tasks = cartons.map(({ id }) => ({
    carton: id,
    bay: (dice.chance(0.5) && free.splice(dice.whole(0, free.length - 1), 1)[0]?.location) || `bay-${dice.whole(1, 2)}`,
  }));

  const wall = (id: string, pose: Pose, length: number) => ({
    id,
    polygon: rectangle(poseFromFrame(frame, pose), [length, 0.1]),
  });
  const corners = rectangle([width / 2, height / 2, 0], [width, height]).map((corner) => fromFrame(frame, corner));
  const { minX, minY, maxX, maxY } = grow(boxOf(corners), 0.3);
  const loaded = parseSite({
    version: 1,
    name: 'random racks',
    bounds: [
      [minX, minY],
      [maxX, maxY],
    ],
    obstacles: [
      wall('south-wall', [width / 2, -0.06, 0], width),
      wall('north-wall', [width / 2, height + 0.05, 0], width),
      wall('west-wall', [-0.05, height / 2, Math.PI / 2], height),
      wall('east-wall', [width + 0.05, height / 2, Math.PI / 2], height),
    ],
    racks,
    bays: [1, 3].map((y, index) => ({ id: `bay-${index + 1}`, pose: poseFromFrame(frame, [0.75, y, 0]) })),
    robots: [{ id: 'picker-1', pose: poseFromFrame(frame, [dice.between(2.3, 3), height / 2, dice.angle()]) }],
    cartons,
    policy: { people: { presence: 'anywhere' } },
  });
  return { ...loaded, tasks };
}
