import { InputError } from '../input-error.ts';
import { pathFrom } from './bytes.ts';
import { describeProblem, type KeyPath, refusal, type Source } from './source.ts';

/** Follows the paths that one file gives for others, and gathers the faults of them all into one error. */
export class References {
  readonly #source: Source;
  readonly #folder: string;
  readonly #faults: string[] = [];

  constructor(source: Source, folder: string) {
    this.#source = source;
    this.#folder = folder;
  }

  /** Undefined if nothing is `written`, or if it cannot be read. `finish` throws for the second. */
  follow<T>(path: KeyPath, written: string | undefined, read: (file: string) => T): T | undefined {
    if (written === undefined) return undefined;
    try {
      return read(pathFrom(this.#folder, written));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const message of error.message.split('\n')) {
        this.#faults.push(describeProblem(this.#source, { path, message }));
      }
      return undefined;
    }
  }

  finish(): void {
    if (this.#faults.length > 0) throw refusal(this.#faults);
  }
}
