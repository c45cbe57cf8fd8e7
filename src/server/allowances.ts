/** A token bucket for each name. It may run into debt, since what a request costs is known only afterwards. */
export class Allowances {
  /** When each will be full again, in seconds of the process's life. */
  readonly #fullAt = new Map<string, number>();
  readonly #capacity: number;
  readonly #perSecond: number;

  constructor(capacity: number, perSecond: number) {
    this.#capacity = capacity;
    this.#perSecond = perSecond;
  }

  /** A negative charge gives back. */
  charge(name: string, units: number): void {
    this.#fullAt.set(name, process.uptime() + (this.#used(name) + units) / this.#perSecond);
  }

  /** Until one unit is there, in whole seconds. */
  secondsToWait(name: string): number {
    return Math.max(0, Math.ceil((this.#used(name) + 1 - this.#capacity) / this.#perSecond));
  }

  #used(name: string): number {
    return Math.max(0, (this.#fullAt.get(name) ?? 0) - process.uptime()) * this.#perSecond;
  }
}
