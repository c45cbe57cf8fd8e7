import { constants, getPriority, setPriority } from 'node:os';
import { pathToFileURL } from 'node:url';
import { type MessagePort, parentPort, Worker } from 'node:worker_threads';
import { InputError } from '../input-error.ts';
import { packagedFile } from '../package.ts';

/** The entry points of tsdown.config.ts that run as threads, with their sources. */
const SOURCES = {
  'control-worker': 'src/app/control-worker.ts',
  'advisor-worker': 'src/server/advisor/worker.ts',
  'resimulate-worker': 'src/audit/resimulate-worker.ts',
  'editor-worker': 'src/server/editor/worker.ts',
} as const;

type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown };

interface Call {
  id: number;
  method: string;
  args: unknown[];
}

type Message<Event> =
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; error: Error; isInputError: boolean }
  | { type: 'event'; event: Event };

function startWorker(name: keyof typeof SOURCES, maxOldGenerationSizeMb: number | undefined): Worker {
  const options = { execArgv: [], resourceLimits: { maxOldGenerationSizeMb } };
  if (!import.meta.url.endsWith('.ts')) return new Worker(new URL(`${name}.js`, import.meta.url), options);
  // A worker does not inherit the loader of the thread that starts it.
  const tsx = JSON.stringify(import.meta.resolve('tsx/esm/api'));
  const source = JSON.stringify(pathToFileURL(packagedFile(SOURCES[name])));
  const code = `import(${tsx}).then(({ register }) => register()).then(() => import(${source}));`;
  return new Worker(code, { ...options, eval: true });
}

/** A worker thread whose methods are called from this one. Calls and events arrive in the order of their sending. */
export class Thread<Api extends Methods<Api>, Event = never> {
  /** Resolves to the cause once the thread has ended, before any open call is rejected. */
  readonly ended: Promise<string>;
  onEvent: ((event: Event) => void) | undefined;
  readonly #worker: Worker;
  readonly #open = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #calls = 0;
  #cause: string | undefined;

  /** A thread whose heap outgrows `megabytes` ends. */
  constructor(name: keyof typeof SOURCES, megabytes?: number) {
    this.#worker = startWorker(name, megabytes);
    this.#worker.on('message', (message: Message<Event>) => this.#receive(message));
    this.#worker.on('error', (error) => {
      this.#cause ??= String(error);
    });
    this.ended = new Promise((resolve) => {
      this.#worker.once('exit', (code) => {
        this.#cause ??= `it exited with code ${code}`;
        resolve(this.#cause);
        for (const { reject } of this.#open.values()) reject(this.#endedError());
        this.#open.clear();
      });
    });
  }

  get isAlive(): boolean {
    return this.#cause === undefined;
  }

  call<Name extends keyof Api & string>(
    method: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>> {
    return new Promise((resolve, reject) => {
      if (!this.isAlive) throw this.#endedError();
      const id = ++this.#calls;
      this.#worker.postMessage({ id, method, args } satisfies Call);
      this.#open.set(id, { resolve, reject });
    });
  }

  async end(cause: string): Promise<void> {
    this.#cause ??= cause;
    await this.#worker.terminate();
  }

  #endedError(): Error {
    return new Error(`a worker thread ended: ${this.#cause}`);
  }

  #receive(message: Message<Event>): void {
    if (message.type === 'event') {
      this.onEvent?.(message.event);
      return;
    }
    const call = this.#open.get(message.id);
    this.#open.delete(message.id);
    if (message.type === 'result') call?.resolve(message.value);
    else call?.reject(message.isInputError ? new InputError(message.error.message) : message.error);
  }
}

/** The worker's side of a `Thread`. */
export function answerCalls<Api extends Methods<Api>, Event = never>(
  apiOf: (emit: (event: Event) => void) => Api,
): void {
  const port = parentPort as MessagePort;
  const post = (message: Message<Event>): void => port.postMessage(message);
  const api = apiOf((event) => post({ type: 'event', event }));
  port.on('message', async ({ id, method, args }: Call) => {
    try {
      post({ type: 'result', id, value: await api[method as keyof Api](...(args as never[])) });
    } catch (error) {
      post({ type: 'error', id, error: error as Error, isInputError: error instanceof InputError });
    }
  });
}

/** A stop must not queue for a core. Only on Linux does a thread have a priority of its own. */
export function giveWay(): void {
  if (process.platform !== 'linux') return;
  try {
    setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  } catch {
    // Where that is not allowed, the work is still done.
  }
}
