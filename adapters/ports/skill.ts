import type { Pose, Size } from '../../safety/schema/basics.ts';

/** One goal for the robot's own arm. */
export interface SkillGoal {
  skill: 'pick' | 'place' | 'stow';
  /** Where it stands, or is to stand, in the base frame. `z` is the height of its underside. */
  carton?: { id: string; size: Size; pose: Pose; z: number };
  maxForce: number;
  gripForce: number;
}

/** The servers that move the robot's own arm. The link's `halt` cancels their goal. */
export interface Skills {
  start(goal: SkillGoal): void;
  /** Whether the server has called its goal a success since the last halt. That says when to look, and nothing more. */
  isDone(): boolean;
}
