import { randomUUID } from 'node:crypto';
import { once, setMaxListeners } from 'node:events';
import type { Task } from '../../adapters/ports/task.ts';
import type { LogRecord } from '../log/records/record.ts';
import { WorkQueue } from '../runtime/work-queue.ts';
import { BOUNDS, type Job } from './contract.ts';
import type { Session } from './identity/sessions.ts';
import { Refused } from './refused.ts';

export type Asked = Pick<Job, 'kind' | 'text' | 'action' | 'robot' | keyof Task>;
export type JobEnd = Pick<Job, 'outcome' | 'reason' | 'discrepancies' | 'report'>;
export type JobWork = (signal: AbortSignal, id: string) => Promise<JobEnd>;

interface Active {
  controller: AbortController;
  /** Aborts when the job is done. */
  finished: AbortController;
}

/** Intents, actions and shifts as clients follow them. The bridge gets one at a time, so one that waits can simply leave. */
export class Jobs {
  readonly #onChange: () => void;
  readonly #jobs = new Map<string, Job>();
  readonly #queue = new WorkQueue();
  /** By job, in the order of the queue. */
  readonly #active = new Map<Job, Active>();
  /** Who has the robot in hand at the keyboard. Jobs wait meanwhile. */
  driver: string | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** The one under way, then those that wait. */
  get active(): Job[] {
    return [...this.#active.keys()];
  }

  get isIdle(): boolean {
    return this.#active.size === 0 && this.driver === undefined;
  }

  get(id: string): Job | undefined {
    return this.#jobs.get(id);
  }

  /** The newest first. */
  list(kind: Job['kind']): Job[] {
    return [...this.#jobs.values()].filter((job) => job.kind === kind).reverse();
  }

  /** Work that a token has asked for ends with the token. */
  submit(asked: Asked, session: Session, work: JobWork): Job {
    if (this.#queue.waiting >= BOUNDS.queue) {
      throw new Refused('queue-full', `${BOUNDS.queue} jobs are waiting already. Try again when some are done.`);
    }
    const submittedAt = new Date().toISOString();
    const job: Job = { id: randomUUID(), ...asked, status: 'queued', by: session.identity.name, submittedAt };
    const finished = new AbortController();
    setMaxListeners(0, finished.signal);
    session.ended.addEventListener('abort', () => this.cancel(job, session.ended.reason), { signal: finished.signal });
    this.#jobs.set(job.id, job);
    const controller = new AbortController();
    this.#active.set(job, { controller, finished });
    this.#forgetOldest();
    this.#onChange();
    const leave = (reason: string): void =>
      this.#finish(job, { outcome: 'refused', reason: `it never began: ${reason}` });
    void this.#queue.add((signal) => this.#run(job, work, signal), { cancel: controller.signal, leave });
    return job;
  }

  cancel(job: Job, reason: string): void {
    this.#active.get(job)?.controller.abort(reason);
  }

  cancelAll(reason: string): void {
    this.#queue.abortAll(reason);
  }

  async done(job: Job): Promise<void> {
    const active = this.#active.get(job);
    if (active) await once(active.finished.signal, 'abort');
  }

  /** Resolves when the job is done, the time is up, or `giveUp` aborts. */
  async wait(job: Job, seconds: number, giveUp?: AbortSignal): Promise<void> {
    const active = this.#active.get(job);
    if (!active || seconds === 0 || giveUp?.aborted) return;
    await new Promise<void>((resolve) => {
      const over = new AbortController();
      const end = (): void => {
        clearTimeout(timer);
        over.abort();
        resolve();
      };
      const timer = setTimeout(end, 1000 * seconds);
      for (const signal of [active.finished.signal, giveUp]) signal?.addEventListener('abort', end, over);
    });
  }

  /** Takes the robot for keyboard driving, if it is free. Gives the function that hands it back. */
  takeWheel(name: string): (() => void) | undefined {
    const release = this.#queue.hold();
    if (!release) return undefined;
    this.driver = name;
    this.#onChange();
    return () => {
      this.driver = undefined;
      this.#onChange();
      release();
    };
  }

  /** The first record that the running job writes is what its receipt is about. */
  note(record: LogRecord): void {
    const [job] = this.#active.keys();
    if (job?.status !== 'running') return;
    if (record.type === 'shiftResume') job.seq ??= record.shift;
    if (['intent', 'proposal', 'refusal', 'shift'].includes(record.type)) job.seq ??= record.seq;
  }

  async #run(job: Job, work: JobWork, signal: AbortSignal): Promise<void> {
    job.status = 'running';
    this.#onChange();
    const end = await work(signal, job.id).catch((error: unknown): JobEnd => {
      const reason = error instanceof Error ? error.message : String(error);
      return { outcome: job.seq === undefined ? 'refused' : 'unknown', reason };
    });
    this.#finish(job, end);
  }

  #finish(job: Job, end: JobEnd): void {
    const active = this.#active.get(job);
    this.#active.delete(job);
    Object.assign(job, end, { status: 'done' });
    active?.finished.abort();
    this.#onChange();
  }

  /** An idempotency key may still lead to a forgotten job, so it keeps its outcome and sheds its bulk. */
  #forgetOldest(): void {
    if (this.#jobs.size <= BOUNDS.jobsKept) return;
    const oldest = [...this.#jobs.values()].find(({ status }) => status === 'done') as Job;
    this.#jobs.delete(oldest.id);
    Object.assign(oldest, { action: undefined, report: undefined });
  }
}
