import { type ArmProfile, type Axis, goalJoints, jointPosition } from '../profile.ts';
import { type RosVersion, toStamp } from '../wire/dialect.ts';
import type { OtherJoints } from './other-joints.ts';
import type { ArmPosition } from './standstill.ts';

/** With ROS 2's `interpolation_method: none` a controller jumps from point to point, so each step has a point. */
const STEP = 0.04;
const MAX_STEPS = 250;

export function between(from: ArmPosition, to: ArmPosition, share: number): ArmPosition {
  const left = Math.max(0, 1 - share);
  return {
    extension: to.extension - left * (to.extension - from.extension),
    lift: to.lift - left * (to.lift - from.lift),
  };
}

/** Writes FollowJointTrajectory goals. */
export class Trajectories {
  constructor(
    private readonly arm: ArmProfile,
    private readonly version: RosVersion,
    private readonly others: OtherJoints,
  ) {}

  /** Positions alone make a controller interpolate in a straight line, so no joint exceeds the speed. */
  stroke(from: ArmPosition, to: ArmPosition, seconds: number): object {
    const steps = this.version === 1 ? 1 : Math.min(Math.ceil(seconds / STEP), MAX_STEPS);
    const shares = Array.from({ length: steps }, (_, step) => (step + 1) / steps);
    return this.goal(shares.map((share) => this.point(between(from, to, share), share * seconds)));
  }

  /** `start` is on the robot's clock, and 0 means on arrival. */
  hold(position: ArmPosition, seconds: number, start = 0): object {
    return this.goal([this.point(position, seconds)], start);
  }

  empty(): object {
    return this.goal([]);
  }

  private goal(points: object[], start = 0): object {
    const header = { stamp: toStamp(start, this.version), frame_id: '' };
    return { trajectory: { header, joint_names: goalJoints(this.arm), points } };
  }

  private point({ extension, lift }: ArmPosition, seconds: number): object {
    const shares = (axis: Axis, value: number): number[] => axis.joints.map(() => jointPosition(axis, value));
    return {
      positions: [...shares(this.arm.extension, extension), ...shares(this.arm.lift, lift), ...this.others.positions()],
      time_from_start: toStamp(seconds, this.version),
    };
  }
}
