import { clamp, edgesOf, poseFromFrame, poseIntoFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import type { Point, Polygon, Pose, Size } from '../schema/basics.ts';
import type { Joints, OwnArm, Span } from '../schema/own-arm.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Load } from '../schema/state.ts';
import { fingertip, loadPose } from './body.ts';
import type { ArmSweep } from './terms.ts';

/** In radians or metres. */
const JOINT_NOISE = 0.005;

export interface Misplaced {
  joint: string;
  position: number;
  span: Span;
}

/** How far a value lies outside a span. */
export function beyond(value: number, [low, high]: Span): number {
  return Math.max(0, low - value, value - high);
}

/** The first joint that is outside its span, or is not reported. */
export function misplacedJoint(
  arm: OwnArm,
  joints: Joints,
  spanOf: (limits: OwnArm['joints'][string], joint: string) => Span,
): Misplaced | undefined {
  return Object.entries(arm.joints)
    .map(([joint, limits]) => ({ joint, position: joints[joint] ?? Number.NaN, span: spanOf(limits, joint) }))
    .find(({ position, span }) => beyond(position, span) !== 0);
}

export function unstowedJoint(arm: OwnArm, joints: Joints, isLoaded: boolean): Misplaced | undefined {
  return misplacedJoint(arm, joints, ({ stowed, carrying = stowed }) => (isLoaded ? carrying : stowed));
}

/** Whether the arm is in either of the poses in which the base may drive. */
export function isArmIn(arm: OwnArm, joints: Joints): boolean {
  return !(unstowedJoint(arm, joints, false) && unstowedJoint(arm, joints, true));
}

/** A joint that was outside its range at the decision must be able to come back. */
export function jointOutOfRange(
  arm: OwnArm,
  joints: Joints,
  atDecision: Joints = {},
  rounding = 0,
): Misplaced | undefined {
  const slack = JOINT_NOISE + rounding;
  return misplacedJoint(arm, joints, ({ range: [low, high] }, joint) => {
    const was = atDecision[joint] ?? (low + high) / 2;
    return [Math.min(low, was) - slack, Math.max(high, was) + slack];
  });
}

/** Whether the gripper holds something, by each sensor that the profile names for that. */
export function holdReadings(
  { evidence }: OwnArm,
  { ownArm, force }: { ownArm?: { isLoaded?: boolean }; force?: { lift: number } },
): boolean[] {
  return [
    ...(evidence.load ? [ownArm?.isLoaded === true] : []),
    ...(evidence.weight === undefined ? [] : [force !== undefined && force.lift >= evidence.weight]),
  ];
}

/** A carton as the load, at a pose in the base frame. An own arm has no extension, so the grasp is from the front edge. */
export function loadAt(robot: RobotSpec, { id, size }: Pick<Load, 'id' | 'size'>, pose: Pose): Load {
  return { id, size, grasp: poseIntoFrame(fingertip(robot, 0), pose) };
}

/** The arm moves a carton without turning it. */
export function carried(robot: RobotSpec, { carry }: OwnArm, carton: Pick<Load, 'id' | 'size'>, pose: Pose): Load {
  return loadAt(robot, carton, [carry[0], carry[1], pose[2]]);
}

/** Where the load is set down when the arm aims for `goal`. Both are on the map. */
export function ownPlacement(robot: RobotSpec, { reach }: OwnArm, base: Pose, load: Load, goal: Pose): Pose {
  const [x, y] = poseIntoFrame(base, goal);
  return poseFromFrame(base, [clamp(x, ...reach.x), clamp(y, ...reach.y), loadPose(robot, load, 0)[2]]);
}

function wayOf(from: Pose, to: Pose, size: Size): Polygon[] {
  const shifted = ([x, y]: Point): Point => [x + to[0] - from[0], y + to[1] - from[1]];
  const corners = rectangle(from, size);
  return [corners, ...edgesOf(corners).map(([a, b]) => [a, b, shifted(b), shifted(a)])];
}

/** The base, the arm's area, and the carton all along its way. */
export function sweptShape(robot: RobotSpec, { arm, carton }: Pick<ArmSweep, 'arm' | 'carton'>): Shape {
  const way = carton ? wayOf(carton.pose, [arm.carry[0], arm.carry[1], 0], carton.size) : [];
  return new Shape([robot.footprint, arm.area, ...way]);
}
