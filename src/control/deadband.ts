import { TICK } from '../../adapters/ports/link.ts';

/** A base that has not answered a command within this many seconds ignores it. One that is only late has by then. */
const PATIENCE = 0.7;
/** An answer is a measured rate of this share of the command. */
const ANSWER = 0.25;
const RAISE = 1.25;

export interface Range {
  /** A smaller command than this is lost in noise, and shows nothing. */
  telling: number;
  /** The first rate to try. */
  first: number;
  /** A base that ignores even this is stuck. */
  most: number;
}

/**
 * Finds the least rate that a base obeys on one axis, and makes lower rates out of pulses of it. Until the base has
 * ignored a command, each is passed on as it is.
 */
export class Deadband {
  /** The highest rate that the base has ignored. */
  ignored = 0;
  readonly #range: Range;
  /** Pulses are too short to tell whether the base obeys them, so a new rate is held until it does. */
  #isProven = false;
  #silence = { seconds: 0, least: Infinity };
  /** The way that was wanted and not yet commanded. */
  #owed = 0;
  /** Seconds for which the base has obeyed a rate that it once ignored. */
  #obeyedFor = 0;

  constructor(range: Range) {
    this.#range = range;
  }

  /** The rate to ask the monitor for, however little is wanted. */
  get least(): number {
    return this.ignored > 0 ? Math.max(this.#range.first, RAISE * this.ignored) : 0;
  }

  /** What to command on this tick. It is never above `allowed`, even for a base that needs more. */
  command(wanted: number, allowed: number, measured: number): number {
    const size = Math.abs(wanted);
    const least = Math.min(this.least, allowed);
    if (size === 0) return 0;
    if (allowed <= this.ignored) return this.#triedAgain(wanted, measured);
    this.#obeyedFor = 0;
    if (size >= least) return this.#sent(wanted, measured);
    const pulse = Math.sign(wanted) * least;
    if (!this.#isProven) return size < this.#range.telling ? 0 : this.#sent(pulse, measured);
    this.#owed += wanted;
    const isDue = this.#owed / pulse >= 1 / 2;
    if (isDue) this.#owed -= pulse;
    if (size >= this.#range.telling) this.#isProven = !this.#isUnanswered(wanted, measured, 2 * PATIENCE);
    return isDue ? pulse : 0;
  }

  /** The base has stood for another reason, which says nothing about it. */
  rest(): void {
    this.#silence = { seconds: 0, least: Infinity };
  }

  /** The base may only have been held at the time, as by its own bumper. */
  #triedAgain(rate: number, measured: number): number {
    this.#obeyedFor = Math.abs(measured / rate) >= ANSWER ? this.#obeyedFor + TICK : 0;
    if (this.#obeyedFor >= 2 * PATIENCE) this.ignored = 0;
    return rate;
  }

  #sent(rate: number, measured: number): number {
    const { telling, most } = this.#range;
    const size = Math.abs(rate);
    if (size < telling) {
      this.rest();
      return rate;
    }
    const least = Math.min(this.#silence.least, size);
    this.#isProven ||= measured / rate >= ANSWER && size <= this.least;
    if (this.#isUnanswered(rate, measured, PATIENCE) && least < most) {
      this.ignored = Math.max(this.ignored, least);
      this.#isProven = false;
    }
    return rate;
  }

  #isUnanswered(rate: number, measured: number, patience: number): boolean {
    const { seconds, least } = this.#silence;
    const isAnswered = Math.abs(measured / rate) >= ANSWER;
    if (isAnswered || seconds >= patience) this.rest();
    else this.#silence = { seconds: seconds + TICK, least: Math.min(least, Math.abs(rate)) };
    return !isAnswered && seconds >= patience;
  }
}

/** A base's deadbands: in driving, in turning on the spot, and in steering as it drives. */
export class Deadbands {
  readonly drive = new Deadband({ telling: 0.01, first: 0.04, most: 0.25 });
  readonly spin = new Deadband({ telling: 0.015, first: 0.11, most: 0.6 });
  readonly steer = new Deadband({ telling: 0.04, first: 0.11, most: 0.6 });
}
