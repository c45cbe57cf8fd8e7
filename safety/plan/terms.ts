import type { Motion } from '../geometry/motion.ts';
import type { Action } from '../schema/action.ts';
import type { Pose, Role } from '../schema/basics.ts';
import type { Carton } from '../schema/site.ts';
import type { Load } from '../schema/state.ts';

/** One motion of the base with the most that it may be driven at. */
export interface Leg {
  motion: Motion;
  speed: number;
  turnRate: number;
}

export interface Forces {
  push: number;
  grip: number;
  lift: number;
}

export interface Stroke {
  /** The farthest that the fingertip may go. */
  reach: number;
  /** Where it should meet the target, or set the load down. */
  contact: number;
  /** The lift height there. */
  height: number;
  forces: Forces;
  /** The carton that the arm may touch. */
  target?: Carton;
  /** What the gripper holds, or will hold. */
  load?: Load;
}

/** What an action moves. `inspect`, `stop` and most self-checks move nothing. */
export interface Movement {
  legs: Leg[];
  stroke?: Stroke;
  /** Whether it is a slow move out of a violation. */
  wayOut: boolean;
}

/** Exactly what was allowed. Times are on the robot's clock. */
export interface Terms extends Movement {
  action: Action;
  robot: string;
  role: Role;
  stateVersion: number;
  /** Absent only for an action that moves nothing. */
  start?: Pose;
  /** How far any part of the robot may be from `start` when the motion begins. */
  tolerance: number;
  issuedAt: number;
  startBy: number;
  finishBy: number;
  /** The approval zones that may be entered. */
  approved: string[];
}
