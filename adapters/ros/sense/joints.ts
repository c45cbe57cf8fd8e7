import type { ArmReading } from '../../../safety/schema/readings.ts';
import type { ArmProfile, Axis } from '../profile.ts';
import type { JointState } from './messages.ts';

interface Joint {
  position: number;
  /** NaN if the driver does not report it. */
  effort: number;
  stamp: number;
  at: number;
}

/** Gathers the arm's joints, which several drivers may publish apart on one topic. */
export class ArmJoints {
  private readonly joints = new Map<string, Joint>();
  private readonly wanted: Set<string>;
  /** Names that came by, to suggest one for a joint that never does. */
  readonly others = new Set<string>();

  constructor(private readonly arm: ArmProfile) {
    this.wanted = new Set([arm.extension, arm.lift, arm.gripper].flatMap((axis) => axis.joints));
  }

  add(state: JointState, at: number): void {
    const stamp = state.header.stamp.seconds;
    state.name.forEach((name, index) => {
      const position = state.position[index] ?? Number.NaN;
      const effort = state.effort[index] ?? Number.NaN;
      if (!this.wanted.has(name)) {
        if (this.others.size < 200) this.others.add(name);
      } else if (Number.isFinite(position) && stamp > (this.joints.get(name)?.stamp ?? -1)) {
        this.joints.set(name, { position, effort: Math.abs(effort), stamp, at });
      }
    });
  }

  missing(): string[] {
    return [...this.wanted].filter((name) => !this.joints.has(name));
  }

  /** As old as its oldest joint. */
  reading(): ArmReading | undefined {
    if (this.joints.size < this.wanted.size) return undefined;
    const jointsOf = (axis: Axis): Joint[] => axis.joints.flatMap((name) => this.joints.get(name) ?? []);
    const value = (axis: Axis): number =>
      axis.offset + axis.scale * jointsOf(axis).reduce((sum, joint) => sum + joint.position, 0);
    const { extension, lift, gripper } = this.arm;
    const efforts = jointsOf(gripper)
      .map((joint) => joint.effort)
      .filter(Number.isFinite);
    return {
      at: Math.min(...[...this.joints.values()].map((joint) => joint.at)),
      extension: value(extension),
      lift: value(lift),
      opening: value(gripper),
      ...(efforts.length > 0 && { gripForce: Math.max(...efforts) }),
    };
  }
}
