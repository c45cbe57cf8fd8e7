import type { Point, Polygon, Pose, Size } from './basics.ts';

/** Gripper openings in metres. The pads pinch a carton's near wall, so they stop at `wall` when they hold one. */
export const GRIPPER = { open: 0.06, wall: 0.02, closed: 0 } as const;

interface Stamped {
  /** When it was measured, in seconds on the link's clock. */
  at: number;
  /** Set by the bridge on a reading that only repeats an earlier one, whose time it then has. */
  isFrozen?: boolean;
}

export interface BaseReading extends Stamped {
  /** In the map frame. */
  pose: Pose;
  speed: number;
  turnRate: number;
  /** Where the wheels alone have the robot, in a frame of their own. Absent if the link has no such frame. */
  odometry?: Pose;
  /** Set by the bridge where it took the speed from successive positions, so that it lags. */
  isDerived?: boolean;
}

export interface ArmReading extends Stamped {
  /** The fingertip, ahead of the front edge. Negative over the deck. */
  extension: number;
  lift: number;
  opening: number;
  /** Absent if the gripper does not report it. */
  gripForce?: number;
}

/** Of an arm that the robot's own servers move. */
export interface OwnArmReading extends Stamped {
  joints: Record<string, number>;
  /** By the gripper's load sensor, if it has one. */
  isLoaded?: boolean;
  /** The code of what the gripper now holds. */
  barcode?: string;
}

export interface ForceReading extends Stamped {
  /** Along the arm; positive when it presses on something. */
  push: number;
  /** The weight or pull that hangs on the gripper. */
  lift: number;
}

export interface ScanReading extends Stamped {
  /** The scanner in the base frame. */
  origin: Pose;
  angleMin: number;
  /** Positive: beams run counter-clockwise. */
  angleStep: number;
  rangeMax: number;
  /** Infinity is no return, -Infinity too close to measure, and NaN a blind beam. */
  ranges: ArrayLike<number>;
  /** Set by the bridge on a scan without a single return, where there must be some. */
  isBlank?: boolean;
  /** Set by the bridge on a robot without a detector of people. */
  boxes?: readonly SeenBox[];
  /** Set by the bridge in a fleet. */
  robots?: readonly SeenRobot[];
}

/** Where a scan should show another robot of the fleet. */
export interface SeenRobot {
  /** In the base frame. */
  pose: Pose;
  /** In its own frame. */
  outline: readonly Polygon[];
  /** Returns this near to the outline are of it. None of those is farther than `reach` from its pose. */
  margin: number;
  reach: number;
}

export interface BatteryReading extends Stamped {
  /** From 0 to 1. */
  charge: number;
  isCharging: boolean;
}

/** Something unmapped that no person looks like, such as a pallet. */
export interface SeenBox {
  /** In the base frame. */
  outline: Polygon;
  /** The beams that end on its sides. */
  beams: readonly number[];
}

export interface Detection {
  id: string;
  /** In the base frame. */
  pose: Pose;
  /** The height of its underside. */
  elevation: number;
  size: Size;
  color?: string;
}

export interface CameraReading extends Stamped {
  cartons: Detection[];
  /** How far ahead of the base's origin it sees the fingertip, if it does. */
  fingertip?: number;
}

export interface PeopleReading extends Stamped {
  /** Their centres in the base frame. */
  positions: Point[];
}

/** The latest of each sensor. One that is absent has never reported, or the robot lacks it. */
export interface Readings {
  now: number;
  base?: BaseReading;
  arm?: ArmReading;
  ownArm?: OwnArmReading;
  force?: ForceReading;
  scan?: ScanReading;
  camera?: CameraReading;
  people?: PeopleReading;
  battery?: BatteryReading;
}

/** Those that motion may depend on. */
export type Sensor = Exclude<keyof Readings, 'now' | 'battery'>;
