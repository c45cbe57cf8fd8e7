import type { Outcome } from '../../adapters/ports/planner.ts';
import { type Task, taskOf } from '../../adapters/ports/task.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { keepRecent } from './experience/bounded.ts';
import type { Entries } from './saved.ts';

/** How many idempotency keys are remembered. */
export const MAX_KEYS = 10_000;

/** What the log knows of the job that a request began. */
export interface LoggedJob extends Task {
  id: string;
  kind: 'intent' | 'action' | 'shift';
  by: string;
  submittedAt: string;
  seq: number;
  text?: string;
  outcome?: Outcome;
  reason?: string;
}

/** A request that was carried out: the record that it led to, and its job if it had one. */
export interface Answered {
  digest: string;
  seq: number;
  job?: LoggedJob;
}

export interface SavedRequests {
  answered: Entries<Answered>;
  waiting: Entries<RecordOf<'request'>>;
  unfinished: Entries<string>;
}

/** These may come between a request and the record that it leads to. */
const IN_BETWEEN = new Set<LogRecord['type']>(['choice', 'context', 'latch']);

function jobOf({ id, time }: RecordOf<'request'>, record: LogRecord): LoggedJob | undefined {
  const job = { id, submittedAt: time, seq: record.seq };
  switch (record.type) {
    case 'intent':
      return { ...job, kind: 'intent', by: record.identity.name, text: record.text, ...taskOf(record) };
    case 'proposal':
      return { ...job, kind: 'action', by: record.identity.name };
    case 'refusal':
      return { ...job, kind: 'action', by: record.identity.name, outcome: 'refused', reason: record.reason };
    case 'shift':
      return { ...job, kind: 'shift', by: record.by.name, text: record.name };
    case 'shiftResume':
      return { ...job, kind: 'shift', by: record.by.name, seq: record.shift };
    default:
      return undefined;
  }
}

/** What each request with an idempotency key led to. One that a crash cut off from its record did nothing. */
export class Requests {
  /** By the hash of the key. */
  readonly #answered: Map<string, Answered>;
  /** By robot, as is the next. */
  readonly #waiting: Map<string, RecordOf<'request'>>;
  /** The key of the latest job, whose end may be yet to come. */
  readonly #unfinished: Map<string, string>;

  constructor(saved?: SavedRequests) {
    this.#answered = new Map(saved?.answered);
    this.#waiting = new Map(saved?.waiting);
    this.#unfinished = new Map(saved?.unfinished);
  }

  /** The oldest first. */
  get answered(): ReadonlyMap<string, Answered> {
    return this.#answered;
  }

  apply(record: LogRecord): void {
    if (record.type === 'result' || record.type === 'outcome') {
      const job = this.#answered.get(this.#unfinished.get(record.robot) ?? '')?.job;
      const ended = record.type === 'result' ? record.task : record.proposal;
      if (job?.seq === ended) Object.assign(job, { outcome: record.outcome, reason: record.reason });
    }
    if (IN_BETWEEN.has(record.type)) return;
    const request = this.#waiting.get(record.robot);
    if (record.type === 'request') this.#waiting.set(record.robot, record);
    else this.#waiting.delete(record.robot);
    if (!request || record.type === 'run') return;
    const job = jobOf(request, record);
    if (job) this.#unfinished.set(record.robot, request.key);
    keepRecent(this.#answered, request.key, { digest: request.digest, seq: record.seq, job }, MAX_KEYS);
  }

  save(): SavedRequests {
    return { answered: [...this.#answered], waiting: [...this.#waiting], unfinished: [...this.#unfinished] };
  }
}
