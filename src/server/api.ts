import type { z } from 'zod';
import type { Planner } from '../../adapters/ports/planner.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { sha256 } from '../log/merkle.ts';
import { builtInPlanner } from '../planning/built-in/built-in.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { proposesStop } from '../runtime/stops.ts';
import { objectionTo } from './access.ts';
import { ApiError, type CallParts, type Call as ClientCall } from './client.ts';
import { BOUNDS, type Operation, type ResponseOf, ROUTES, type Route, VIEW_HEADER } from './contract.ts';
import { editorHandlers } from './handlers/editor.ts';
import type { Call, Handled, Handlers } from './handlers/handler.ts';
import { orderHandlers } from './handlers/orders.ts';
import { peopleHandlers } from './handlers/people.ts';
import { readingHandlers } from './handlers/reading.ts';
import { shiftHandlers } from './handlers/shifts.ts';
import { workHandlers } from './handlers/work.ts';
import type { Session } from './identity/sessions.ts';
import { rateLimited } from './rate-limit.ts';
import { asRefused, parsed, Refused } from './refused.ts';
import { markOf } from './retries.ts';
import { Station } from './station.ts';

const HANDLERS: Handlers = {
  ...readingHandlers,
  ...workHandlers,
  ...shiftHandlers,
  ...orderHandlers,
  ...peopleHandlers,
  ...editorHandlers,
};

export const isHandled = (operation: Operation): operation is Handled => Object.hasOwn(HANDLERS, operation);

/** A request as it came. */
export interface RawCall {
  params?: unknown;
  query?: unknown;
  body?: unknown;
  key?: string;
  view?: string;
  signal?: AbortSignal;
}

/** Authorizes, parses and answers one call. Throws what `asRefused` understands. */
export async function answer(station: Station, session: Session, operation: Handled, raw: RawCall): Promise<unknown> {
  if (operation !== 'submitAction' || !proposesStop(raw.body)) return handle(station, session, operation, raw);
  try {
    return await handle(station, session, operation, { ...raw, view: undefined });
  } catch {
    // Nothing else in the request may keep a stop from acting.
    station.halt(`${session.identity.name} proposed a stop`);
    return handle(station, session, operation, { body: { action: { type: 'stop' } }, signal: raw.signal });
  }
}

async function handle(station: Station, session: Session, operation: Handled, raw: RawCall): Promise<unknown> {
  const route: Route = ROUTES[operation];
  const { identity } = session;
  const objection = objectionTo(operation, identity, station.bridge);
  if (objection) throw objection;
  if (operation !== 'stop') {
    // A body may be long in coming, and the token may have ended since its headers came.
    if (session.ended.aborted) throw new Refused('unauthorized', 'The token was revoked.');
    if (station.closing.signal.aborted && route.method !== 'GET')
      throw new Refused('unavailable', 'The server is shutting down.');
  }

  const part = (name: string, schema: z.ZodType | undefined, data: unknown): unknown =>
    schema && parsed(name, schema, data);
  const params = part('params', route.params, { ...(raw.params as object) });
  const query = part('query', route.query, { ...(raw.query as object) });
  const body = part('body', route.body, raw.body);
  const key = route.keyed ? raw.key : undefined;
  if (key !== undefined && !(key.length > 0 && key.length <= BOUNDS.keyCharacters)) {
    const message = `An idempotency key has 1 to ${BOUNDS.keyCharacters} characters.`;
    throw new Refused('invalid', message, 'headers.idempotency-key');
  }
  const asked = (): unknown => (route.isFile ? [query, sha256(body as Buffer)] : body);
  const mark = key === undefined ? undefined : markOf(identity, key, [operation, params, asked()]);
  if (route.expires && raw.view !== undefined && !station.retries.knows(mark)) {
    const late = station.stamps.objectionTo(raw.view, `headers.${VIEW_HEADER}`);
    if (late) throw late;
  }
  const call = { station, session, identity, params, query, body, mark, gone: raw.signal };
  return rateLimited(operation, call as Call<Handled>, HANDLERS[operation] as (call: Call<Handled>) => unknown);
}

export interface InProcessApi {
  call: ClientCall;
  /** Stops the robot and seals the log. */
  close(): Promise<void>;
}

/** The same API for one identity, without a port. Nobody can approve there, so an escalation is refused at once. */
export async function apiInProcess(options: {
  bridge: Bridge;
  identity: Identity;
  planner?: Planner;
}): Promise<InProcessApi> {
  const station = await Station.open(options.bridge, options.planner ?? builtInPlanner);
  const session: Session = { identity: options.identity, ended: new AbortController().signal };
  const call = async <O extends Operation>(operation: O, parts: CallParts<O> = {}): Promise<ResponseOf<O>> => {
    try {
      if (!isHandled(operation)) throw new Refused('not-found', `"${operation}" needs a server.`);
      // As over HTTP, the caller gets a copy.
      return JSON.parse(JSON.stringify(await answer(station, session, operation, parts)));
    } catch (error) {
      const refused = asRefused(error);
      throw refused ? new ApiError(refused.status, refused.problem) : error;
    }
  };
  return { call, close: () => station.close() };
}
