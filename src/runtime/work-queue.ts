export type Work<T> = (signal: AbortSignal) => Promise<T>;

export interface Placing<T> {
  /** Aborts this piece alone. */
  cancel?: AbortSignal;
  /** The result of a piece that is aborted while it waits, and leaves. Without this it still runs, to record its end. */
  leave?(reason: string): T;
}

interface Piece {
  controller: AbortController;
  start(): void;
}

/** Work is done one piece at a time, in the order in which it was asked for. */
export class WorkQueue {
  readonly #waiting = new Set<Piece>();
  #running: Piece | undefined;
  #isHeld = false;

  get waiting(): number {
    return this.#waiting.size;
  }

  get isIdle(): boolean {
    return !this.#running && this.#waiting.size === 0;
  }

  /** If the queue is free, the work begins within this call. */
  add<T>(work: Work<T>, { cancel, leave }: Placing<T> = {}): Promise<T> {
    return new Promise((resolve) => {
      const controller = new AbortController();
      const { signal } = controller;
      const forward = (): void =>
        controller.abort(typeof cancel?.reason === 'string' ? cancel.reason : 'it was cancelled');
      const run = async (): Promise<T> => {
        try {
          return await work(signal);
        } finally {
          cancel?.removeEventListener('abort', forward);
          this.#running = undefined;
          this.#advance();
        }
      };
      const piece: Piece = { controller, start: () => resolve(run()) };
      signal.addEventListener('abort', () => {
        cancel?.removeEventListener('abort', forward);
        if (leave && this.#waiting.delete(piece)) resolve(leave(signal.reason));
      });
      this.#waiting.add(piece);
      cancel?.addEventListener('abort', forward);
      if (cancel?.aborted) forward();
      this.#advance();
    });
  }

  /** Keeps all work waiting, if none is under way. Gives the function that lets it go on. */
  hold(): (() => void) | undefined {
    if (this.#running || this.#isHeld) return undefined;
    this.#isHeld = true;
    return () => {
      this.#isHeld = false;
      this.#advance();
    };
  }

  abortAll(reason: string): void {
    for (const piece of [this.#running, ...this.#waiting]) piece?.controller.abort(reason);
  }

  #advance(): void {
    const [next] = this.#waiting;
    if (!next || this.#running || this.#isHeld) return;
    this.#waiting.delete(next);
    this.#running = next;
    next.start();
  }
}
