import type { z } from 'zod';
import type { Planner } from '../../adapters/ports/planner.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { sha256 } from '../log/merkle.ts';
import { builtInPlanner } from '../planning/built-in/built-in.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { proposesStop } from '../runtime/stops.ts';
import { listed } from '../state/describe.ts';
import { objectionTo } from './access.ts';
import { ApiError, type CallParts, type Call as ClientCall } from './client.ts';
import { BOUNDS, type Operation, type ResponseOf, ROUTES, type Route, VIEW_HEADER } from './contract.ts';
import { editorHandlers } from './handlers/editor.ts';
import type { Call, Handled, Handlers } from './handlers/handler.ts';
import { historyHandlers } from './handlers/history.ts';
import { orderHandlers } from './handlers/orders.ts';
import { peopleHandlers } from './handlers/people.ts';
import { readingHandlers } from './handlers/reading.ts';
import { shiftHandlers } from './handlers/shifts.ts';
import { workHandlers } from './handlers/work.ts';
import { Hub } from './hub.ts';
import type { Session } from './identity/sessions.ts';
import { rateLimited } from './rate-limit.ts';
import { asRefused, parsed, Refused } from './refused.ts';
import { markOf } from './retries.ts';
import type { Station } from './station.ts';

const HANDLERS: Handlers = {
  ...readingHandlers,
  ...workHandlers,
  ...shiftHandlers,
  ...orderHandlers,
  ...historyHandlers,
  ...peopleHandlers,
  ...editorHandlers,
};

export const isHandled = (operation: Operation): operation is Handled => Object.hasOwn(HANDLERS, operation);

/** A request as it came. */
export interface RawCall {
  params?: unknown;
  query?: unknown;
  body?: unknown;
  robot?: unknown;
  key?: string;
  view?: string;
  signal?: AbortSignal;
}

/** The robot that a call is about. A stop with a name that is not known is meant for all. */
export function addressee(
  hub: Hub,
  identity: Identity,
  operation: Operation,
  robot: unknown,
): { station: Station; named: Station | undefined } {
  const open = hub.openTo(identity);
  const named = hub.stationOf(robot);
  if (operation === 'stop' || named) return { station: named ?? hub.stations[0], named };
  if (robot !== undefined) {
    const message = `query.robot: this server has no such robot. It has ${listed(hub.stations.map(({ id }) => id))}.`;
    throw new Refused('not-found', message, 'query.robot');
  }
  return { station: open[0] ?? hub.stations[0], named: open.length === 1 ? open[0] : undefined };
}

/** Authorizes, parses and answers one call. Throws what `asRefused` understands. */
export async function answer(hub: Hub, session: Session, operation: Handled, raw: RawCall): Promise<unknown> {
  if (operation !== 'submitAction' || !proposesStop(raw.body)) return handle(hub, session, operation, raw);
  try {
    return await handle(hub, session, operation, { ...raw, view: undefined });
  } catch {
    // Nothing else in the request may keep a stop from acting.
    const named = hub.stationOf(raw.robot);
    (named ?? hub).halt(`${session.identity.name} proposed a stop`);
    return handle(hub, session, operation, {
      body: { action: { type: 'stop' } },
      robot: named?.id,
      signal: raw.signal,
    });
  }
}

async function handle(hub: Hub, session: Session, operation: Handled, raw: RawCall): Promise<unknown> {
  const route: Route = ROUTES[operation];
  const { identity } = session;
  const { station, named } = addressee(hub, identity, operation, raw.robot);
  const objection = objectionTo(operation, identity, station.bridge);
  if (objection) throw objection;
  if (operation !== 'stop') {
    // A body may be long in coming, and the token may have ended since its headers came.
    if (session.ended.aborted) throw new Refused('unauthorized', 'The token was revoked.');
    if (hub.closing.signal.aborted && route.method !== 'GET')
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
  const mark =
    key === undefined
      ? undefined
      : markOf(identity, key, [operation, params, asked(), ...(raw.robot === undefined ? [] : [raw.robot])]);
  if (route.expires && raw.view !== undefined && !hub.retries.knows(mark)) {
    const late = hub.stamps.objectionTo(raw.view, `headers.${VIEW_HEADER}`);
    if (late) throw late;
  }
  const call = { hub, station, named, session, identity, params, query, body, mark, gone: raw.signal };
  return rateLimited(operation, call as Call<Handled>, HANDLERS[operation] as (call: Call<Handled>) => unknown);
}

/** A client of the API that needs no port. */
export function callerFor(hub: Hub, session: Session): ClientCall {
  return async <O extends Operation>(operation: O, parts: CallParts<O> = {}): Promise<ResponseOf<O>> => {
    try {
      if (!isHandled(operation)) throw new Refused('not-found', `"${operation}" needs a server.`);
      // As over HTTP, the caller gets a copy.
      return JSON.parse(JSON.stringify(await answer(hub, session, operation, parts)));
    } catch (error) {
      const refused = asRefused(error);
      throw refused ? new ApiError(refused.status, refused.problem) : error;
    }
  };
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
  const hub = await Hub.open(options.bridge, options.planner ?? builtInPlanner);
  const session: Session = { identity: options.identity, ended: new AbortController().signal };
  return { call: callerFor(hub, session), close: () => hub.close() };
}
