import { length, poseIntoFrame } from '../../safety/geometry/plane.ts';
import { fingertip } from '../../safety/plan/body.ts';
import type { Detection } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Feeling } from './arm.ts';

/** Half the finger's width, and the camera's error. */
const BESIDE = 0.07;

/** The carton that the camera shows the finger at. Of several that near, the target has the benefit of the doubt. */
export function cartonAtFingertip(robot: RobotSpec, feeling: Feeling, target: string | undefined): string | undefined {
  const isNear = ({ pose, size, elevation }: Detection): boolean => {
    const [x, y] = poseIntoFrame(pose, fingertip(robot, feeling.extension));
    const gap = length(Math.max(0, Math.abs(x) - size[0] / 2), Math.max(0, Math.abs(y) - size[1] / 2));
    return gap <= BESIDE && Math.abs(elevation - feeling.lift) <= BESIDE;
  };
  const near = feeling.cartons.filter(isNear).map(({ id }) => id);
  return near.find((id) => id === target) ?? near[0];
}
