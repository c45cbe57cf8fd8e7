import { InputError } from '../../../adapters/input-error.ts';
import { milliseconds } from '../../../adapters/model/timer.ts';
import { untilAborted } from '../../runtime/abort.ts';

interface Task {
  result: Promise<object>;
  halt: AbortController;
  isOver: boolean;
}

const MAX_KEPT = 100;

/** A client's work that moves the robot. A drive can outlast the client's timeout, so it may be waited for again. */
export class Tasks {
  readonly #patience: number;
  readonly #tasks = new Map<string, Task>();
  #begun = 0;

  /** `patience` is how many seconds one tool call waits. */
  constructor(patience: number) {
    this.#patience = patience;
  }

  /** One at a time: each step depends on the outcome of the last, which a client that sends several has not seen. */
  begin(work: (signal: AbortSignal) => Promise<object>, cancel: AbortSignal): Promise<object> {
    const running = [...this.#tasks].find(([, { isOver }]) => !isOver)?.[0];
    if (running)
      throw new InputError(`Nothing was proposed, since ${running} is still running. Call wait or stop first.`);
    cancel.throwIfAborted();
    this.#begun += 1;
    const [id, halt] = [`work-${this.#begun}`, new AbortController()];
    const result = work(halt.signal).finally(() => {
      task.isOver = true;
    });
    const task: Task = { result, halt, isOver: false };
    this.#tasks.set(id, task);
    this.#tasks.delete(`work-${this.#begun - MAX_KEPT}`);
    return this.wait(id, cancel);
  }

  /** A call that its client cancels takes its work with it. */
  async wait(id: string, cancel: AbortSignal): Promise<object> {
    const task = this.#tasks.get(id);
    if (!task) throw new InputError(`There is no work "${id.slice(0, 64)}".`);
    const callOff = (): void => task.halt.abort('the call was cancelled');
    cancel.addEventListener('abort', callOff);
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), milliseconds(this.#patience));
    try {
      const result = await untilAborted(() => task.result, patience.signal);
      return (
        result ?? { status: 'running', work: id, note: 'Not over yet. Call wait for its result, or stop to end it.' }
      );
    } finally {
      clearTimeout(timer);
      cancel.removeEventListener('abort', callOff);
    }
  }

  /** Brakes and ends all of it. Resolves once it is over. */
  async halt(reason: string): Promise<void> {
    const tasks = [...this.#tasks.values()];
    for (const { halt } of tasks) halt.abort(reason);
    await Promise.allSettled(tasks.map(({ result }) => result));
  }
}
