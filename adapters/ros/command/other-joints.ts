import type { Clock } from '../clock.ts';
import type { ArmProfile } from '../profile.ts';
import { jointStateSchema } from '../sense/messages.ts';
import type { Channel } from '../wire/channel.ts';
import { TYPES } from '../wire/dialect.ts';

/** The arm controller's joints that pickbridge never moves. A controller rejects a goal that leaves one out. */
export class OtherJoints {
  private readonly joints = new Map<string, { position: number; stamp: number; at: number }>();

  constructor(
    private readonly arm: ArmProfile,
    channel: Channel,
    clock: Clock,
  ) {
    if (arm.otherJoints.length === 0) return;
    channel.subscribeTo({ topic: arm.jointStates, type: TYPES.joints }, jointStateSchema, (state) => {
      const stamp = state.header.stamp.seconds;
      for (const name of arm.otherJoints) {
        const position = state.position[state.name.indexOf(name)] ?? Number.NaN;
        const isNew = stamp > (this.joints.get(name)?.stamp ?? 0);
        if (isNew && Number.isFinite(position)) this.joints.set(name, { position, stamp, at: clock.now() });
      }
    });
  }

  missing(): string[] {
    return this.arm.otherJoints.filter((name) => !this.joints.has(name));
  }

  /** In the profile's order. */
  positions(): number[] {
    return this.arm.otherJoints.flatMap((name) => this.joints.get(name)?.position ?? []);
  }

  /** When the oldest of them arrived. */
  at(): number {
    return Math.min(...this.arm.otherJoints.map((name) => this.joints.get(name)?.at ?? Number.NEGATIVE_INFINITY));
  }
}
