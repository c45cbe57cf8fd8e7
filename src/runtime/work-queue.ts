export type Work<T> = (signal: AbortSignal) => Promise<T>;

/** Work is done one piece at a time, in the order in which it was asked for. An aborted piece still records its end. */
export class WorkQueue {
  readonly #waiting = new Set<AbortController>();
  readonly #onAbort: (reason: string, ended: Promise<unknown>) => void;
  #tail: Promise<unknown> = Promise.resolve();

  /** `onAbort` is called when the piece under way is aborted, or one begins that was aborted already. */
  constructor(onAbort: (reason: string, ended: Promise<unknown>) => void) {
    this.#onAbort = onAbort;
  }

  /** Resolves when all that was asked for so far has ended. */
  get drained(): Promise<unknown> {
    return this.#tail;
  }

  add<T>(work: Work<T>, cancel?: AbortSignal): Promise<T> {
    const controller = new AbortController();
    const { signal } = controller;
    const forward = (): void =>
      controller.abort(typeof cancel?.reason === 'string' ? cancel.reason : 'it was cancelled');
    const interrupt = (): void => this.#onAbort(signal.reason, ended);
    if (cancel?.aborted) forward();
    cancel?.addEventListener('abort', forward);
    this.#waiting.add(controller);

    const done = this.#tail.then(async () => {
      if (signal.aborted) interrupt();
      signal.addEventListener('abort', interrupt);
      try {
        return await work(signal);
      } finally {
        cancel?.removeEventListener('abort', forward);
        this.#waiting.delete(controller);
      }
    });
    const ended: Promise<unknown> = done.catch(() => {});
    this.#tail = ended;
    return done;
  }

  abortAll(reason: string): void {
    for (const controller of this.#waiting) controller.abort(reason);
  }
}
