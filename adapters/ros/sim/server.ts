import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { WebSocketServer } from 'ws';
import { InputError } from '../../input-error.ts';
import { asSocket, listen } from '../wire/socket.ts';
import type { SimRobot } from './robot.ts';

const MAX_CLIENTS = 200;
const MAX_REQUEST_BYTES = 1024 * 1024;

export interface SimServer {
  url: string;
  close(): Promise<void>;
}

export interface ListenOptions {
  host: string;
  /** 0 takes a free one. */
  port: number;
  server?: Server;
}

/**
 * Any web page can open a WebSocket to loopback. Programs send no origin, or the server's own. A name that is not
 * ours is refused even then, since its owner could point it at this machine.
 */
function isOwnOrigin({ origin, host }: IncomingHttpHeaders, ownName: string): boolean {
  if (origin === undefined) return true;
  const url = URL.canParse(origin) ? new URL(origin) : undefined;
  if (url === undefined || url.host !== host) return false;
  return isIP(url.hostname.replace(/^\[|\]$/g, '')) !== 0 || ['localhost', ownName].includes(url.hostname);
}

export async function serveRobot(
  robot: Pick<SimRobot, 'accept'>,
  { host, port, server = createServer() }: ListenOptions,
): Promise<SimServer> {
  server.maxConnections = MAX_CLIENTS;
  server.on('request', (_request, response) => {
    response.writeHead(426, { 'content-type': 'text/plain' }).end('This is a rosbridge. Connect with a WebSocket.\n');
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port' : message;
    throw new InputError(`cannot listen on ${host}:${port}: ${cause}`);
  }
  const webSockets = new WebSocketServer({
    server,
    maxPayload: MAX_REQUEST_BYTES,
    verifyClient: ({ req }, answer) => answer(isOwnOrigin(req.headers, host), 403),
  });
  webSockets.on('connection', (webSocket) => listen(webSocket, robot.accept(asSocket(webSocket))));
  return {
    url: `ws://${isIP(host) === 6 ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      for (const webSocket of webSockets.clients) webSocket.terminate();
      webSockets.close();
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
