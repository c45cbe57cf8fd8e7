import { batch } from '@preact/signals';
import { ApiError, apiClient, type Call, pathOf } from '../../server/client.ts';
import type { Me, Operation } from '../../server/contract.ts';
import { type StreamCommand, type StreamEvent, streamProtocols } from '../../server/contract.ts';
import { DataAge } from '../model/data-age.ts';
import * as store from '../store.ts';
import { token } from './token.ts';

const RETRY_MS = 1000;
/** A connection that is silent for this long is given up, since a dead one may never close. */
const GIVE_UP_MS = 8000;
const PING_MS = 2000;
const EARLIER_RECORDS = 600;
const FITS_A_HEADER = /^[\x20-\x7e]+$/;

const direct = apiClient(location.origin, token);

/** These go to the whole fleet unless a caller names a robot. */
const FOR_ANY = new Set<Operation>(['stop', 'reset', 'submitIntent']);

/** A command says which view it was given on, so that the server can refuse it if it comes late. */
export const call: Call = (operation, parts) => {
  const robot = FOR_ANY.has(operation) || !store.site.peek()?.fleet ? undefined : store.me.peek()?.robot;
  return direct(operation, { robot, ...parts, view: store.view.peek() });
};

let socket: WebSocket | undefined;
let isSwitching = false;
let resume: { log: string; after: number } | undefined;

/** Whether it could be sent. Nothing is kept for later, since a late command is a wrong one. */
export function send(command: StreamCommand): boolean {
  if (socket?.readyState !== WebSocket.OPEN) return false;
  socket.send(JSON.stringify(command));
  return true;
}

/** Returns false if the server now writes another log, so that the stream must begin afresh. */
function take(event: StreamEvent, after: number, age: DataAge): boolean {
  switch (event.type) {
    case 'hello':
      if (resume && (resume.log !== event.log || resume.after > event.head)) {
        resume = undefined;
        store.forgetLog();
        return false;
      }
      resume = { log: event.log, after };
      store.me.value = event.me;
      break;
    case 'record':
      if (resume) resume.after = event.record.seq;
      store.takeRecord(event.record);
      break;
    case 'live':
      store.connected.value = true;
      break;
    case 'state':
      store.takeState(event.state, event.cartons);
      break;
    case 'frame':
      store.takeFrame(event.frame, age.madeAt(event.frame.time, performance.now()));
      break;
    case 'pong':
      age.notePong(event.sent, event.time);
      break;
    case 'drive':
      store.driveStatus.value = event;
      break;
    case 'problem':
      store.tell(event.message);
  }
  return true;
}

function follow(after: number): Promise<void> {
  const url = new URL(
    pathOf('stream', {}, { after, cartons: 'changes', records: 'own', robot: store.me.peek()?.robot }),
    location.origin.replace(/^http/, 'ws'),
  );
  const opened = new WebSocket(url, streamProtocols(token));
  socket = opened;
  const age = new DataAge();
  const ping = (): boolean => send({ type: 'ping', sent: performance.now() });
  const pings = setInterval(ping, PING_MS);
  opened.onopen = ping;
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(watchdog);
      clearInterval(pings);
      opened.onmessage = null;
      opened.onclose = null;
      opened.close();
      resolve();
    };
    let watchdog = setTimeout(end, GIVE_UP_MS);
    opened.onclose = end;
    opened.onmessage = ({ data }: MessageEvent<string>) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(end, GIVE_UP_MS);
      if (!batch(() => take(JSON.parse(data) as StreamEvent, after, age))) end();
    };
  });
}

/** Asks anew on every connection, since a restarted server may have another site. A socket cannot tell of a 401. */
async function connect(): Promise<void> {
  const signal = AbortSignal.timeout(4 * GIVE_UP_MS);
  const anyRobot = (error: unknown): Promise<Me> => {
    if (error instanceof ApiError && error.problem.field === 'query.robot') return direct('me', { signal });
    throw error;
  };
  const me = await direct('me', { robot: store.chosenRobot.peek(), signal }).catch(anyRobot);
  const { robot } = me;
  store.me.value = me;
  const [site, state] = await Promise.all([call('site', { robot, signal }), call('state', { robot, signal })]);
  batch(() => {
    store.siteView.value = site;
    store.takeState(state);
    store.access.value = { kind: 'granted' };
  });
  await follow(resume?.after ?? Math.max(-1, state.seq - EARLIER_RECORDS));
}

/** Keeps the store in step with the server, until the token is refused. */
export async function stayConnected(): Promise<void> {
  if (!FITS_A_HEADER.test(token)) {
    store.access.value = { kind: token ? 'refused' : 'no-token' };
    return;
  }
  for (;;) {
    const error: unknown = await connect().catch((thrown: unknown) => thrown);
    store.connected.value = false;
    if (error instanceof ApiError && (error.status === 401 || error.status === 403)) {
      if (error.status === 401) store.me.value = undefined;
      store.access.value = error.status === 401 ? { kind: 'refused' } : { kind: 'forbidden', why: error.message };
      return;
    }
    if (store.access.value.kind === 'connecting') store.access.value = { kind: 'unreachable' };
    if (!isSwitching) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    isSwitching = false;
  }
}

export function switchTo(robot: string): void {
  history.replaceState(null, '', `?${new URLSearchParams({ robot })}`);
  store.chosenRobot.value = robot;
  store.forgetLog();
  [resume, isSwitching] = [undefined, true];
  socket?.close();
}
