const SAMPLES = 5;

/**
 * Says how old the server's data is, though the two clocks differ. A pong was stamped after its ping left, which bounds
 * their offset from one side, so the age may come out too high by the way to the server, and never too low.
 */
export class DataAge {
  #offsets: number[] = [];

  notePong(sent: number, serverTime: number): void {
    this.#offsets = [...this.#offsets.slice(1 - SAMPLES), sent - serverTime];
  }

  /** On this page's clock: when something that arrived now was made. */
  madeAt(serverTime: number, now: number): number {
    return this.#offsets.length > 0 ? Math.min(now, serverTime + Math.max(...this.#offsets)) : now;
  }
}
