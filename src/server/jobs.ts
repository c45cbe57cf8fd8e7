import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { LogRecord } from '../log/records/record.ts';
import { BOUNDS, type Job } from './contract.ts';
import type { Session } from './identity/sessions.ts';
import { Refused } from './refused.ts';

export type JobEnd = Pick<Job, 'outcome' | 'reason' | 'report'>;
export type JobWork = (signal: AbortSignal, id: string) => Promise<JobEnd>;

interface Active {
  job: Job;
  work: JobWork;
  controller: AbortController;
  /** Aborts when the job is done. */
  finished: AbortController;
}

/** The bounded queue of intents, actions and shifts. It hands the bridge one at a time, so one that waits can simply leave. */
export class Jobs {
  readonly #onChange: () => void;
  readonly #jobs = new Map<string, Job>();
  #waiting: Active[] = [];
  #running: Active | undefined;
  /** Who has the robot in hand at the keyboard. Jobs wait meanwhile. */
  driver: string | undefined;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** The one under way, then those that wait. */
  get active(): Job[] {
    return this.#all().map(({ job }) => job);
  }

  get(id: string): Job | undefined {
    return this.#jobs.get(id);
  }

  /** The newest first. */
  list(kind: Job['kind']): Job[] {
    return [...this.#jobs.values()].filter((job) => job.kind === kind).reverse();
  }

  /** Work that a token has asked for ends with the token. */
  submit(asked: Pick<Job, 'kind' | 'text' | 'carton' | 'bay' | 'action'>, session: Session, work: JobWork): Job {
    if (this.#waiting.length >= BOUNDS.queue) {
      throw new Refused('queue-full', `${BOUNDS.queue} jobs are waiting already. Try again when some are done.`);
    }
    const submittedAt = new Date().toISOString();
    const job: Job = { id: randomUUID(), ...asked, status: 'queued', by: session.identity.name, submittedAt };
    const finished = new AbortController();
    setMaxListeners(0, finished.signal);
    session.ended.addEventListener('abort', () => this.cancel(job, session.ended.reason), { signal: finished.signal });
    this.#jobs.set(job.id, job);
    this.#waiting.push({ job, work, controller: new AbortController(), finished });
    this.#forgetOldest();
    this.#advance();
    return job;
  }

  cancel(job: Job, reason: string): void {
    if (this.#running?.job === job) this.#running.controller.abort(reason);
    const waiting = this.#waiting.find((each) => each.job === job);
    if (!waiting) return;
    this.#waiting = this.#waiting.filter((each) => each !== waiting);
    this.#finish(waiting, { outcome: 'refused', reason: `it never began: ${reason}` });
  }

  cancelAll(reason: string): void {
    for (const job of this.active) this.cancel(job, reason);
  }

  /** Resolves when the job is done, the time is up, or `giveUp` aborts. */
  async wait(job: Job, seconds: number, giveUp?: AbortSignal): Promise<void> {
    const active = this.#all().find((each) => each.job === job);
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
    if (this.#running || this.driver !== undefined) return undefined;
    this.driver = name;
    this.#onChange();
    return () => {
      this.driver = undefined;
      this.#advance();
    };
  }

  /** The first record that the running job writes is what its receipt is about. */
  note(record: LogRecord): void {
    const job = this.#running?.job;
    if (job && record.type === 'shiftResume') job.seq ??= record.shift;
    if (job && ['intent', 'proposal', 'refusal', 'shift'].includes(record.type)) job.seq ??= record.seq;
  }

  #all(): Active[] {
    return this.#running ? [this.#running, ...this.#waiting] : this.#waiting;
  }

  #advance(): void {
    this.#onChange();
    const next = this.#running || this.driver !== undefined ? undefined : this.#waiting.shift();
    if (!next) return;
    this.#running = next;
    next.job.status = 'running';
    void next
      .work(next.controller.signal, next.job.id)
      .catch((error: unknown): JobEnd => {
        const reason = error instanceof Error ? error.message : String(error);
        return { outcome: next.job.seq === undefined ? 'refused' : 'unknown', reason };
      })
      .then((end) => {
        this.#running = undefined;
        this.#finish(next, end);
        this.#advance();
      });
  }

  #finish({ job, finished }: Active, end: JobEnd): void {
    Object.assign(job, end, { status: 'done' });
    finished.abort();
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
