import seedrandom from 'seedrandom';

/** Seeded chance. */
export class Dice {
  readonly #next: () => number;

  constructor(seed: string) {
    this.#next = seedrandom.alea(seed);
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.#next();
  }

  /** From `low` to `high`, both included. */
  whole(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  chance(probability: number): boolean {
    return this.#next() < probability;
  }

  sign(): number {
    return this.chance(0.5) ? 1 : -1;
  }

  angle(): number {
    return this.between(-Math.PI, Math.PI);
  }

  oneOf<T>(choices: readonly T[]): T {
    return choices[this.whole(0, choices.length - 1)] as T;
  }
}
