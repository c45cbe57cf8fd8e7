import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { WebSocketServer } from 'ws';
import { InputError } from '../../../adapters/input-error.ts';
import { isLoopback } from '../../../adapters/loopback.ts';
import { asSocket, listen } from '../../../adapters/ros/wire/socket.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import { objectionTo } from '../access.ts';
import { BOUNDS, STREAM_PROTOCOL } from '../contract.ts';
import { originObjection } from '../http/origin.ts';
import { signIn } from '../http/sign-in.ts';
import type { Hub } from '../hub.ts';
import type { Session, Sessions } from '../identity/sessions.ts';
import { asRefused, Refused, unexpected } from '../refused.ts';
import type { Station } from '../station.ts';
import { Connection } from './connection.ts';
import { type GateSetting, requireHarmless } from './setting.ts';

export interface GateOptions extends GateSetting {
  host: string;
  /** 0 takes a free one. */
  port: number;
  names: readonly string[];
}

export interface Gate {
  url: string;
  close(): Promise<void>;
}

/** The log shows by this name that a client on this machine gave no token. */
const LOCAL: Identity = { name: 'gate', role: 'planner' };
const FORWARDED = ['forwarded', 'x-forwarded-for', 'x-real-ip'];

/** A client is a planner, whatever its token. A viewer's may only read. */
async function sessionOf(
  { headers, socket }: IncomingMessage,
  sessions: Sessions,
  names: readonly string[],
): Promise<Session> {
  const foreign = originObjection(headers, names);
  if (foreign) throw foreign;
  const isLocal =
    isLoopback(socket.remoteAddress?.replace(/^::ffff:/, '') ?? '') && !FORWARDED.some((name) => name in headers);
  const hasToken = headers.authorization !== undefined || headers['sec-websocket-protocol'] !== undefined;
  if (isLocal && !hasToken) return { identity: LOCAL, ended: new AbortController().signal };
  const { identity, ended } = await signIn(sessions, headers, false);
  return { identity: identity.role === 'viewer' ? identity : { ...identity, role: 'planner' }, ended };
}

/** Speaks rosbridge for one robot, with the authority in between. */
export async function openGate(hub: Hub, station: Station, sessions: Sessions, options: GateOptions): Promise<Gate> {
  const { host, port, names } = options;
  requireHarmless(station.bridge.site.policy.harmless ?? [], options.profile);
  const server = createServer((_request, response) => {
    response.writeHead(426, { 'content-type': 'text/plain' }).end('This is a rosbridge. Connect with a WebSocket.\n');
  });
  const admitted = new WeakMap<IncomingMessage, Session>();
  const admit = async (request: IncomingMessage): Promise<void> => {
    const session = await sessionOf(request, sessions, names);
    const objection = objectionTo('state', session.identity, station.bridge);
    if (objection) throw objection;
    if (sockets.clients.size >= BOUNDS.gateClients) throw new Refused('busy', 'The gate has too many clients.');
    admitted.set(request, session);
  };
  server.maxConnections = 2 * BOUNDS.gateClients;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new InputError(`--gate: cannot listen on ${host}, port ${port}: ${(error as Error).message}`);
  }
  const sockets: WebSocketServer = new WebSocketServer({
    server,
    maxPayload: BOUNDS.gateFrameBytes,
    // The other protocol on offer is the token, which must not be sent back.
    handleProtocols: (offered) => offered.has(STREAM_PROTOCOL) && STREAM_PROTOCOL,
    verifyClient: ({ req }, answer) =>
      void admit(req).then(
        () => answer(true),
        (error: unknown) => answer(false, (asRefused(error) ?? unexpected(error)).status),
      ),
  });
  sockets.on('connection', (socket, request) => {
    const session = admitted.get(request) as Session;
    const signOut = (): void => socket.terminate();
    session.ended.addEventListener('abort', signOut);
    socket.once('close', () => session.ended.removeEventListener('abort', signOut));
    listen(socket, new Connection(hub, station, session, options, asSocket(socket)));
  });
  return {
    url: `ws://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      for (const socket of sockets.clients) socket.terminate();
      sockets.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
