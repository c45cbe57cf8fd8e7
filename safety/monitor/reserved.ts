import { holdsDisc } from '../fleet/capsule.ts';
import { placeErrorOf } from '../fleet/reservation.ts';
import { poseAlong } from '../geometry/motion.ts';
import { StoppingPath, slowTo } from './braking.ts';
import { type Check, type DriveMoment, hold } from './moment.ts';

const STEP = 0.02;
const WAITING = 'it waits for space that another robot needs';

/** In a fleet, keeps the robot so slow that it would come to rest within the space that it has been granted. */
export const checkReserved: Check<DriveMoment> = (moment) => {
  const { robot, shape, pose, fit, readings, reserved } = moment;
  if (!reserved) return undefined;
  const radius = shape.radius + placeErrorOf(robot, fit);
  if (!holdsDisc(reserved, pose, radius)) return hold('reserved', WAITING);
  const path = new StoppingPath(moment, readings.now - readings.base.at, pose);
  const steps = Math.ceil(Math.abs(path.motion.distance) / STEP);
  for (let step = 1; step <= steps; step += 1) {
    if (!holdsDisc(reserved, poseAlong(path.motion, step / steps), radius))
      return slowTo(path.scaleFor((step - 1) / steps), moment, 'reserved', WAITING);
  }
  return undefined;
};
