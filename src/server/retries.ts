import type { Identity } from '../../safety/schema/basics.ts';
import { sha256 } from '../log/merkle.ts';
import type { BodyOf } from '../log/records/record.ts';
import { MAX_KEYS, type Requests } from '../state/requests.ts';
import type { Job } from './contract.ts';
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

/** Makes a request that is sent again with its idempotency key get its first answer, and do nothing. */
export class Retries {
  readonly #answers = new Map<string, { digest: string; answer: Promise<Answer>; job?: Job }>();

  /** Begins with the requests that the log knows to have been carried out. */
  constructor({ answered }: Requests) {
    for (const [key, { digest, seq, job: logged }] of answered) {
      const job = logged && ({ ...logged, status: 'done' } as const);
      this.#remember({ key, digest }, Promise.resolve(job ?? { seq }), job);
    }
  }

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

  #remember({ key, digest }: RequestMark, answer: Promise<Answer>, job?: Job): void {
    this.#answers.set(key, { digest, answer, job });
    if (this.#answers.size > MAX_KEYS) this.#answers.delete(this.#answers.keys().next().value as string);
  }
}
