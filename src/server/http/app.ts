import websocket from '@fastify/websocket';
import Fastify, {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type RouteOptions,
} from 'fastify';
import { OPERATIONS, objectionTo } from '../access.ts';
import { addressee, answer, isHandled } from '../api.ts';
import { BOUNDS, type Operation, type QueryOf, ROUTES, type Route, STREAM_PROTOCOL, VIEW_HEADER } from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session, Sessions } from '../identity/sessions.ts';
import type { Streams } from '../live/streams.ts';
import type { McpOverHttp } from '../mcp/over-http.ts';
import type { Metrics } from '../metrics.ts';
import { asRefused, parsed, Refused, unexpected } from '../refused.ts';
import { hastyBody, parseJson } from './body.ts';
import { registerConsole } from './console.ts';
import { healthOf } from './health.ts';
import { describedSchema, registerOpenApi } from './openapi.ts';
import { originObjection, SECURITY_HEADERS } from './origin.ts';
import { signIn } from './sign-in.ts';

declare module 'fastify' {
  interface FastifyRequest {
    session: Session;
    /** Any route takes it in its query. */
    robot: unknown;
  }
  interface FastifyContextConfig {
    operation?: Operation;
  }
}

export interface AppParts {
  hub: Hub;
  sessions: Sessions;
  streams: Streams;
  metrics: Metrics;
  /** The host names that the server goes by, besides addresses and localhost. */
  names: readonly string[];
  consoleDir: string;
}

const REQUEST_TIMEOUT_MS = 30_000;
/** An id of 200 characters, each of which may take nine to spell in a URL. */
const MAX_PARAMETER = 1800;

const takesFile = (operation: Operation | undefined): boolean =>
  operation !== undefined && 'isFile' in ROUTES[operation];
const bodyLimitOf = (operation: Operation | undefined): number =>
  takesFile(operation) ? BOUNDS.listBytes : BOUNDS.bodyBytes;

function refusalOf(error: FastifyError, { routeOptions }: FastifyRequest): Refused {
  const known = asRefused(error);
  if (known) return known;
  if (error.statusCode === 413)
    return new Refused('too-large', `body: may have ${bodyLimitOf(routeOptions.config.operation)} bytes.`, 'body');
  if (error.statusCode !== undefined && error.statusCode < 500) {
    return new Refused('invalid', error.message, error.code?.startsWith('FST_ERR_CTP') ? 'body' : undefined);
  }
  return unexpected(error);
}

function refuse(reply: FastifyReply, { status, problem, retryAfter }: Refused): FastifyReply {
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429) reply.header('retry-after', retryAfter);
  return reply.headers(SECURITY_HEADERS).code(status).send(problem);
}

function noSuchRoute(request: FastifyRequest, reply: FastifyReply): FastifyReply {
  const path = request.url.replace(/\?.*/s, '');
  const methods = Object.values(ROUTES)
    .filter((route) => new RegExp(`^${route.path.replace(/:\w+/g, '[^/]+')}$`).test(path))
    .map(({ method }) => method);
  if (methods.length === 0)
    return refuse(reply, new Refused('not-found', 'There is no such route. /openapi.json lists them.'));
  reply.header('allow', methods.join(', '));
  return refuse(reply, new Refused('wrong-method', `This route takes ${methods.join(' or ')}.`));
}

