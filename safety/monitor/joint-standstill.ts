import type { Joints } from '../schema/own-arm.ts';
import type { OwnArmReading } from '../schema/readings.ts';

/** In radians or metres: a step is above an encoder's noise, and so many steps that lead so far are a motion. */
const MOTION = { step: 0.003, steps: 3, travel: 0.03 } as const;

function gapBetween(a: Joints, b: Joints): number {
  return Math.max(...Object.entries(a).map(([joint, position]) => Math.abs(position - Number(b[joint]))));
}

/** Watches the joints of the robot's own arm, which may move only while a permitted goal runs. */
export class JointStandstill {
  /** The time of the last reading that showed a joint moving. */
  movedAt = -Infinity;
  #restsFrom = -Infinity;
  #last: Joints | undefined;
  #rest: { joints: Joints; steps: number } | undefined;

  release(): void {
    this.#restsFrom = Infinity;
  }

  expect(restsFrom: number): void {
    this.#restsFrom = restsFrom;
  }

  /** Says so if the arm moves without leave. */
  note({ at, joints }: OwnArmReading): string | undefined {
    const hasStepped = this.#last !== undefined && gapBetween(joints, this.#last) > MOTION.step;
    if (hasStepped) this.movedAt = at;
    if (hasStepped || !this.#last) this.#last = joints;
    const rest = at > this.#restsFrom ? this.#rest : undefined;
    const steps = rest ? rest.steps + Number(hasStepped) : 0;
    const isMotion = rest !== undefined && steps >= MOTION.steps && gapBetween(joints, rest.joints) > MOTION.travel;
    this.#rest = rest && !isMotion ? { joints: rest.joints, steps } : { joints, steps: 0 };
    return isMotion ? 'the arm moves' : undefined;
  }
}
