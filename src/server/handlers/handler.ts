import { randomUUID } from 'node:crypto';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { Operation, ParamsOf, ParsedBodyOf, QueryOf, ResponseOf } from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import { Refused } from '../refused.ts';
import type { RequestMark } from '../retries.ts';
import type { Station } from '../station.ts';

/** A request that is authorized and parsed. */
export interface Call<O extends Operation> {
  hub: Hub;
  /** The robot that is meant, or else the first that the caller may use. */
  station: Station;
  /** The same, if it is beyond doubt which robot is meant. */
  named: Station | undefined;
  session: Session;
  identity: Identity;
  params: ParamsOf<O>;
  query: QueryOf<O>;
  body: ParsedBodyOf<O>;
  /** Present if it came with an idempotency key. */
  mark: RequestMark | undefined;
  /** Aborts when the caller has gone. */
  gone: AbortSignal | undefined;
}

/** The rest belong to HTTP itself. */
export type Handled = Exclude<Operation, 'health' | 'openapi' | 'metrics' | 'stream'>;
export type Handlers<O extends Handled = Handled> = {
  [Each in O]: (call: Call<Each>) => ResponseOf<Each> | Promise<ResponseOf<Each>>;
};

export function requestOf(mark: RequestMark | undefined, id: string = randomUUID()): BodyOf<'request'> | undefined {
  return mark && { type: 'request', id, ...mark };
}

/** Bounds how many calls of a costly kind are at work in one server. */
export function atMost(most: number, what: string): <T>(hub: Hub, work: () => Promise<T>) => Promise<T> {
  const counts = new WeakMap<Hub, number>();
  return async (hub, work) => {
    const add = (step: number): unknown => counts.set(hub, (counts.get(hub) ?? 0) + step);
    if ((counts.get(hub) ?? 0) >= most) throw new Refused('busy', `${most} ${what} are under way already. Try again.`);
    add(1);
    try {
      return await work();
    } finally {
      add(-1);
    }
  };
}
