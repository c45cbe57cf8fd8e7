import { distance, fromFrame, intoFrame, wrapAngle } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { ScanReading } from '../schema/readings.ts';
import type { RobotSpec, Site } from '../schema/site.ts';
import { chartOf } from './chart.ts';
import { allowanceOf, FENCE_REACH, fitScan, startsAround, startsWithin } from './fit.ts';
import { offsetOf, returnsOf } from './match.ts';

/** What would make a scan fit, that does not fit at the robot's pose. */
export interface Remedy {
  /** To add to the pose. */
  offset: Pose;
  /** Whether that is the same as turning the map back by `offset[2]` about its origin. */
  isMapYaw: boolean;
}

const REACH = 22;
const MAP_YAW_STEP = 0.02;
/** In metres, and in radians. */
const SAME = { place: 0.3, turn: 0.01 } as const;

function turnedAbout([x, y]: Pose, turn: number, pose: Pose): Pose {
  return [...fromFrame([x, y, turn], intoFrame([x, y, 0])(pose)), pose[2] + turn];
}

/** Searches far and wide, which takes a good part of a second, for the pose at which a scan fits. */
export function remedyFor(site: Site, robot: RobotSpec, scan: ScanReading, claimed: Pose): Remedy | undefined {
  const origin = site.map?.origin;
  const yaws = origin
    ? Array.from({ length: (2 * Math.PI) / MAP_YAW_STEP }, (_, step) =>
        turnedAbout(origin, step * MAP_YAW_STEP, claimed),
      )
    : [];
  const { best, misfit } = fitScan({
    chart: chartOf(site),
    returns: returnsOf(scan),
    claimed,
    expected: claimed,
    walls: 0,
    allowed: allowanceOf(site.policy, robot),
    starts: (near) => [...startsAround(claimed, near), ...startsWithin(claimed, REACH), ...yaws],
    fenceReach: FENCE_REACH,
    hasBeenHeld: false,
  });
  if (misfit !== 'elsewhere') return undefined;
  const turn = wrapAngle(best.pose[2] - claimed[2]);
  const isMapYaw =
    origin !== undefined &&
    distance(best.pose, claimed) > SAME.place &&
    distance(turnedAbout(origin, turn, claimed), best.pose) < SAME.place + SAME.turn * distance(origin, claimed);
  return { offset: offsetOf(best, claimed), isMapYaw };
}
