import { existsSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Policy } from '../../safety/schema/policy.ts';
import { messageOf } from '../log/errors.ts';
import type { Contents, Finding } from '../log/findings.ts';
import { listSegments } from '../log/folder.ts';
import type { LineBlock } from '../log/lines.ts';
import { unchecked } from './replay.ts';
import type { PolicyAnswer } from './what-if.ts';

export interface Assignment {
  dir: string;
  policy: Policy | undefined;
  blockSeconds: number | undefined;
}

export interface Verdicts {
  found?: Contents;
  /** The `unchecked` findings, if a check could not go on. */
  gaveUp: Finding[];
  policy?: PolicyAnswer;
}

/** Below this, the thread takes longer to start than it saves. */
const MIN_BYTES = 16 << 20;
const MAX_BLOCKS_WAITING = 8;
const YOUNG_HEAP_MB = 12;

/** The built worker, if a second thread would pay. Run from the sources, there is none. */
export function workerFor(dir: string): URL | undefined {
  const file = new URL('audit-worker.js', import.meta.url);
  if (availableParallelism() < 2 || !existsSync(file)) return undefined;
  const sizeOf = (name: string): number => {
    try {
      return statSync(join(dir, name)).size;
    } catch {
      // The scan says what is wrong with it.
      return 0;
    }
  };
  return listSegments(dir).reduce((sum, name) => sum + sizeOf(name), 0) >= MIN_BYTES ? file : undefined;
}

/** It is sent the very bytes that are hashed, since a second reading of the files might find others. */
export class SecondThread {
  readonly #worker: Worker;
  readonly #families: string[];
  #unanswered = 0;
  #verdicts: Verdicts | undefined;
  #wake = (): void => {};

  /** `families` are those of the passes that it runs. */
  constructor(file: URL, workerData: Assignment, families: string[]) {
    this.#families = families;
    const resourceLimits = { maxYoungGenerationSizeMb: YOUNG_HEAP_MB };
    this.#worker = new Worker(file, { workerData, resourceLimits, execArgv: [] });
    this.#worker.on('message', (verdicts: Verdicts | null) => {
      this.#unanswered -= 1;
      if (verdicts) this.#verdicts ??= verdicts;
      this.#wake();
    });
    this.#worker.on('error', (error) => this.#fail(messageOf(error)));
    this.#worker.on('exit', () => this.#fail('its thread ended early.'));
  }

  /** Resolves when there is room for another. */
  send({ bytes }: LineBlock): Promise<void> {
    const copy = new Uint8Array(bytes);
    return this.#post(copy, [copy.buffer], MAX_BLOCKS_WAITING);
  }

  async finish(): Promise<Verdicts> {
    await this.#post(null, [], 0);
    return this.#verdicts as Verdicts;
  }

  async close(): Promise<void> {
    await this.#worker.terminate();
  }

  async #post(message: Uint8Array | null, moved: ArrayBuffer[], mostUnanswered: number): Promise<void> {
    if (this.#verdicts) return;
    this.#worker.postMessage(message, moved);
    this.#unanswered += 1;
    while (this.#unanswered > mostUnanswered && !this.#verdicts) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  #fail(why: string): void {
    this.#verdicts ??= { gaveUp: this.#families.map((family) => unchecked(family, null, why)) };
    this.#wake();
  }
}