/** Runs before a body is read, so a stranger's is never parsed, and a stop does not wait for its own. */
async function admit(
  { hub, sessions, streams, names }: AppParts,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply | undefined> {
  reply.headers(SECURITY_HEADERS);
  const foreign = originObjection(request.headers, names);
  if (foreign) throw foreign;
  const { operation } = request.routeOptions.config;
  if (request.ws && operation !== 'stream')
    throw new Refused('invalid', 'Only /v1/stream is a WebSocket.', 'headers.upgrade');
  if (operation ? ROUTES[operation].roles === 'open' : !request.url.startsWith('/v1/')) return undefined;

  const session = await signIn(sessions, request.headers, operation === 'stop');
  request.session = session;
  const { robot, ...query } = request.query as Record<string, unknown>;
  Object.assign(request, { robot, query });
  // A stop among the actions must be heard whatever robot it names.
  if (!operation || (operation === 'submitAction' && robot !== undefined)) return undefined;
  const { station, named } = addressee(hub, session.identity, operation, robot);
  const objection = objectionTo(operation, session.identity, station.bridge);
  if (objection) throw objection;
  if (operation === 'stream') {
    request.query = parsed('query', ROUTES.stream.query, { ...(request.query as object) });
    if (request.ws) streams.requireRoom(session);
  }
  if (operation !== 'stop') return undefined;
  (named ?? hub).halt('emergency stop');
  return reply.send(await answer(hub, session, 'stop', { robot, body: await hastyBody(request.raw) }));
}

function handlersOf(
  operation: Operation,
  app: FastifyInstance,
  { hub, streams, metrics }: AppParts,
): Pick<RouteOptions, 'handler' | 'wsHandler'> {
  if (isHandled(operation)) {
    const { status = 200 }: Route = ROUTES[operation];
    return {
      async handler({ session, params, query, robot, body, headers }, reply) {
        const gone = new AbortController();
        reply.raw.once('close', () => gone.abort());
        const key = headers['idempotency-key']?.toString();
        const view = headers[VIEW_HEADER]?.toString();
        return reply
          .code(status)
          .send(await answer(hub, session, operation, { params, query, robot, body, key, view, signal: gone.signal }));
      },
    };
  }
  switch (operation) {
    case 'health':
      return {
        async handler(_request, reply) {
          const health = await healthOf(hub);
          return reply.code(health.ok ? 200 : 503).send(health);
        },
      };
    case 'openapi':
      return { handler: async () => app.swagger() };
    case 'metrics':
      return {
        handler: async (_request, reply) =>
          reply.type(metrics.registry.contentType).send(await metrics.registry.metrics()),
      };
    case 'stream':
      return {
        handler: (_request, reply) =>
          refuse(reply, new Refused('upgrade-required', 'Open this route as a WebSocket.', 'headers.upgrade')),
        wsHandler: (socket, { session, query, robot }) => {
          const { station } = addressee(hub, session.identity, 'stream', robot);
          streams.accept(socket, station, session, query as QueryOf<'stream'>);
        },
      };
  }
}

/** It keeps no access log, so no header or URL can end up in one. */
export async function buildApp(parts: AppParts): Promise<FastifyInstance> {
  const app = Fastify({
    bodyLimit: BOUNDS.bodyBytes,
    requestTimeout: REQUEST_TIMEOUT_MS,
    forceCloseConnections: true,
    exposeHeadRoutes: false,
    routerOptions: { maxParamLength: MAX_PARAMETER },
    frameworkErrors: (_error, _request, reply) =>
      void refuse(reply as FastifyReply, new Refused('invalid', 'The URL cannot be read.', 'url')),
  });
  // The schemas describe the routes here. `answer` parses with them, for HTTP and for callers in this process alike.
  app.setValidatorCompiler(() => () => true);
  app.setSerializerCompiler(() => JSON.stringify);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async ({ routeOptions }: FastifyRequest, bytes: Buffer) =>
    takesFile(routeOptions.config.operation) ? bytes : parseJson(bytes.toString()),
  );
  app.setErrorHandler((error: FastifyError, request, reply) => refuse(reply, refusalOf(error, request)));
  app.setNotFoundHandler(noSuchRoute);
  app.decorateRequest('session');
  app.decorateRequest('robot');

  await app.register(websocket, {
    options: {
      maxPayload: BOUNDS.commandBytes,
      // The other protocol on offer is the token, which must not be sent back.
      handleProtocols: (offered) => offered.has(STREAM_PROTOCOL) && STREAM_PROTOCOL,
    },
  });
  await registerOpenApi(app);
  app.addHook('onRequest', (request, reply) => admit(parts, request, reply));
  app.addHook('onResponse', async ({ routeOptions }, { statusCode }) =>
    parts.metrics.countRequest(routeOptions.config.operation ?? 'other', statusCode),
  );
  for (const operation of OPERATIONS) {
    const { method, path: url } = ROUTES[operation];
    app.route({
      method,
      url,
      schema: describedSchema(operation),
      config: { operation },
      bodyLimit: bodyLimitOf(operation),
      ...handlersOf(operation, app, parts),
    });
  }
  // The SDK takes a moment to load, which only its users should wait for.
  let mcp: Promise<McpOverHttp> | undefined;
  app.route({
    method: ['GET', 'POST', 'DELETE'],
    url: '/v1/mcp',
    schema: { hide: true },
    async handler(request, reply) {
      mcp ??= import('../mcp/over-http.ts').then(({ McpOverHttp }) => new McpOverHttp(parts.hub));
      await (await mcp).handle(request.session, request.robot?.toString(), request, reply);
    },
  });
  await registerConsole(app, parts.consoleDir);
  await app.ready();
  // Made now and kept, since making it would hold up a moving robot's monitor.
  app.swagger();
  return app;
}
