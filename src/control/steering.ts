import { WISH_LASTS } from '../../adapters/ports/executor.ts';
import { TICK } from '../../adapters/ports/link.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import { type Controls, Interruption } from './controls.ts';
import { baseOf, comeToRest, exceeds, Relay, STANDING, scaled } from './relay.ts';
import { rounded } from './senses.ts';

/** Slowed to less than this share by the edge of its corridor, the robot is better off under a new permit. */
const NEAR_EDGE = 0.5;
/** In m/s. Against its wish it rolls no faster than this before that wish is passed on. */
const ROLLING = 0.05;

/** The latest twist that the sender of a steered jog has asked for. */
export class Helm {
  onChange: (() => void) | undefined;
  #wish: { twist: Twist; at: number } | undefined;

  /** No twist means that the sender has let go. */
  set(twist: Twist | undefined, now: number): void {
    const before = this.#wish?.twist;
    this.#wish = twist && Number.isFinite(twist.speed + twist.turnRate) ? { twist, at: now } : undefined;
    if (twist?.speed !== before?.speed || twist?.turnRate !== before?.turnRate) this.onChange?.();
  }

  wishAt(now: number): Twist | undefined {
    return this.#wish && now - this.#wish.at <= WISH_LASTS ? this.#wish.twist : undefined;
  }
}

/** Drives as the helm says, until it lets go or the corridor runs out. A new wish does not wait for the next tick. */
export async function steer(controls: Controls, leg: Leg, helm: Helm): Promise<void> {
  const relay = new Relay(controls);
  let [isOver, commanded] = [false, 0];
  let interruption: unknown;
  const pass = (isAgain: boolean): void => {
    const wish = helm.wishAt(controls.readings.now);
    const isReversal =
      wish && wish.speed * Math.sign(baseOf(controls).speed) < 0 && Math.abs(baseOf(controls).speed) > ROLLING;
    const twist = wish && !isReversal && exceeds(wish, STANDING) ? wish : STANDING;
    const within = Math.min(
      1,
      ...(['speed', 'turnRate'] as const).map((rate) => (twist[rate] === 0 ? 1 : leg[rate] / Math.abs(twist[rate]))),
    );
    const scale = relay.pass(scaled(twist, within), { ...leg, index: 0 }, isAgain);
    isOver ||= !wish || (controls.slowedBy === 'corridor' && scale < NEAR_EDGE);
  };
  helm.onChange = () => {
    try {
      if (!isOver && !interruption) pass(true);
    } catch (error) {
      controls.halt();
      interruption = error instanceof Interruption ? error : new Error(String(error));
    }
  };
  try {
    for (pass(false); !isOver; pass(false)) {
      const { speed, turnRate } = relay.told;
      commanded += Math.max(Math.abs(speed), Math.abs(turnRate) * controls.shape.radius) * TICK;
      controls.findings.commanded = rounded(commanded);
      await controls.tick();
      if (interruption) throw interruption;
    }
  } finally {
    helm.onChange = undefined;
  }
  controls.findings.commanded ??= 0;
  await comeToRest(controls, () => 0);
}
