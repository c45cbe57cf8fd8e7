import type { Abilities } from '../../safety/schema/abilities.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { CameraImage } from './robot.ts';
import type { Skills } from './skill.ts';
import type { Route, StackReport } from './stack.ts';

/** The control and monitor period in seconds: 25 Hz. */
export const TICK = 0.04;

/** A move of both arm joints. The robot itself halts a joint at its force cap, since a tick is too slow for that. */
export interface ArmGoal {
  extension: number;
  lift: number;
  /** Neither joint moves faster, in m/s. */
  speed: number;
  maxPush: number;
  /** Caps a rising lift only. A lift that stands or sinks holds whatever hangs on it. */
  maxLift: number;
}

export interface GripGoal {
  opening: number;
  force: number;
}

export interface LinkFault {
  /** `lost`: what the robot did is unknown, and motion waits for an operator. `goal`: it refused or ignored a goal. */
  kind: 'lost' | 'goal';
  message: string;
}

/**
 * The wire to one robot's motors and sensors. Only an executor holds it, and it drives only under a permit, so path following,
 * skills and the monitor are the same on every robot. Whether a goal was reached is judged from readings alone.
 */
export interface RobotLink {
  readonly abilities: Abilities;
  /** True if the clock moves only in `tick`, so that nothing ages while the bridge thinks. */
  readonly steppedClock: boolean;
  /** False from the loss of the link until every reading flows again. Absent if it cannot be lost. */
  readonly connected?: boolean;
  /** Never blocks. */
  read(): Readings;
  /** The camera's last image. Absent if the link has only detections. */
  image?(): CameraImage | undefined;
  /** Resolves one TICK later. */
  tick(): Promise<void>;
  /** Sent anew on every tick of a motion. A link never queues or repeats it. */
  drive(speed: number, turnRate: number): void;
  /** With `abilities.navigation`: asks the robot's own stack for its twist, on every tick. `halt` cancels its goal. */
  askStack?(route: Route): StackReport;
  /** Replaces the goal before it. */
  moveArm(goal: ArmGoal): void;
  grip(goal: GripGoal): void;
  /** Needed if the abilities name an `ownArm`. */
  readonly skills?: Skills;
  /** Brakes the base and stops the arm where it is, at once. The gripper keeps its hold. Never throws. */
  halt(): void;
  /** Hands over what went wrong since the last call, if anything. */
  takeTrouble(): LinkFault | undefined;
  close(): Promise<void>;
}
