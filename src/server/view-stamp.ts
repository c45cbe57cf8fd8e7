import { randomUUID } from 'node:crypto';
import { VIEW_LASTS_MS } from './contract.ts';
import { Refused } from './refused.ts';

/**
 * Each state and frame carries a stamp, which a client sends back with a command that was given on it. Only the
 * server's clock is read, so a client's may be wrong.
 */
export class ViewStamps {
  #era = randomUUID();

  /** What was seen before a stop, a reset or a restart is no ground for a command after it. */
  outdate(): void {
    this.#era = randomUUID();
  }

  now(): string {
    return `${this.#era}.${Date.now()}`;
  }

  /** Why a command that was given on this view must not run, if it must not. */
  objectionTo(view: string, field: string): Refused | undefined {
    const [, era, madeAt] = /^([\da-f-]{36})\.(\d{1,16})$/.exec(view) ?? [];
    if (!era) return new Refused('invalid', `${field}: must be the "view" of a state or a frame.`, field);
    const age = Math.abs(Date.now() - Number(madeAt));
    if (era === this.#era && age <= VIEW_LASTS_MS) return undefined;
    const why =
      era === this.#era ? `is ${(age / 1000).toFixed(1)} s old` : 'is from before a stop, a reset or a restart';
    return new Refused('expired', `The command was not carried out: the view that it was given on ${why}.`, field);
  }
}
