import { isOnRobot } from '../../safety/fleet/neighbours.ts';
import { fromFrame, intoFrame, length, poseFromFrame, rectangle } from '../../safety/geometry/plane.ts';
import type { Shape } from '../../safety/geometry/shape.ts';
import { isExplained, scanPoints } from '../../safety/monitor/scan.ts';
import type { Point, Pose } from '../../safety/schema/basics.ts';
import type { ScanReading } from '../../safety/schema/readings.ts';
import type { Obstacle } from '../../safety/schema/site.ts';
import { isSolid } from '../../safety/space/region.ts';
import type { Space } from '../../safety/space/space.ts';
import { CELL } from '../log/records/observation.ts';

/** Only what is this near is noted. What lies farther off may be gone before it matters. */
const NOTED_WITHIN = 3;
/** What has not been seen again for this long is forgotten, or a person seen once would block an aisle for ever. */
export const REMEMBERED_FOR = 300;
const SEEN_THROUGH = 0.15;
const PERSON = 0.45;

const SEEN = 'something seen';

/** Whether only a scan vouches for it, unlike the space that stands in for a withheld carton. */
export function mayClear({ id }: Obstacle): boolean {
  return id === SEEN;
}

export interface Cell {
  index: Point;
  seenAt: number;
  obstacle: Obstacle;
}

export const centreOf = (index: Point): Point => [(index[0] + 0.5) * CELL, (index[1] + 0.5) * CELL];

export function cellAt(index: Point, seenAt: number): Cell {
  const polygon = rectangle([...centreOf(index), 0], [CELL, CELL]);
  return { index, seenAt, obstacle: { id: SEEN, polygon } };
}

export interface Look {
  at: number;
  pose: Pose;
  scans: readonly ScanReading[];
  /** Map and inventory, without the occupied cells. */
  known: Space;
  /** In the base frame. */
  people: readonly Point[];
  body: Shape;
}

function rangeToward(scan: ScanReading, pose: Pose, point: Point): { range: number; measured: number } {
  const [x, y] = intoFrame(poseFromFrame(pose, scan.origin))(point);
  const turn = (((Math.atan2(y, x) - scan.angleMin) % (2 * Math.PI)) + 2 * Math.PI) % (2 * Math.PI);
  const beams = [Math.floor(turn / scan.angleStep), Math.ceil(turn / scan.angleStep)];
  const measured = Math.min(
    ...beams.map((beam) =>
      Math.min(scan.rangeMax, scan.ranges[beam % Math.round((2 * Math.PI) / scan.angleStep)] ?? 0),
    ),
  );
  return { range: length(x, y), measured };
}

/** The cells in which something unexplained stood for the whole of a look. Whatever walks by is left out. */
export function occupiedCells({ pose, scans, known, people, body }: Look): Point[] {
  const [first, last] = [scans[0], scans.at(-1)];
  if (!first || !last) return [];
  const cells = new Map<string, Point>();
  for (const point of scanPoints(last, NOTED_WITHIN)) {
    if (isExplained(known, pose, point) || body.covers(point) || isOnRobot(last, point)) continue;
    if (people.some(([x, y]) => length(x - point[0], y - point[1]) < PERSON)) continue;
    const place = fromFrame(pose, point);
    const { range, measured } = rangeToward(first, pose, place);
    if (!(Math.abs(measured - range) < CELL)) continue;
    const index: Point = [Math.floor(place[0] / CELL), Math.floor(place[1] / CELL)];
    cells.set(String(index), index);
  }
  return [...cells.values()];
}

/** The cells that the scan now sees through, that a carton now explains, or that are too old. */
export function clearedCells({ at, pose, scans, known }: Look, cells: Iterable<Cell>): Point[] {
  const scan = scans.at(-1);
  const isGone = ({ index, seenAt }: Cell): boolean => {
    const centre = centreOf(index);
    if (Math.abs(at - seenAt) > REMEMBERED_FOR || !known.isClear(centre, CELL, isSolid)) return true;
    const sight = scan && rangeToward(scan, pose, centre);
    return sight !== undefined && sight.measured > sight.range + SEEN_THROUGH;
  };
  return [...cells].filter(isGone).map(({ index }) => index);
}
