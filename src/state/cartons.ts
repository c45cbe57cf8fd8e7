import { distance, length, poseFromFrame } from '../../safety/geometry/plane.ts';
import { ASSUMED_FIT, moved, openErrorOf, possibleOffsets, soundPose } from '../../safety/localization/doubt.ts';
import { alike, bayOverhang, cartonGap } from '../../safety/plan/stroke.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import type { Snapshot } from '../../safety/schema/state.ts';
import type { Observation, SeenCarton } from '../log/records/observation.ts';

/** From this near, the camera is better than whatever was believed. */
const CLOSE_LOOK = 1.5;
const MOVED = 0.02;
const OTHER_SIZE = 0.03;

/** How far a sighting may be off. */
export function sightError(seen: SeenCarton): number {
  return MOVED + 0.015 * length(seen.pose[0], seen.pose[1]);
}

/** A carton as it is believed to be after a sighting, and whether it is not where or what it was thought to be. */
export function afterSighting(
  believed: Carton | undefined,
  seen: SeenCarton,
  base: Pose,
): { carton: Carton; isNews: boolean } {
  const pose = poseFromFrame(base, seen.pose);
  const { id, size, color } = seen;
  const elevation = Math.max(0, seen.elevation);
  if (!believed)
    return {
      carton: { id, pose, size, elevation, ...(color !== undefined && { color: color.slice(0, 200) }) },
      isNews: true,
    };

  const hasOtherSize = distance(size, believed.size) > OTHER_SIZE + sightError(seen);
  const hasOtherHeight = Math.abs(elevation - believed.elevation) > sightError(seen);
  const isNews = hasOtherSize || hasOtherHeight || cartonGap(pose, believed) > sightError(seen);
  if (!isNews && distance(pose, base) > CLOSE_LOOK) return { carton: believed, isNews };
  const carton = {
    ...believed,
    pose: alike(pose, believed.pose),
    ...(hasOtherSize && { size }),
    ...(hasOtherHeight && { elevation }),
  };
  return { carton, isNews };
}

/** A fresh look may put a carton that stands flush with the bay's edge this far outside it. */
const LOOK_ERROR = 0.015;

export function isInBay(bay: Bay, carton: Carton): boolean {
  return bayOverhang(bay, carton) <= LOOK_ERROR && Math.abs(carton.elevation - bay.elevation) <= 2 * MOVED;
}

/** How far a sighted carton sticks out of a bay, from the pose or from wherever the scan is sure that the robot stands. */
export function sightedOverhang(bay: Bay, seen: SeenCarton, { base, fit = ASSUMED_FIT }: Snapshot): number {
  if (!base) return Infinity;
  const { pose } = base;
  const from = (robot: Pose): number => bayOverhang(bay, { pose: poseFromFrame(robot, seen.pose), size: seen.size });
  const measured = Math.max(from(pose), from(moved(pose, fit.offset)) - fit.error) + fit.disputed;
  // Localization alone cannot show that a carton is in a bay, so it must be from every pose that the scan leaves open.
  const open = openErrorOf(fit) > 0 ? possibleOffsets(fit, 0) : [];
  return Math.max(measured, ...open.map((offset) => from(moved(pose, offset))));
}

/** A look shows a carton in its bay if, with the camera's error at that range, it cannot stick out by more than this. */
const MAX_OVERHANG = 0.03;

/** Whether one look, and nothing that was believed before it, shows a carton standing in a bay. */
export function isSeenInBay(bay: Bay, id: string, { cartons, readings }: Observation): boolean {
  const seen = cartons.find((each) => each.id === id);
  if (!seen || !soundPose(readings) || Math.abs(seen.elevation - bay.elevation) > 2 * MOVED) return false;
  return sightedOverhang(bay, seen, readings) + sightError(seen) - MOVED <= MAX_OVERHANG;
}

export function weightOf(mass: number): number {
  return 9.81 * mass;
}
