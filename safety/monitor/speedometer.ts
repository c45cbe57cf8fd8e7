import { clamp, intoFrame, wrapAngle } from '../geometry/plane.ts';
import type { BaseReading } from '../schema/readings.ts';

/** Seconds of positions from which a rate is taken. A short window is prompt, and a long one is quiet. */
const WINDOWS = [0.8, 0.4, 0.2, 0.09];
const MIN_SAMPLES = 3;
/** So many standard errors are more than noise. */
const SIGNIFICANT = 4;
/** The mean size of a second difference of white noise, in standard deviations, and over how many it is taken. */
const JITTER = { ratio: 1.95, samples: 200, settled: 5 } as const;
/** No base changes its rate faster than this, in m/s² or rad/s². A position that does has been corrected. */
const MAX_ACCELERATION = 6;
/** Nor does one go faster than this, in m/s or rad/s, whatever noise its position has. */
const IMPOSSIBLE = { rate: 5, noise: 0.1 } as const;
/** Rates that are all multiples of one step between these are rounded. `fit` allows for 32-bit floats. */
const ROUNDED = { finest: 0.01, coarsest: 0.25, fit: 1e-4 } as const;
/** A rate that has read 0 for this many seconds, while the wheels' position goes on, is no longer reported. */
const SILENT_FOR = 0.3;
const MAX_GAP = 0.3;

interface Sample {
  at: number;
  position: number;
}

/** The slope of the best line, and its standard error for each unit of noise. */
function slopeOf(samples: readonly Sample[]): { slope: number; spread: number } {
  const mean = samples.reduce((sum, { at }) => sum + at, 0) / samples.length;
  const origin = (samples[0] as Sample).position;
  const squares = samples.reduce((sum, { at }) => sum + (at - mean) * (at - mean), 0);
  const products = samples.reduce((sum, { at, position }) => sum + (at - mean) * (position - origin), 0);
  return { slope: products / squares, spread: 1 / Math.sqrt(squares) };
}

/** The rate of a noisy position. */
class Derivative {
  #samples: Sample[] = [];
  #jitter = { mean: 0, count: 0 };
  #lastRate = 0;
  #wasStep = false;

  note(at: number, change: number): void {
    const last = this.#samples.at(-1);
    if (!last || at - last.at > MAX_GAP) {
      this.#samples = [{ at, position: 0 }];
      return;
    }
    const seconds = at - last.at;
    const surprise = Math.abs(change - this.#lastRate * seconds);
    const { mean, count } = this.#jitter;
    const isSudden = count >= JITTER.settled && surprise > SIGNIFICANT * mean + MAX_ACCELERATION * seconds * seconds;
    const isStep = (isSudden && !this.#wasStep) || Math.abs(change) > IMPOSSIBLE.noise + IMPOSSIBLE.rate * seconds;
    const position = last.position + (isStep ? this.rate() * seconds : change);
    this.#wasStep = isStep;
    if (!isStep) {
      this.#lastRate = change / seconds;
      this.#jitter = { mean: mean + (surprise - mean) / (count + 1), count: Math.min(JITTER.samples, count + 1) };
    }
    this.#samples = [...this.#within(at, WINDOWS[0] as number), { at, position }];
  }

  /** That of the longest window, as far as each shorter one allows. What noise could account for is 0. */
  rate(since = -Infinity): number {
    const latest = this.#samples.at(-1);
    if (!latest || this.#samples.length < MIN_SAMPLES) return 0;
    const noise = (SIGNIFICANT * this.#jitter.mean) / JITTER.ratio;
    return WINDOWS.reduce((rate, seconds, index) => {
      const { slope, spread } = slopeOf(this.#within(latest.at, Math.min(seconds, latest.at - since)));
      const doubt = noise * spread;
      return index > 0 ? clamp(rate, slope - doubt, slope + doubt) : slope * Number(Math.abs(slope) > doubt);
    }, 0);
  }

  #within(now: number, seconds: number): Sample[] {
    return this.#samples.filter(({ at }, index, all) => now - at <= seconds || index >= all.length - MIN_SAMPLES);
  }
}

const isMultiple = (value: number, step: number): boolean =>
  Math.abs(value / step - Math.round(value / step)) < ROUNDED.fit * Math.max(1, value / step);

/** One of the two rates that odometry reports, and what is known of its worth. */
class Rate {
  /** The least value so far, while all are multiples of it. Infinity before the first, and 0 once they are not. */
  #step = Infinity;
  #isRounded = false;
  #last = 0;
  #most = 0;
  #spokeAt = -Infinity;
  readonly derivative = new Derivative();

  get hasSpoken(): boolean {
    return this.#step < Infinity;
  }

  get isFine(): boolean {
    return this.#step === 0;
  }

  note(at: number, reported: number): void {
    const [value, last] = [Math.abs(reported), this.#last];
    this.#last = value;
    if (value === 0) return;
    this.#spokeAt = at;
    const step = Math.min(value, this.#step);
    const fits = step >= ROUNDED.finest && (!this.hasSpoken || isMultiple(Math.max(value, this.#step), step));
    this.#step = fits ? step : 0;
    this.#most = Math.max(this.#most, value);
    // An even ramp has only multiples too, but never the same one twice. A steady rate has only the one.
    this.#isRounded = fits && step <= ROUNDED.coarsest && (this.#isRounded || (value === last && this.#most > step));
  }

  /** `mayBeSilent` says that a position which moves outweighs a reported 0. */
  vet(at: number, reported: number, mayBeSilent: boolean): number {
    if (mayBeSilent && at - this.#spokeAt > SILENT_FOR) return this.derivative.rate(this.#spokeAt);
    if (!this.#isRounded) return reported;
    // It may have been rounded to the nearest step or toward 0. Either way, wheels that report a rate do turn.
    const [below, above] = [reported > 0 ? this.#step / 2 : this.#step, reported < 0 ? this.#step / 2 : this.#step];
    return clamp(this.derivative.rate(), reported - below, reported + above);
  }
}

/** Takes the base's velocity from its positions, where odometry reports it coarsely or not at all. */
export class Speedometer {
  readonly #speed = new Rate();
  readonly #turn = new Rate();
  #last: BaseReading | undefined;
  #isMissing = false;

  /** Takes each new reading. A map pose that moves while nothing drives the base may only be localization's drift. */
  vet(reading: BaseReading, isDriven: boolean): BaseReading {
    const { at, odometry } = reading;
    const [linear, angular, last] = [this.#speed, this.#turn, this.#last ?? reading];
    if ((!odometry && linear.isFine && angular.isFine) || at < last.at) return reading;
    this.#last = reading;
    const [from, to] = last.odometry && odometry ? [last.odometry, odometry] : [last.pose, reading.pose];
    linear.derivative.note(at, intoFrame(from)(to)[0]);
    angular.derivative.note(at, wrapAngle(to[2] - from[2]));
    linear.note(at, reading.speed);
    angular.note(at, reading.turnRate);

    const isMute = !linear.hasSpoken && !angular.hasSpoken && (isDriven || this.#isMissing);
    const mayBeSilent = isMute || odometry !== undefined;
    const speed = linear.vet(at, reading.speed, mayBeSilent);
    const turnRate = angular.vet(at, reading.turnRate, mayBeSilent);
    if (speed === reading.speed && turnRate === reading.turnRate) return reading;
    this.#isMissing = isMute;
    return { ...reading, speed, turnRate, ...(speed !== reading.speed && { isDerived: true }) };
  }
}
