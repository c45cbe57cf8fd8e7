import type { Archive } from './archive.ts';
import { parseCheckpoint } from './checkpoint.ts';
import { COSIGNED_PREFIX } from './folder.ts';
import { sha256 } from './merkle.ts';
import { type Answer, submit } from './witness.ts';

export interface Cosigned {
  archive: Archive;
  lastCheckpoint(): string | undefined;
  store(name: string, text: string): Promise<void>;
  warn(message: string): void;
}

function complaint(answer: Exclude<Answer, { kind: 'cosigned' }>): string {
  if (answer.kind === 'failed') return `has not cosigned the log: ${answer.why}`;
  const what = answer.kind === 'ahead' ? 'rolled back' : 'rolled back or rewritten';
  return `refuses the log, of which it has cosigned ${answer.size} records: it was ${what}. Audit it`;
}

/** Keeps one witness up to date with a log. Nothing but the log's closing waits for it. */
export class Cosigner {
  readonly #url: URL;
  readonly #log: Cosigned;
  #size = 0;
  #running: Promise<void> | undefined;
  #warned: string | undefined;

  constructor(url: URL, log: Cosigned) {
    this.#url = url;
    this.#log = log;
  }

  /** Never rejects. */
  offer(): Promise<void> {
    this.#running ??= this.#offer().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  async finish(): Promise<void> {
    await this.#running;
    await this.offer();
  }

  async #offer(): Promise<void> {
    const { archive, lastCheckpoint, store, warn } = this.#log;
    const text = lastCheckpoint();
    const checkpoint = text && parseCheckpoint(Buffer.from(text), "The log's checkpoint");
    if (!checkpoint || checkpoint.size === this.#size) return;
    const answer = await submit(this.#url, checkpoint, this.#size, (old) =>
      archive.consistencyProof(old, checkpoint.size),
    );
    const trouble = answer.kind === 'cosigned' ? undefined : complaint(answer);
    if (trouble && trouble !== this.#warned) warn(`The witness ${this.#url} ${trouble}.`);
    this.#warned = trouble;
    if (answer.kind !== 'cosigned') return;
    this.#size = checkpoint.size;
    // A failure is the log's own, and its next sync reports it.
    await store(`${COSIGNED_PREFIX}${sha256(this.#url.href).slice(0, 16)}`, answer.checkpoint.text).catch(() => {});
  }
}
