import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished, vi } from 'vitest';
import WebSocket from 'ws';
import { openBridge } from '../../src/app/open.ts';
import { apiClient } from '../../src/server/client.ts';
import { eventSchema, streamProtocols } from '../../src/server/contract.ts';
import { Sessions } from '../../src/server/identity/sessions.ts';
import { startServer } from '../../src/server/serve.ts';
import { quickDisk } from '../log/support.ts';
import { hall } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

export const ROLES = ['viewer', 'planner', 'operator', 'supervisor'];
export const NOBODY_AROUND = { people: { presence: 'none' } };

/** A minute of creeping backwards, which is still under way whenever a test gets round to it. */
export const CREEP = { type: 'jog', speed: -0.02, turnRate: 0, duration: 60 };
export const NUDGE = { type: 'jog', speed: -0.2, turnRate: 0, duration: 0.5 };

export const until = (check) => vi.waitUntil(check, { timeout: 120_000, interval: 10 });

/** One request, with full control of its headers. */
export function send(url, method, path, { token, body, headers = {} } = {}) {
  return new Promise((resolve, reject) => {
    const text = typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    const all = { ...(token && { authorization: `Bearer ${token}` }), ...headers };
    const outgoing = request(url, { method, path, headers: all, agent: false }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const raw = Buffer.concat(chunks).toString();
        const isJson = response.headers['content-type']?.includes('json');
        resolve({ status: response.statusCode, headers: response.headers, body: isJson ? JSON.parse(raw) : raw });
      });
    });
    outgoing.on('error', reject).end(text);
  });
}

/** Opens the stream as a browser does. It rejects with the status if the server refuses. */
export async function watch(url, token, { query = '', headers } = {}) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/stream${query}`, token && streamProtocols(token), {
    headers,
  });
  const events = [];
  socket.on('message', (data) => events.push(JSON.parse(data)));
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await new Promise((resolve, reject) => {
    socket.on('open', resolve).on('error', reject);
    socket.on('unexpected-response', (outgoing, { statusCode }) => {
      reject(Object.assign(new Error('refused'), { status: statusCode }));
      outgoing.destroy();
    });
  });
  onTestFinished(() => {
    socket.terminate();
    for (const event of events) eventSchema.parse(event);
  });
  const ofType = (type) => events.filter((event) => event.type === type);
  return {
    socket,
    events,
    closed,
    ofType,
    records: () => ofType('record').map(({ record }) => record),
    say: (command) => socket.send(JSON.stringify(command)),
    /** Resolves when the server has dealt with all that was sent before. */
    flushed: () => {
      socket.ping();
      return once(socket, 'pong');
    },
  };
}

/** A server on a free port with a token for each role, closed when the test ends. */
export async function serving({
  site = hall({ policy: NOBODY_AROUND }),
  log = scratchDir(),
  bridge: extra,
  folder,
  ...options
} = {}) {
  const records = [];
  const pace = extra?.link ? undefined : 10;
  const bridge = await openBridge({
    site,
    log,
    pace,
    logOptions: { disk: quickDisk },
    ...extra,
    onRecord: (record) => records.push(record),
  });
  const sessions = new Sessions(folder);
  const server = await startServer({ bridge, sessions, ports: [0], consoleDir: scratchDir(), ...options });
  onTestFinished(() => server.close().catch(() => {}));
  const { url } = server;
  const tokens = Object.fromEntries(ROLES.map((role) => [role, sessions.admit({ name: `${role}-1`, role })]));
  const as = Object.fromEntries(ROLES.map((role) => [role, apiClient(url, tokens[role])]));
  const ofType = (type) => records.filter((record) => record.type === type);
  const isMoving = () => Math.abs(bridge.truth().speed) > 0.005;
  return {
    ...{ bridge, server, sessions, url, log, tokens, as, records, ofType, isMoving },
    act: (action, role = 'operator', parts = {}) =>
      as[role]('submitAction', { body: { action }, query: { wait: 60 }, ...parts }),
    finished: (job) =>
      as.operator(job.kind === 'intent' ? 'getIntent' : 'getAction', { params: { id: job.id }, query: { wait: 60 } }),
    /** Gets the robot moving in real time, for a minute. */
    async creeping(call = as.operator) {
      await as.operator('setTwin', { body: { pace: 1 } });
      const job = await call('submitAction', { body: { action: CREEP } });
      await until(isMoving);
      return job;
    },
  };
}
