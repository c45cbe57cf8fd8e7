import type { Effect } from '../../adapters/ports/robot.ts';
import { fromFrame } from '../../safety/geometry/plane.ts';
import type { Shape } from '../../safety/geometry/shape.ts';
import type { Point } from '../../safety/schema/basics.ts';
import type { BaseReading, PeopleReading } from '../../safety/schema/readings.ts';
import { rounded } from './senses.ts';

/** People within so many metres of the outline are noted at this interval, in seconds, up to so many positions. */
const TRACKS = { within: 4, every: 0.5, most: 2000 } as const;

const inCentimetres = (value: number): number => Math.round(value * 100) / 100 + 0;

/** Where the detector saw people during one action, and how near the robot came to one. */
export class PeopleRecorder {
  readonly #shape: Shape;
  readonly #seen: NonNullable<Effect['people']> = [];
  #nearest: { gap: number; at: number; person: Point; base: BaseReading } | undefined;
  #lastAt = -Infinity;
  #notedAt = -Infinity;

  constructor(shape: Shape) {
    this.#shape = shape;
  }

  note({ at, positions }: PeopleReading, base: BaseReading): void {
    if (at <= this.#lastAt) return;
    this.#lastAt = at;
    const isDue = at >= this.#notedAt + TRACKS.every;
    if (isDue) this.#notedAt = at;
    for (const position of positions) {
      const [gap, person] = [this.#shape.gapTo(position), fromFrame(base.pose, position)];
      if (gap < (this.#nearest?.gap ?? Infinity)) this.#nearest = { gap, at, person, base };
      if (isDue && gap < TRACKS.within && this.#seen.length < TRACKS.most)
        this.#seen.push([inCentimetres(at), inCentimetres(person[0]), inCentimetres(person[1])]);
    }
  }

  /** `radius` is a person's. */
  measured(radius: number): Pick<Effect, 'people' | 'nearestPerson'> {
    if (!this.#nearest) return {};
    const { gap, at, person, base } = this.#nearest;
    return {
      ...(this.#seen.length > 0 && { people: this.#seen }),
      nearestPerson: {
        distance: rounded(Math.max(0, gap - radius)),
        at: rounded(at),
        speed: rounded(Math.abs(base.speed)),
        position: [rounded(person[0]), rounded(person[1])],
      },
    };
  }
}
