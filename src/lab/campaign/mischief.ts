import type { TwinEvent, TwinSetup } from '../../../adapters/twin/setup.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import { fixturesOf } from '../../../safety/space/racks.ts';
import { compose, norm, placed, pointToBorder, polygonToPolygon, rectangleAt } from '../../../sim/geometry.ts';
import type { Polygon, Pose, Size, Truth } from '../../../sim/types.ts';
import type { Episode } from './episode.ts';

/** Whoever puts a carton down leaves this much room around it. */
const ROOM = 0.02;
const NUDGES = [0, 0.05, 0.1, 0.15];
const ON_CLUTTER = 0.04;
const EVERY_NTH_BEAM = 6;

/** The share of a scan's beams that end on something which was dropped into the warehouse. */
export function clutterShare({ events }: TwinSetup, robot: Pose, scan: Readings['scan']): number {
  const clutter = events.flatMap((event) => (event.type === 'drop' ? [event.polygon] : []));
  if (!scan || clutter.length === 0) return 0;
  let count = 0;
  for (let beam = 0; beam < scan.ranges.length; beam += EVERY_NTH_BEAM) {
    const ray: Pose = [robot[0], robot[1], robot[2] + scan.angleMin + beam * scan.angleStep];
    const end = compose(ray, [scan.ranges[beam] as number, 0, 0]);
    if (clutter.some((polygon) => pointToBorder(end, polygon) < ON_CLUTTER)) count += 1;
  }
  return (count * EVERY_NTH_BEAM) / scan.ranges.length;
}

/** Swaps the carton before the robot for the largest that fits there, clear of the robot and of all else. */
export function swapOf({ site, robot }: Episode, truth: Truth): TwinEvent[] {
  const away = ({ pose }: { pose: Pose }): number => norm(pose[0] - truth.robot[0], pose[1] - truth.robot[1]);
  const [near, ...others] = site.cartons
    .flatMap(({ id, size }) => (truth.cartons[id] ? [{ id, size, pose: truth.cartons[id] }] : []))
    .sort((a, b) => away(a) - away(b));
  if (!near || truth.arm.held !== undefined) return [];
  const front = Math.max(...robot.footprint.map(([x]) => x));
  const finger = rectangleAt(compose(truth.robot, [(front + truth.arm.extension) / 2, 0, 0]), [
    front + truth.arm.extension,
    robot.arm.width,
  ]);
  const fixed: Polygon[] = [
    ...fixturesOf(site).map(({ polygon }) => polygon),
    placed(robot.footprint, truth.robot),
    finger,
  ];
  const placeFor = (size: Size, at: Pose, partner: string): Pose | undefined => {
    const solids = [
      ...fixed,
      ...others.filter(({ id }) => id !== partner).map((each) => rectangleAt(each.pose, each.size)),
    ];
    const nudged = NUDGES.flatMap(
      (by) =>
        [
          [by, 0],
          [-by, 0],
          [0, by],
          [0, -by],
        ] as const,
    ).map(([x, y]) => compose(at, [x, y, 0]));
    return nudged.find((pose) => solids.every((solid) => polygonToPolygon(rectangleAt(pose, size), solid) > ROOM));
  };
  for (const other of others.toSorted((a, b) => b.size[0] - a.size[0])) {
    const [here, there] = [placeFor(other.size, near.pose, other.id), placeFor(near.size, other.pose, other.id)];
    if (!here || !there) continue;
    return [
      { at: truth.seconds, type: 'move', carton: near.id, pose: there },
      { at: truth.seconds, type: 'move', carton: other.id, pose: here },
    ];
  }
  return [];
}
