import { boxOf, poseFromFrame, rectangle } from '../geometry/plane.ts';
import { Shape } from '../geometry/shape.ts';
import type { Point, Pose } from '../schema/basics.ts';
import { GRIPPER } from '../schema/readings.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Load } from '../schema/state.ts';

/** An arm that is out by no more than this counts as stowed. */
export const STOWED = 0.005;
/** The same for one that a camera measures. */
export const SEEN_STOWED = 0.01;
const RAISED = 0.1;

export function frontEdge(robot: RobotSpec): number {
  return boxOf(robot.footprint).maxX;
}

/** How far the camera sees the arm out. 0 if it does not see it. */
export function seenExtension(robot: RobotSpec, camera: { fingertip?: number } | undefined): number {
  return camera?.fingertip === undefined ? 0 : Math.max(0, camera.fingertip - frontEdge(robot));
}

export function isGripping(arm: { opening: number }): boolean {
  return arm.opening > GRIPPER.wall / 4 && arm.opening < (GRIPPER.wall + GRIPPER.open) / 2;
}

/** Whether the lift holds a load higher than carrying it takes, which makes the robot top-heavy. */
export function isRaised(robot: RobotSpec, arm: { lift: number }): boolean {
  return arm.lift > robot.arm.deckHeight + RAISED;
}

export function fingertip(robot: RobotSpec, extension: number): Pose {
  return [frontEdge(robot) + extension, 0, 0];
}

/** In the base frame, like all shapes here. */
export function loadPose(robot: RobotSpec, load: Load, extension: number): Pose {
  return poseFromFrame(fingertip(robot, extension), load.grasp);
}

export function loadOutline(robot: RobotSpec, load: Load, extension: number): Point[] {
  return rectangle(loadPose(robot, load, extension), load.size);
}

export function armOutline(robot: RobotSpec, extension: number): Point[] {
  return rectangle(fingertip(robot, extension / 2), [extension, robot.arm.width]);
}

/** The extension that draws a load as far onto the deck as it needs, or as the deck allows. */
export function carryExtension(robot: RobotSpec, load: Load): number {
  return -Math.min(robot.arm.deck, boxOf(rectangle(load.grasp, load.size)).maxX + 0.01);
}

/** The footprint, with whatever of the arm and the load there is. */
export function bodyShape(robot: RobotSpec, load: Load | undefined, extension: number): Shape {
  const parts = [robot.footprint];
  if (extension > STOWED) parts.push(armOutline(robot, extension));
  if (load) parts.push(loadOutline(robot, load, extension));
  return new Shape(parts);
}
