import { TICKS_PER_SECOND } from './types.ts';

/** Hands things on late, and never out of order. */
export class DelayLine<T> {
  private readonly waiting: { due: number; thing: T }[] = [];

  put(thing: T, tick: number, seconds: number): void {
    this.waiting.push({ due: tick + Math.round(seconds * TICKS_PER_SECOND), thing });
  }

  /** All that has arrived by this tick, the oldest first. */
  take(tick: number): T[] {
    const arrived: T[] = [];
    while ((this.waiting[0]?.due ?? Infinity) <= tick) arrived.push((this.waiting.shift() as { thing: T }).thing);
    return arrived;
  }
}
