import { TICK } from '../../adapters/ports/link.ts';
import { wrapAngle } from '../../safety/geometry/plane.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import { failure, Interruption } from './controls.ts';
import type { Progress } from './corridor-progress.ts';

/** Turned this far from the corridor, in radians, or having backed this far, a stack is no longer following it. */
const RECOVERY = { turned: 1.75, backed: 0.1 } as const;
const HEADWAY = { metres: 0.05, seconds: 10 } as const;
/** A base may pass its command by this much, and may be obeying one that is this many seconds old. */
const OBEYS = { speed: 0.1, turnRate: 0.3, seconds: 1, readings: 3 } as const;
/** Even worn brakes take this much off each second. */
const SLOWS = { speed: 0.1, turnRate: 0.3 } as const;
const RATES = ['speed', 'turnRate'] as const;

export function stopped(cause: string, detail: string): Interruption {
  return new Interruption({ status: 'stopped', endedBy: 'monitor', cause, detail });
}

/** Tells from the robot's own motion that the stack has stopped following the corridor. */
export class Conduct {
  #backed = 0;
  #headway = { left: Infinity, seconds: 0 };

  check({ section, left }: Progress, base: BaseReading): void {
    this.#backed = Math.max(0, this.#backed - base.speed * TICK);
    if (this.#backed > RECOVERY.backed) throw stopped('recovery', 'the stack is backing up');
    if (Math.abs(wrapAngle(base.pose[2] - section.motion.from[2])) > RECOVERY.turned)
      throw stopped('recovery', 'the stack has turned the robot away from its corridor');
    if (left < this.#headway.left - HEADWAY.metres) this.#headway = { left, seconds: 0 };
    this.#headway.seconds += TICK;
    if (this.#headway.seconds > HEADWAY.seconds)
      throw failure('stack', `the stack has made no headway for ${HEADWAY.seconds} s`);
  }
}

/** Tells that commands reach the base past the monitor: it goes faster than all that it has lately been told. */
export class Obedience {
  #told: (Twist & { at: number })[] = [];
  readonly #ceiling: Twist = { speed: Infinity, turnRate: Infinity };
  #readings = 0;
  #readAt = -Infinity;

  isBypassed(base: BaseReading, told: Twist, now: number): boolean {
    // A late reading is held against the commands of its own time.
    this.#told = [...this.#told.filter(({ at }) => at > base.at - OBEYS.seconds), { ...told, at: now }];
    const [ceiling, seconds] = [this.#ceiling, Math.min(OBEYS.seconds, base.at - this.#readAt)];
    if (seconds <= 0) return false;
    this.#readAt = base.at;
    for (const rate of RATES) {
      const commands = this.#told.map((each) => Math.abs(each[rate]));
      ceiling[rate] = Math.max(Math.min(ceiling[rate] - SLOWS[rate] * seconds, Math.abs(base[rate])), ...commands);
    }
    const isFaster = RATES.some((rate) => Math.abs(base[rate]) > ceiling[rate] + OBEYS[rate]);
    this.#readings = isFaster ? this.#readings + 1 : 0;
    return this.#readings >= OBEYS.readings;
  }
}
