import { type RawData, WebSocket } from 'ws';
import { InputError } from '../../input-error.ts';

/** A text frame holds JSON, and a binary one CBOR. */
export type Frame = string | Uint8Array;

/** One end of an open connection. */
export interface Socket {
  /** Does nothing once the connection has closed. */
  send(frame: Frame): void;
  /** Bytes that were sent and have not left yet. */
  backlog(): number;
  /** Lets what was sent leave if it can, and ends within a second either way. */
  close(): Promise<void>;
}

export interface SocketEvents {
  frame(frame: Frame): void;
  closed(reason: string): void;
}

/** Rejects with the cause in words. */
export type Dial = (events: SocketEvents, signal: AbortSignal) => Promise<Socket>;

export interface Endpoint {
  url: URL;
  /** Without user, password and query, any of which may be a secret. */
  shownUrl: string;
  authorization?: string;
}

const CLOSE_GRACE_MS = 500;
/** A frame is held in memory before it can be dropped. One beyond this ends the connection instead. */
export const MAX_FRAME = 128 * 1024 * 1024;

export function parseEndpoint(text: string, authorization?: string): Endpoint {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'ws:' && url?.protocol !== 'wss:') {
    throw new InputError('the address of a rosbridge starts with ws:// or wss://, as in ws://robot:9090');
  }
  if (authorization !== undefined && /[^\t\x20-\x7e]/.test(authorization)) {
    throw new InputError('the authorization header holds a line break or another character that HTTP forbids');
  }
  url.hash = '';
  const shownUrl = `${url.protocol}//${url.host}${url.pathname === '/' ? '' : url.pathname}`;
  return { url, shownUrl, authorization: authorization || undefined };
}

/** Wraps an open WebSocket, on either end. */
export function asSocket(webSocket: WebSocket): Socket {
  return {
    send(frame: Frame): void {
      if (webSocket.readyState === WebSocket.OPEN) webSocket.send(frame);
    },
    backlog: () => webSocket.bufferedAmount,
    close(): Promise<void> {
      if (webSocket.readyState === WebSocket.CLOSED) return Promise.resolve();
      return new Promise((resolve) => {
        const timer = setTimeout(() => webSocket.terminate(), CLOSE_GRACE_MS);
        webSocket.once('close', () => {
          clearTimeout(timer);
          resolve();
        });
        webSocket.close();
      });
    },
  };
}

export function listen(webSocket: WebSocket, events: SocketEvents): void {
  let cause = 'the connection closed';
  webSocket.on('error', (error) => {
    cause = explain(error);
  });
  webSocket.on('close', () => events.closed(cause));
  webSocket.on('message', (data: RawData, binary: boolean) => events.frame(binary ? (data as Buffer) : String(data)));
}

export function webSocketDial({ url, authorization }: Endpoint, ca?: string): Dial {
  const headers = authorization === undefined ? {} : { authorization };
  return (events, signal) =>
    new Promise((resolve, reject) => {
      const webSocket = new WebSocket(url, { headers, ca, maxPayload: MAX_FRAME, perMessageDeflate: false });
      const giveUp = (): void => {
        reject(new Error('nothing answered in time. Check the host, the port and any firewall'));
        webSocket.terminate();
      };
      signal.addEventListener('abort', giveUp);
      if (signal.aborted) queueMicrotask(giveUp);
      webSocket.on('error', (error) => {
        signal.removeEventListener('abort', giveUp);
        reject(new Error(explain(error)));
      });
      webSocket.once('open', () => {
        signal.removeEventListener('abort', giveUp);
        listen(webSocket, events);
        resolve(asSocket(webSocket));
      });
    });
}

function explain({ code = '', message }: NodeJS.ErrnoException): string {
  const status = /Unexpected server response: (\d+)/.exec(message)?.[1];
  if (status === '401' || status === '403') {
    return `the server refused access (HTTP ${status}). Set PICKBRIDGE_ROS_AUTH to the Authorization header's value`;
  }
  if (status !== undefined) return `the server is no rosbridge: it answered HTTP ${status} instead of a WebSocket`;
  if (code === 'ECONNREFUSED') return 'the connection was refused. Is rosbridge running on that port?';
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'the host name is unknown';
  if (code === 'EPROTO') return 'the server does not speak TLS. Try ws:// instead of wss://';
  if (code.startsWith('HPE_')) return 'the server is no rosbridge: it does not speak HTTP';
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    return `its certificate is not trusted (${message}). Name your CA's file in PICKBRIDGE_ROS_CA`;
  }
  return message || code;
}
