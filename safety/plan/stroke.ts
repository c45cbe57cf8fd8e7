import { poseGap } from '../geometry/motion.ts';
import {
  boxOf,
  distance,
  edgesOf,
  intoFrame,
  length,
  poseFromFrame,
  poseIntoFrame,
  rectangle,
  wrapAngle,
} from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Bay, Carton, RobotSpec } from '../schema/site.ts';
import type { Load } from '../schema/state.ts';
import { atFace, isSlot } from '../space/racks.ts';
import { fingertip, frontEdge, loadOutline, loadPose } from './body.ts';

/** The finger feels for a carton from this far before where it is believed to be, to this far beyond. */
export const SEARCH = 0.02;
/** How far a load is raised to clear what it stood on. */
export const RAISE = 0.04;
export const SELF_CHECK_STROKE = 0.05;
/** The least gap between the front edge and a load that is set down. */
const SET_DOWN_GAP = 0.02;

/** A camera's measure of a carton's size is no better than this. */
const OTHER_SIZE = 0.07;

/** The yaw of a box, which looks the same after half a turn, as near to `like` as it can be given. */
export function alike(pose: Pose, like: Pose): Pose {
  return [pose[0], pose[1], wrapAngle(like[2] + wrapAngle(2 * (pose[2] - like[2])) / 2)];
}

/** How far the corners of a carton lie from where they were thought to be. */
export function cartonGap(pose: Pose, believed: Pick<Carton, 'pose' | 'size'>): number {
  return poseGap(alike(pose, believed.pose), believed.pose, length(...believed.size) / 2);
}

export function isOtherSize(seen: Pick<Carton, 'size'>, believed: Pick<Carton, 'size'>): boolean {
  return distance(seen.size, believed.size) > OTHER_SIZE;
}

export interface Approach {
  /** The extension at which the finger first meets the carton. Infinity if it passes by. */
  contact: number;
  /** How far the arm's centre line passes beside the carton; 0 if it meets it. */
  miss: number;
  /** The carton as a load, once gripped there. */
  load: Load;
}

export function approachOf(robot: RobotSpec, base: Pose, carton: Carton): Approach {
  const pose = poseIntoFrame(base, carton.pose);
  const corners = rectangle(pose, carton.size);
  const half = robot.arm.width / 2;
  const inTheWay = corners.filter(([, y]) => Math.abs(y) <= half).map(([x]) => x);
  for (const [a, b] of edgesOf(corners)) {
    for (const y of [-half, half]) {
      if (a[1] < y !== b[1] < y) inTheWay.push(a[0] + ((y - a[1]) / (b[1] - a[1])) * (b[0] - a[0]));
    }
  }
  const contact = Math.min(...inTheWay) - frontEdge(robot);
  const { minY, maxY } = boxOf(corners);
  const { id, size, height } = carton;
  const load = { id, size, ...(height && { height }), grasp: poseIntoFrame(fingertip(robot, contact), pose) };
  return { contact, miss: Math.max(0, minY, -maxY), load };
}

export interface Placement {
  extension: number;
  /** Where the load ends up, in the map frame. */
  pose: Pose;
  /** How far it sticks out of the bay there; 0 or less if it is all inside. */
  overhang: number;
}

/** How far a carton sticks out of a bay; 0 or less if it is all inside. */
export function bayOverhang(bay: Bay, carton: Pick<Carton, 'pose' | 'size'>): number {
  const corners = rectangle(poseIntoFrame(bay.pose, carton.pose), carton.size);
  return Math.max(...corners.flatMap(([x, y]) => [Math.abs(x) - bay.size[0] / 2, Math.abs(y) - bay.size[1] / 2]));
}

/** Where the arm, which only goes straight ahead, sets the load down when it aims for `goal`. */
export function placementOf(robot: RobotSpec, base: Pose, load: Load, bay: Bay, goal: Point | Pose): Placement {
  const wanted = intoFrame(base)(goal)[0] - loadPose(robot, load, 0)[0];
  const clearOfBase = frontEdge(robot) + SET_DOWN_GAP - boxOf(loadOutline(robot, load, 0)).minX;
  const extension = Math.max(clearOfBase, Math.min(wanted, robot.arm.reach));
  const pose = poseFromFrame(base, loadPose(robot, load, extension));
  return { extension, pose, overhang: bayOverhang(bay, { pose, size: load.size }) };
}

/** Far enough behind a rack's face that a camera's error does not put the carton outside. */
const INSET = 0.03;

/** Where a load goes unless the action says: the middle of a bay, or the open face of a location. */
export function spotIn(bay: Bay, heading: number, { size, grasp }: Load): Pose {
  return isSlot(bay) ? atFace(bay, size, heading + grasp[2] - bay.pose[2], INSET) : bay.pose;
}
