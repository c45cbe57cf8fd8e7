import { z } from 'zod';

export type RosVersion = 1 | 2;

export interface Stamp {
  seconds: number;
  version: RosVersion;
}

const whole = z.number().int();

/** The names of a stamp's fields are also the one sure sign of the ROS version. */
export const stampSchema = z.union([
  z.object({ sec: whole, nanosec: whole }).transform((t): Stamp => ({ seconds: t.sec + t.nanosec / 1e9, version: 2 })),
  z.object({ secs: whole, nsecs: whole }).transform((t): Stamp => ({ seconds: t.secs + t.nsecs / 1e9, version: 1 })),
]);

/** A time or a duration. ROS 1 would replace a stamp in the other dialect by its current time. */
export function toStamp(seconds: number, version: RosVersion): object {
  const sec = Math.floor(seconds);
  const nanosec = Math.min(Math.round((seconds - sec) * 1e9), 999_999_999);
  return version === 1 ? { secs: sec, nsecs: nanosec } : { sec, nanosec };
}

/** `nav_msgs/Odometry` as that version writes it. */
export function fullType(type: string, version: RosVersion): string {
  return version === 1 ? type : type.replace('/', '/msg/');
}

/** The ROS 1 spelling, which rosbridge takes in both versions. */
export function shortType(type: string): string {
  return type.replace(/\/(msg|action|srv)\//, '/');
}

export const TYPES = {
  odometry: 'nav_msgs/Odometry',
  scan: 'sensor_msgs/LaserScan',
  battery: 'sensor_msgs/BatteryState',
  joints: 'sensor_msgs/JointState',
  force: 'geometry_msgs/WrenchStamped',
  detections: 'vision_msgs/Detection3DArray',
  image: 'sensor_msgs/Image',
  compressedImage: 'sensor_msgs/CompressedImage',
  tf: 'tf2_msgs/TFMessage',
  clock: 'rosgraph_msgs/Clock',
  grid: 'nav_msgs/OccupancyGrid',
  polygon: 'geometry_msgs/PolygonStamped',
  filterInfo: 'nav2_msgs/CostmapFilterInfo',
  twist: 'geometry_msgs/Twist',
  twistStamped: 'geometry_msgs/TwistStamped',
  text: 'std_msgs/String',
  flag: 'std_msgs/Bool',
  goalId: 'actionlib_msgs/GoalID',
  goalStatuses: 'actionlib_msgs/GoalStatusArray',
  trajectory: 'control_msgs/FollowJointTrajectory',
  gripper: 'control_msgs/GripperCommand',
  parallelGripper: 'control_msgs/ParallelGripperCommand',
} as const;

export type GoalEnd = 'succeeded' | 'canceled' | 'aborted' | 'rejected';

/** The same number means success on ROS 2 and an abort on ROS 1. */
export const GOAL_STATUS: Record<RosVersion, Partial<Record<number, GoalEnd>>> = {
  1: { 2: 'canceled', 3: 'succeeded', 4: 'aborted', 5: 'rejected', 8: 'canceled' },
  2: { 4: 'succeeded', 5: 'canceled', 6: 'aborted' },
};

export function twist(speed: number, turnRate: number): object {
  return { linear: { x: speed, y: 0, z: 0 }, angular: { x: 0, y: 0, z: turnRate } };
}

export function statusCode(end: GoalEnd, version: RosVersion): number | undefined {
  const entry = Object.entries(GOAL_STATUS[version]).find(([, meaning]) => meaning === end);
  return entry && Number(entry[0]);
}
