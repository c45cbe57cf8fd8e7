import type { Motion } from '../../safety/geometry/motion.ts';
import { clamp } from '../../safety/geometry/plane.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';

/** How far, in metres, the outline may swing off its course while the turn rate ramps into or out of an arc. */
const SWING = 0.012;
/** Of the lag, this share may be misjudged. */
const LAG_DOUBT = 0.25;

/** The turn rate that a base can take up or drop in its stride. It swings by ω²/8α for the ramp, and ω times a delay. */
export function smoothTurnRate({ turnBraking }: RobotSpec, radius: number, lag: number): number {
  const [square, linear] = [1 / (8 * turnBraking), LAG_DOUBT * lag];
  return (Math.sqrt(linear * linear + (4 * square * SWING) / radius) - linear) / (2 * square);
}

/** Motions that are driven without a stop, measured along the way from the start of the first. */
export class Bend {
  readonly #pieces: { from: number; length: number; turn: number }[] = [];

  constructor(motions: readonly Motion[]) {
    let from = 0;
    for (const { distance, turn } of motions) {
      this.#pieces.push({ from, length: Math.abs(distance), turn });
      from += Math.abs(distance);
    }
  }

  startOf(index: number): number {
    return this.#pieces[index]?.from ?? 0;
  }

  /** The mean turn for each metre within `reach` of a place. A base cannot change its turn rate at once. */
  curvatureAround(place: number, reach: number): number {
    const share = (at: number, from: number, length: number): number => clamp((at - from) / length, 0, 1);
    const end = this.#pieces.reduce((sum, { length }) => sum + length, 0);
    const [first, last] = [clamp(place - reach, 0, end), clamp(place + reach, 0, end)];
    let turned = 0;
    for (const { from, length, turn } of this.#pieces)
      turned += turn * (share(last, from, length) - share(first, from, length));
    return last > first ? turned / (last - first) : 0;
  }
}
