import { TICK } from '../../adapters/ports/link.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import { AT_REST } from '../../safety/rules/readiness.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import { BrakeTest } from './brake-test.ts';
import { type Controls, failure } from './controls.ts';
import type { Section } from './corridor-progress.ts';

/** A base that is this much faster than its command, in m/s, is still braking. */
const LAG = 0.05;
const FAR_TOO_FAST = 0.2;

export const STANDING: Twist = { speed: 0, turnRate: 0 };

export const scaled = ({ speed, turnRate }: Twist, scale: number): Twist => ({
  speed: speed * scale,
  turnRate: turnRate * scale,
});

export const exceeds = (twist: Twist, limit: Twist): boolean =>
  Math.abs(twist.speed) > limit.speed || Math.abs(twist.turnRate) > limit.turnRate;

export function baseOf({ senses }: Controls): BaseReading {
  const base = senses.tracker.tracked;
  if (!base) throw failure('reading', 'there is no odometry');
  return base;
}

/** Passes someone else's twists on to the base, each as far as the monitor allows. */
export class Relay {
  /** What the base was last told. */
  told = STANDING;
  readonly #controls: Controls;
  readonly #brakeTest = new BrakeTest();
  #isTesting = false;
  /** The most that the base may be told until the next tick. */
  #fastest = 0;

  constructor(controls: Controls) {
    this.#controls = controls;
  }

  /** Gives the share that the monitor has allowed. With `isAgain`, it replaces the twist of this tick. */
  pass(wanted: Twist, section: Section, isAgain = false): number {
    const controls = this.#controls;
    const base = baseOf(controls);
    const isBraking = Math.abs(base.speed) > Math.abs(wanted.speed) + LAG;
    const speed = isBraking ? base.speed : wanted.speed;
    const scale = controls.clear({ ...wanted, speed, kind: 'drive', leg: section.index, share: 0 }, isAgain);
    if (!isAgain) {
      const isRolling = Math.abs(base.speed) > AT_REST.speed;
      this.#isTesting = this.#isTesting ? isRolling : this.#brakeTest.isDue(section, base, controls);
      this.#fastest = Math.max(Math.abs(this.told.speed), Math.abs(base.speed)) + controls.robot.acceleration * TICK;
    }
    // Steering takes time and grip from braking, so a base that is too fast brakes on the curve that it is on.
    const excess = scale < 1 ? Math.abs(base.speed) - scale * Math.abs(speed) : 0;
    const isHalting = this.#isTesting || excess > LAG;
    this.told = isHalting ? STANDING : scaled(wanted, Math.min(scale, this.#fastest / Math.abs(wanted.speed)));
    if (scale === 0) return scale;
    // A moment's braking is too short to measure the brakes by.
    if (this.#isTesting || excess > FAR_TOO_FAST || !exceeds(wanted, STANDING)) {
      controls.link.drive(0, 0);
      controls.noteBraking();
    } else {
      controls.drive(this.told.speed, this.told.turnRate);
      controls.recorder.odometer.noteDriving();
    }
    return scale;
  }
}

/** Halts the base, under the monitor's eye until it stands. */
export async function comeToRest(controls: Controls, legAt: (pose: Pose) => number): Promise<void> {
  controls.halt();
  for (let base = baseOf(controls); exceeds(base, AT_REST); base = baseOf(controls)) {
    controls.clear({ ...STANDING, kind: 'drive', leg: legAt(base.pose), share: 0 });
    await controls.tick();
  }
}
