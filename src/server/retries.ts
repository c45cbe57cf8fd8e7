import type { Identity } from '../../safety/schema/basics.ts';
import { sha256 } from '../log/merkle.ts';
import type { BodyOf, LogRecord, RecordOf } from '../log/records/record.ts';
import { BOUNDS, type Job } from './contract.ts';
import { Refused } from './refused.ts';

/** What a request led to: a job, or the seq of a record. */
export type Answer = Job | { seq: number | null };

/** Hashes, so that the log holds no text of a client's choosing. */
export type RequestMark = Pick<BodyOf<'request'>, 'key' | 'digest'>;

const digestOf = (value: unknown): string => sha256(Buffer.from(JSON.stringify(value)));

/** Keys are each sender's own. */
export function markOf({ name, role }: Identity, key: string, request: unknown): RequestMark {
  return { key: digestOf([name, role, key]), digest: digestOf(request) };
}

function jobOf({ id, time }: RecordOf<'request'>, record: LogRecord): Job | undefined {
  const job = { id, status: 'done', submittedAt: time, seq: record.seq } as const;
  switch (record.type) {
    case 'intent':
      return {
        ...job,
        kind: 'intent',
        by: record.identity.name,
        text: record.text,
        carton: record.carton,
        bay: record.bay,
      };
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

/** Makes a request that is sent again with its idempotency key get its first answer, and do nothing. */
export class Retries {
  readonly #answers = new Map<string, { digest: string; answer: Promise<Answer>; job?: Job }>();
  #request: RecordOf<'request'> | undefined;
  #unfinished: Job | undefined;

  /** A request that was refused did nothing, so its key is free again. */
  once<A extends Answer>(mark: RequestMark | undefined, act: () => Promise<A>): Promise<A> {
    if (!mark) return act();
    const earlier = this.#answers.get(mark.key);
    if (earlier?.digest === mark.digest) return earlier.answer as Promise<A>;
    if (earlier) {
      const message = 'This idempotency key was used for another request.';
      return Promise.reject(new Refused('key-reused', message, 'headers.idempotency-key'));
    }
    const answer = act();
    this.#remember(mark, answer);
    answer.catch(() => this.#answers.delete(mark.key));
    return answer;
  }

  /** Whether this very request has been carried out already. */
  knows(mark: RequestMark | undefined): boolean {
    return mark !== undefined && this.#answers.get(mark.key)?.digest === mark.digest;
  }

  /** A job of an earlier run. */
  job(id: string): Job | undefined {
    return [...this.#answers.values()].find(({ job }) => job?.id === id)?.job;
  }

  /** Takes the records of earlier runs in order. A request that a crash cut off from its record did nothing. */
  restore(record: LogRecord): void {
    const ended = record.type === 'result' ? record.task : record.type === 'outcome' ? record.proposal : undefined;
    if ('outcome' in record && this.#unfinished && ended === this.#unfinished.seq) {
      Object.assign(this.#unfinished, { outcome: record.outcome, reason: record.reason });
    }
    if (record.type === 'context') return;
    const request = this.#request;
    this.#request = record.type === 'request' ? record : undefined;
    if (!request || record.type === 'run') return;
    const job = jobOf(request, record);
    this.#unfinished = job ?? this.#unfinished;
    this.#remember(request, Promise.resolve(job ?? { seq: record.seq }), job);
  }

  #remember({ key, digest }: RequestMark, answer: Promise<Answer>, job?: Job): void {
    this.#answers.set(key, { digest, answer, job });
    if (this.#answers.size > BOUNDS.keysKept) this.#answers.delete(this.#answers.keys().next().value as string);
  }
}
