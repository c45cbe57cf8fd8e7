import { TICK } from '../../adapters/ports/link.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import type { BaseReading } from '../../safety/schema/readings.ts';
import type { Controls } from './controls.ts';
import { MIN_SHOWING_SPEED } from './odometer.ts';

/** The brakes are shown from this speed, or from a lower one that has been held so long. An action tries so often. */
const SHOWING = { speed: 0.35, after: 1.5, tries: 3 } as const;
/** On a leg that is slower than this, poor brakes are no hindrance. */
const SLOW_LEG = 0.15;

/** One drive's attempts to show what the brakes can do. Until then the monitor allows little speed. */
export class BrakeTest {
  #tries = 0;
  #cruised = 0;

  /** Whether to stop now. There is room, since the speed so far is one that poor brakes allow. */
  isDue(leg: Leg, { speed: signed }: BaseReading, { brakes, recorder }: Controls): boolean {
    const speed = Math.abs(signed);
    const isNeeded = leg.speed > SLOW_LEG && speed >= MIN_SHOWING_SPEED && brakes.needsShowing(speed, leg.speed);
    this.#cruised = isNeeded ? this.#cruised + TICK : 0;
    const isFastEnough = speed >= SHOWING.speed || this.#cruised >= SHOWING.after;
    if (!isNeeded || !isFastEnough || !recorder.odometer.canShow || this.#tries === SHOWING.tries) return false;
    this.#tries += 1;
    return true;
  }
}
