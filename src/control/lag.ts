/** The speed of the outline, in m/s, at which a start is timed. It is above any deadband, and reached early. */
const MARK = 0.12;
/** A start that takes more seconds than this was held up by something else. */
const MAX_LAG = 1;

/** Measures how long a base takes to follow a command, from the start of each leg. */
export class Lag {
  /** From a command to the reading that shows it. */
  seconds = 0;
  #toldAt: number | undefined;
  #isTiming = false;

  /** The base stands, so its next start can be timed. */
  begin(): void {
    this.#isTiming = true;
    this.#toldAt = undefined;
  }

  /** Takes the commanded and the measured speed of the outline. */
  note(now: number, told: number, measured: number): void {
    if (!this.#isTiming) return;
    if (this.#toldAt !== undefined && measured >= MARK) this.seconds = Math.min(MAX_LAG, now - this.#toldAt);
    this.#isTiming = measured < MARK;
    this.#toldAt = told >= MARK ? (this.#toldAt ?? now) : undefined;
  }
}
