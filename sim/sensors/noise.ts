import seedrandom from 'seedrandom';
import type { Point } from '../types.ts';

const TABLE_SIZE = 8192;
const BOUND = 3;

let table: Float64Array | undefined;

/** Standard normal values within the bound. The second half mirrors the first, so that their mean is 0. */
function normalTable(): Float64Array {
  const random = seedrandom.alea('normal table');
  const values = new Float64Array(TABLE_SIZE);
  for (let index = 0; index < TABLE_SIZE / 2; ) {
    const value = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    if (Math.abs(value) > BOUND) continue;
    values[index + TABLE_SIZE / 2] = -value;
    values[index++] = value;
  }
  return values;
}

/** Seeded Gaussian noise, cut off at three standard deviations. */
export class Noise {
  private readonly random: () => number;
  private readonly table: Float64Array;

  constructor(seed: string) {
    table ??= normalTable();
    this.table = table;
    this.random = seedrandom.alea(seed);
  }

  draw(sigma: number): number {
    return sigma * (this.table[this.place()] as number);
  }

  /** An error in the plane whose length is bounded. */
  drawPoint(sigma: number): Point {
    for (;;) {
      const x = this.draw(1);
      const y = this.draw(1);
      if (x * x + y * y <= BOUND * BOUND) return [sigma * x, sigma * y];
    }
  }

  /** Ranges with noise. A walk through the table, from a drawn place with a drawn stride, stands in for a draw each. */
  blur(ranges: Float64Array, sigma: number): number[] {
    const { table } = this;
    const stride = this.place() | 1;
    const blurred = new Array<number>(ranges.length);
    for (let index = 0, place = this.place(); index < ranges.length; index++) {
      const range = (ranges[index] as number) + sigma * (table[place] as number);
      blurred[index] = Math.max(range, 0);
      place = (place + stride) & (TABLE_SIZE - 1);
    }
    return blurred;
  }

  private place(): number {
    return Math.floor(this.random() * TABLE_SIZE);
  }
}
