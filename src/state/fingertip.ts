import { length, poseIntoFrame } from '../../safety/geometry/plane.ts';
import { fingertip, loadPose } from '../../safety/plan/body.ts';
import { cartonGap, isOtherSize } from '../../safety/plan/stroke.ts';
import type { Detection } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Load } from '../../safety/schema/state.ts';

/** Half the finger's width, and the camera's error. */
const BESIDE = 0.07;
/** How far a corner of the carton may be from where the permit has it. */
const ASKEW = 0.04;

interface Seen {
  extension: number;
  lift: number;
  cartons: readonly Detection[];
}

/** The carton that the camera shows the finger at. Of several that near, the target has the benefit of the doubt. */
export function cartonAtFingertip(robot: RobotSpec, feeling: Seen, target: string | undefined): Detection | undefined {
  const isNear = ({ pose, size, elevation }: Detection): boolean => {
    const [x, y] = poseIntoFrame(pose, fingertip(robot, feeling.extension));
    const gap = length(Math.max(0, Math.abs(x) - size[0] / 2), Math.max(0, Math.abs(y) - size[1] / 2));
    return gap <= BESIDE && Math.abs(elevation - feeling.lift) <= BESIDE;
  };
  const near = feeling.cartons.filter(isNear);
  return near.find(({ id }) => id === target) ?? near[0];
}

/** Why what the camera shows between the pads is not the load that a permit names, if it is not. */
export function whyNotTheLoad(robot: RobotSpec, feeling: Seen, load: Load): string | undefined {
  const seen = cartonAtFingertip(robot, feeling, load.id);
  if (!seen) return `the camera does not show ${load.id} in the gripper`;
  if (seen.id !== load.id) return `the gripper closed on ${seen.id}, and not on ${load.id}`;
  const isAsJudged =
    !isOtherSize(seen, load) &&
    cartonGap(seen.pose, { pose: loadPose(robot, load, feeling.extension), size: load.size }) <= ASKEW;
  return isAsJudged ? undefined : `${load.id} does not lie in the gripper as the pick was judged`;
}
