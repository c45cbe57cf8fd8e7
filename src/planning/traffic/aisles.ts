import { distance, fromFrame, intoFrame } from '../../../safety/geometry/plane.ts';
import { isMapped } from '../../../safety/monitor/scan.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Carton, Site } from '../../../safety/schema/site.ts';
import { slotAt } from '../../../safety/space/racks.ts';
import type { Space } from '../../../safety/space/space.ts';

/** In metres: from a rack's face to a robot that picks from it, and from a rack's end to where the robot can turn. */
const STAND_OFF = 0.75;
/** Two robots that are nearer than this, across an aisle or along it, cannot pass each other. */
export const LANE = 1.5;

/** The lane along a rack's face. Places on it are in metres from its middle. */
export interface Aisle {
  pose: Pose;
  half: number;
  /** Those of its two ends that lead anywhere. */
  mouths: number[];
}

/** Where a robot stands to pick a carton. */
export interface Stop {
  place: Point;
  aisle?: Aisle;
}

export function stopFor(site: Site, space: Space, carton: Carton): Stop {
  const rack = slotAt(site, carton)?.rack;
  if (!rack) return { place: [carton.pose[0], carton.pose[1]] };
  const pose: Pose = [...fromFrame(rack.pose, [0, rack.size[1] / 2 + STAND_OFF]), rack.pose[2]];
  const half = rack.size[0] / 2 + STAND_OFF;
  const mouths = [-half, half].filter((end) => space.isClear(fromFrame(pose, [end, 0]), STAND_OFF / 2, isMapped));
  return { place: fromFrame(pose, [intoFrame(pose)(carton.pose)[0], 0]), aisle: { pose, half, mouths } };
}

/** Where on the aisle a point is, if it is on it. */
export function placeOn({ pose, half }: Aisle, point: Point | Pose): number | undefined {
  const [along, across] = intoFrame(pose)(point);
  return Math.abs(along) <= half && Math.abs(across) < LANE ? along : undefined;
}

/** The shortest way between a stop and a point: its metres, and where it leaves the aisle or else ends on it. */
export function wayBetween({ place, aisle }: Stop, point: Point | Pose): { metres: number; via: Point } {
  if (!aisle || aisle.mouths.length === 0) return { metres: distance(place, point), via: place };
  if (placeOn(aisle, point) !== undefined) return { metres: distance(place, point), via: [point[0], point[1]] };
  const ways = aisle.mouths
    .map((end) => fromFrame(aisle.pose, [end, 0]))
    .map((via) => ({ metres: distance(place, via) + distance(via, point), via }));
  return ways.reduce((best, way) => (way.metres < best.metres ? way : best));
}
