import type { Carton } from '../../../safety/schema/site.ts';
import type { CartonChanges } from '../../server/contract.ts';

/** Beyond this many cartons, a shape for each makes the page too slow, and so does following each change at once. */
export const LARGE_STOCK = 1000;
const LARGE_STOCK_MS = 1000;

/** The cartons, as the stream's changes leave them. */
export class Stock {
  #byId = new Map<string, Carton>();
  #listed: Carton[] = [];
  #listedAt = -Infinity;
  #hasChanged = false;

  replace(cartons: Carton[]): Carton[] {
    this.#byId = new Map(cartons.map((carton) => [carton.id, carton]));
    [this.#listed, this.#hasChanged] = [cartons, false];
    return cartons;
  }

  /** Gives the very same list as before while nothing has changed. */
  change({ put, gone }: CartonChanges, now: number): Carton[] {
    for (const id of gone) this.#byId.delete(id);
    for (const carton of put) this.#byId.set(carton.id, carton);
    this.#hasChanged ||= put.length + gone.length > 0;
    const isDue = this.#byId.size <= LARGE_STOCK || now - this.#listedAt >= LARGE_STOCK_MS;
    if (this.#hasChanged && isDue)
      [this.#listed, this.#listedAt, this.#hasChanged] = [[...this.#byId.values()], now, false];
    return this.#listed;
  }
}
