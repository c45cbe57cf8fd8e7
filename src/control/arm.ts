import { type ArmGoal, type GripGoal, TICK } from '../../adapters/ports/link.ts';
import { soundReading } from '../../safety/monitor/sensors.ts';
import type { ArmReading, CameraReading, Detection, ForceReading } from '../../safety/schema/readings.ts';
import type { Controls } from './controls.ts';
import { mean, steadyDetections } from './detections.ts';

/** A joint that is this near to its goal is there, and one that moves less than this has not moved. */
const RESOLUTION = 0.0006;
/** Seconds without motion that mean a stall: short once a joint has moved, longer while a goal may be on its way. */
const PATIENCE = { moving: 0.24, starting: 0.8 } as const;
const FEELING_TICKS = 6;
/** A feeling that needs the camera waits this many ticks for a frame. */
const CAMERA_TICKS = 100;

/** Readings averaged over a moment in which the arm stands. */
export interface Feeling {
  extension: number;
  lift: number;
  pull: number;
  at: number;
  /** What the camera showed meanwhile. */
  cartons: Detection[];
  fingertip: number | undefined;
}

/** Joint moves that end on what the encoders say, whatever the robot claims about its goals. */
export class Arm {
  readonly #controls: Controls;
  #joints: ArmReading;
  /** A joint that has stalled goes on pressing with this, until the next goal or a halt. */
  #pressing = 0;

  constructor(controls: Controls, joints: ArmReading) {
    this.#controls = controls;
    this.#joints = joints;
  }

  /** The last sound reading. */
  get joints(): ArmReading {
    this.#joints = soundReading(this.#controls.readings, 'arm') ?? this.#joints;
    return this.#joints;
  }

  /** Ends at the goal or at a stall. */
  async move(goal: ArmGoal): Promise<void> {
    const isRising = goal.lift > this.joints.lift + RESOLUTION / 2;
    const force = Math.max(goal.maxPush, isRising ? goal.maxLift : 0);
    const left = ({ extension, lift }: ArmReading): number =>
      Math.max(Math.abs(goal.extension - extension), Math.abs(goal.lift - lift));
    await this.#work(goal.extension, force, left, () => {
      this.#controls.link.moveArm(goal);
      this.#pressing = force;
    });
  }

  /** Ends with the pads at the goal, or stalled on something. */
  async grip(goal: GripGoal): Promise<void> {
    const isClosing = goal.opening < this.joints.opening;
    const left = ({ opening }: ArmReading): number => Math.abs(goal.opening - opening);
    await this.#work(this.joints.extension, isClosing ? goal.force : 0, left, () => this.#controls.link.grip(goal));
  }

  async feel(needsCamera = false): Promise<Feeling> {
    const controls = this.#controls;
    const joints: ArmReading[] = [];
    const forces: ForceReading[] = [];
    const frames: CameraReading[] = [];
    const since = controls.readings.now;
    const isWaiting = (): boolean => needsCamera && controls.link.abilities.camera && frames.length === 0;
    while (joints.length < (isWaiting() ? CAMERA_TICKS : FEELING_TICKS)) {
      await controls.tick();
      if (!this.#isClear(this.joints.extension, 0)) continue;
      const [force, camera] = [controls.readings.force, soundReading(controls.readings, 'camera')];
      joints.push(this.joints);
      if (force) forces.push(force);
      if (camera && camera.at > since) frames.push(camera);
    }
    return {
      extension: mean(joints.map(({ extension }) => extension)),
      lift: mean(joints.map(({ lift }) => lift)),
      pull: mean(forces.map(({ lift }) => lift)),
      at: controls.readings.now,
      cartons: steadyDetections(frames),
      fingertip: frames.at(-1)?.fingertip,
    };
  }

  #isClear(extension: number, force: number): boolean {
    const isClear = this.#controls.clear({ kind: 'arm', extension, force: Math.max(force, this.#pressing) }) > 0;
    if (!isClear) this.#pressing = 0;
    return isClear;
  }

  async #work(extension: number, force: number, left: (joints: ArmReading) => number, send: () => void): Promise<void> {
    const controls = this.#controls;
    let isSent = false;
    let best = left(this.joints);
    let waitUntil = 0;
    while (left(this.joints) > RESOLUTION / 2) {
      if (!this.#isClear(extension, force)) {
        // A hold cancels the goal.
        isSent = false;
      } else if (!isSent) {
        send();
        isSent = true;
        // What the joint covered before a halt took hold is no sign that this goal has arrived.
        best = left(this.joints);
        waitUntil = controls.readings.now + PATIENCE.starting;
      } else if (left(this.joints) < best - RESOLUTION) {
        best = left(this.joints);
        waitUntil = this.joints.at + PATIENCE.moving;
      } else if (this.joints.at + TICK / 2 > waitUntil) {
        break;
      }
      await controls.tick();
    }
  }
}
