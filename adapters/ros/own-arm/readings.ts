import { z } from 'zod';
import { holdReadings } from '../../../safety/plan/own-arm.ts';
import type { OwnArm } from '../../../safety/schema/own-arm.ts';
import type { Readings } from '../../../safety/schema/readings.ts';
import { didYouMean } from '../../text.ts';
import type { JointState, Wrench } from '../sense/messages.ts';
import { rotate, type Transform } from '../sense/transform.ts';
import { type OwnArmProfile, ownArmOf } from './profile.ts';

export const flagSchema = z.object({ data: z.boolean() });
export const barcodeSchema = z.object({ data: z.string().max(200) });

/** Gathers the own arm's joints, load sensor and barcode reader into one reading, as old as its oldest part. */
export class OwnArmSenses {
  private readonly arm: OwnArm;
  private readonly joints = new Map<string, { position: number; stamp: number; at: number }>();
  private load?: { isLoaded: boolean; at: number };
  /** What has been read since the gripper took hold. */
  private readonly codes = new Set<string>();

  constructor(
    profile: OwnArmProfile,
    private readonly ids: Readonly<Record<string, string>>,
    private readonly latest: Pick<Readings, 'ownArm' | 'force'>,
  ) {
    this.arm = ownArmOf(profile);
  }

  /** Several drivers may share the topic. Gives what is wrong, while a joint has never been named. */
  noteJoints({ header, name: names, position: positions }: JointState, at: number): string | undefined {
    const stamp = header.stamp.seconds;
    names.forEach((name, index) => {
      const position = positions[index] ?? Number.NaN;
      const isNew = Number.isFinite(position) && stamp > (this.joints.get(name)?.stamp ?? -1);
      if (isNew && Object.hasOwn(this.arm.joints, name)) this.joints.set(name, { position, stamp, at });
    });
    const missing = Object.keys(this.arm.joints).find((name) => !this.joints.has(name));
    if (missing !== undefined) return `it has no joint "${missing}".${didYouMean(missing, names)}`;
    this.update();
    return undefined;
  }

  noteLoad(isLoaded: boolean, at: number): void {
    this.load = { isLoaded, at };
    this.update();
  }

  /** The wrist turns with the arm, so up and sideways are those of the base. */
  noteWrench({ wrench }: Wrench, sensorInBase: Transform, at: number): void {
    const { x, y, z } = rotate(sensorInBase.orientation, wrench.force);
    this.latest.force = { at, push: Math.hypot(x, y), lift: Math.abs(z) };
  }

  /**
   * A reader also sees the cartons that the gripper passes. So a code counts only for as long as something is held, and
   * of two different ones neither does.
   */
  noteBarcode(text: string): void {
    const code = text.trim();
    if (code === '' || !this.isHolding() || this.codes.size > 1) return;
    this.codes.add((Object.hasOwn(this.ids, code) && this.ids[code]) || code);
  }

  private isHolding(): boolean {
    return holdReadings(this.arm, { ownArm: this.load, force: this.latest.force }).every(Boolean);
  }

  private update(): void {
    const { arm, joints, load, latest } = this;
    if (!this.isHolding()) this.codes.clear();
    // After a reconnect, the old reading ages until the load sensor has spoken again.
    if (joints.size < Object.keys(arm.joints).length || (arm.evidence.load && !load && latest.ownArm)) return;
    latest.ownArm = {
      at: Math.min(load?.at ?? Infinity, ...[...joints.values()].map(({ at }) => at)),
      joints: Object.fromEntries([...joints].map(([name, { position }]) => [name, position])),
      ...(load && { isLoaded: load.isLoaded }),
      ...(this.codes.size === 1 && { barcode: [...this.codes][0] }),
    };
  }
}
