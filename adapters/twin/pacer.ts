import { setImmediate, setTimeout } from 'node:timers/promises';
import { InputError } from '../input-error.ts';
import { TICK } from '../ports/link.ts';

/** The longest that ticks keep the event loop to themselves, in milliseconds. */
const SLICE = 2;
/** Timers run late by a few milliseconds, which the next ticks make up for. A longer delay is an idle gap. */
const TIMER_LAG = 5;

/** In milliseconds. */
export interface WallClock {
  now(): number;
  sleep(duration: number): Promise<void>;
  /** Lets the event loop turn once. */
  breathe(): Promise<void>;
}

const systemClock: WallClock = {
  now: () => performance.now(),
  sleep: (duration) => setTimeout(duration),
  breathe: () => setImmediate(),
};

/** Spaces ticks out in wall time. */
export class Pacer {
  private times?: number;
  private due = -Infinity;
  private lastYield: number;

  constructor(private readonly clock: WallClock = systemClock) {
    this.lastYield = clock.now();
  }

  /** Times real time. Undefined is as fast as possible. */
  get pace(): number | undefined {
    return this.times;
  }

  set pace(times: number | undefined) {
    if (times !== undefined && !(times > 0)) throw new InputError(`The pace must be above 0, but is ${times}.`);
    this.times = times;
    this.due = -Infinity;
  }

  /** Undefined if the next tick may come at once. */
  wait(): Promise<void> | undefined {
    const now = this.clock.now();
    if (this.times !== undefined) {
      const period = (1000 * TICK) / this.times;
      this.due = (now - this.due > Math.max(period, TIMER_LAG) ? now : this.due) + period;
      if (this.due - now >= 1) return this.yielding(this.clock.sleep(this.due - now));
    }
    return now - this.lastYield < SLICE ? undefined : this.yielding(this.clock.breathe());
  }

  private async yielding(pause: Promise<void>): Promise<void> {
    await pause;
    this.lastYield = this.clock.now();
  }
}
