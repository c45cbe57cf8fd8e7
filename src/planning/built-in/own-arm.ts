import { poseFromFrame, poseIntoFrame } from '../../../safety/geometry/plane.ts';
import { holdReadings, unstowedJoint } from '../../../safety/plan/own-arm.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { OwnArm, Span } from '../../../safety/schema/own-arm.ts';
import type { State } from '../../../safety/schema/state.ts';

const middle = ([low, high]: Span): number => (low + high) / 2;

/**
 * The pose of the base that has a place within the arm's reach, at this share of the way out, and turned by `yaw`
 * from the base's heading. The arm may reach ahead or to a side.
 */
export function ownDock({ reach: { x, y } }: OwnArm, place: Pose, share: number, yaw = 0): Pose {
  const outward = (span: Span): number => middle(span) + Math.sign(middle(span)) * (share - 0.5) * (span[1] - span[0]);
  const isAhead = Math.abs(middle(x)) >= Math.abs(middle(y));
  const spot: Pose = isAhead ? [outward(x), middle(y), yaw] : [middle(x), outward(y), yaw];
  return poseFromFrame(place, poseIntoFrame(spot, [0, 0, 0]));
}

/** Whether the robot's own arm, if it has one, is stowed and holds what it is believed to hold. */
export function isOwnArmReady({ abilities: { ownArm }, readings, load }: State): boolean {
  if (!ownArm || !readings.ownArm) return true;
  const isLoaded = load !== undefined;
  const isAsBelieved = holdReadings(ownArm, readings).every((isHeld) => isHeld === isLoaded);
  return isAsBelieved && !unstowedJoint(ownArm, readings.ownArm.joints, isLoaded);
}
