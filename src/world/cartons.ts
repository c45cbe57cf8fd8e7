import { poseGap } from '../../safety/geometry/motion.ts';
import { distance, length, poseFromFrame, wrapAngle } from '../../safety/geometry/plane.ts';
import { bayOverhang } from '../../safety/plan/stroke.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import type { SeenCarton } from '../records/observation.ts';

/** From this near, the camera is better than whatever was believed. */
const CLOSE_LOOK = 1.5;
const MOVED = 0.02;
const OTHER_SIZE = 0.03;

/** How far a sighting may be off. */
export function sightError(seen: SeenCarton): number {
  return MOVED + 0.015 * length(seen.pose[0], seen.pose[1]);
}

/** The yaw of a box, which looks the same after half a turn, as near to `like` as it can be given. */
function alike(pose: Pose, like: Pose): Pose {
  return [pose[0], pose[1], wrapAngle(like[2] + wrapAngle(2 * (pose[2] - like[2])) / 2)];
}

/** How far the corners of a carton lie from where they were thought to be. */
export function cartonGap(pose: Pose, believed: Pick<Carton, 'pose' | 'size'>): number {
  return poseGap(alike(pose, believed.pose), believed.pose, length(...believed.size) / 2);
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

export function weightOf(mass: number): number {
  return 9.81 * mass;
}
