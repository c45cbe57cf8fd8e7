import type { TwinLink } from '../../../adapters/twin/link.ts';

/** How fast a twin's clock runs. That changes no outcome, so none of it is recorded. */
export class Tempo {
  readonly #link: TwinLink;
  #pace: number | undefined;
  #isPaused = false;
  #drivers = 0;
  #hurried = 0;

  constructor(link: TwinLink) {
    this.#link = link;
    this.#pace = link.pace;
  }

  get paused(): boolean {
    return this.#isPaused;
  }

  set paused(isPaused: boolean) {
    this.#isPaused = isPaused;
    this.#update();
  }

  get pace(): number | undefined {
    return this.#pace;
  }

  set pace(times: number | undefined) {
    this.#pace = times;
    this.#update();
  }

  /** Holds a fast twin to real time, as a person who drives it needs. Gives the function that ends that. */
  keepRealTime(): () => void {
    const count = (more: number): void => {
      this.#drivers += more;
      this.#update();
    };
    count(1);
    return () => count(-1);
  }

  /** Neither a pause nor slow motion holds up this work, such as coming to rest after a stop. */
  hurry(until: Promise<unknown>): void {
    const relax = (): void => {
      this.#hurried -= 1;
      this.#update();
    };
    this.#hurried += 1;
    this.#update();
    until.then(relax, relax);
  }

  #update(): void {
    const link = this.#link;
    const wanted = this.#drivers > 0 ? Math.min(this.#pace ?? 1, 1) : this.#pace;
    const pace = this.#hurried > 0 && wanted !== undefined ? Math.max(wanted, 1) : wanted;
    if (pace !== link.pace) link.pace = pace;
    link.hold(this.#isPaused && this.#hurried === 0);
  }
}
