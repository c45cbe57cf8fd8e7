import type { Effect } from '../../adapters/ports/robot.ts';
import { fromFrame } from '../../safety/geometry/plane.ts';
import type { Shape } from '../../safety/geometry/shape.ts';
import type { Point } from '../../safety/schema/basics.ts';
import type { Policy } from '../../safety/schema/policy.ts';
import type { BaseReading, PeopleReading } from '../../safety/schema/readings.ts';
import { rounded } from './senses.ts';

/** People within so many metres of the outline are noted at this interval, in seconds, up to so many positions. */
const TRACKS = { within: 4, every: 0.5, most: 2000 } as const;

const inCentimetres = (value: number): number => Math.round(value * 100) / 100 + 0;

interface Nearness {
  /** From the outline to the nearest person's body. */
  gap: number;
  at: number;
  person: Point;
  speed: number;
}

/** Where the detector saw people during one action, and how near the robot came to one. */
export class PeopleRecorder {
  readonly #shape: Shape;
  readonly #policy: Policy['people'];
  readonly #braking: number;
  readonly #seen: NonNullable<Effect['people']> = [];
  #latest: Nearness | undefined;
  #nearest: Nearness | undefined;
  #tightest: (NonNullable<Effect['separation']> & { spare: number }) | undefined;
  #lastAt = -Infinity;
  #notedAt = -Infinity;

  constructor(shape: Shape, policy: Policy['people'], braking: number) {
    this.#shape = shape;
    this.#policy = policy;
    this.#braking = braking;
  }

  get leastGap(): number {
    return this.#nearest?.gap ?? Infinity;
  }

  note({ at, positions }: PeopleReading, base: BaseReading): void {
    if (at <= this.#lastAt) return;
    this.#lastAt = at;
    const isDue = at >= this.#notedAt + TRACKS.every;
    if (isDue) this.#notedAt = at;
    let nearest: Nearness | undefined;
    for (const position of positions) {
      const [gap, person] = [this.#shape.gapTo(position) - this.#policy.radius, fromFrame(base.pose, position)];
      if (gap < (nearest?.gap ?? Infinity)) nearest = { gap, at, person, speed: Math.abs(base.speed) };
      if (isDue && gap < TRACKS.within && this.#seen.length < TRACKS.most)
        this.#seen.push([inCentimetres(at), inCentimetres(person[0]), inCentimetres(person[1])]);
    }
    this.#latest = nearest;
    if (nearest && nearest.gap < this.leastGap) this.#nearest = nearest;
  }

  /** Keeps the command that left the least room to stop in before a walking person. */
  noteCommand(at: number, commanded: number): void {
    const [gap = Infinity, speed] = [this.#latest?.gap, Math.abs(commanded)];
    const spare = gap - (speed / this.#braking) * (this.#policy.speed + speed / 2);
    if (speed > 0 && gap < TRACKS.within && spare < (this.#tightest?.spare ?? Infinity))
      this.#tightest = { distance: rounded(Math.max(0, gap)), at: rounded(at), speed: rounded(speed), spare };
  }

  measured(): Pick<Effect, 'people' | 'nearestPerson' | 'separation'> {
    if (!this.#nearest) return {};
    const { gap, at, person, speed } = this.#nearest;
    const tightest = this.#tightest;
    return {
      ...(this.#seen.length > 0 && { people: this.#seen }),
      nearestPerson: {
        distance: rounded(Math.max(0, gap)),
        at: rounded(at),
        speed: rounded(speed),
        position: [rounded(person[0]), rounded(person[1])],
      },
      ...(tightest && { separation: { distance: tightest.distance, at: tightest.at, speed: tightest.speed } }),
    };
  }
}
