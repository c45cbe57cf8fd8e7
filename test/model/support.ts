import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { modelPlanner } from '../../src/planning/model/planner.ts';
import { scratchDir } from '../support/files.ts';

export const box = (x0, y0, x1, y1) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

/** A small room. C-2 stands in a cage that operators may enter and planners may not. */
export const room = (changes = {}) => ({
  version: 1,
  name: 'room',
  bounds: [
    [0, 0],
    [9, 6],
  ],
  zones: [{ id: 'cage', kind: 'restricted', roles: ['operator', 'supervisor'], polygon: box(6, 0, 9, 6) }],
  bays: [{ id: 'bay-1', pose: [2, 4.5, 0] }],
  robots: [{ id: 'picker-1', pose: [2, 2, 0] }],
  cartons: [
    { id: 'C-1', sku: 'SKU-ONE', pose: [4, 2, 0], color: 'red', mass: 3, twin: { mass: 3.217 } },
    { id: 'C-2', sku: 'SKU-TWO', pose: [8, 4, 0], color: 'blue', mass: 2 },
  ],
  ...changes,
});

export function roomFile(changes) {
  const file = join(scratchDir(), 'room.json');
  writeFileSync(file, JSON.stringify(room(changes)));
  return file;
}

export const toolCall = (name, args = {}) => ({
  id: `id-${name}`,
  type: 'function',
  function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
});

export const completion = (message, { finish = 'stop', ...rest } = {}) => ({
  choices: [{ finish_reason: finish, message: { role: 'assistant', content: null, ...message } }],
  ...rest,
});

export const calls = (name, args, rest) => completion({ tool_calls: [toolCall(name, args)] }, rest);
export const says = (content) => completion({ content });
export const concludes = (end = 'abstained') => calls('conclude', { end, reason: 'so be it' });

export const status =
  (code, body = {}, headers = {}) =>
  (_request, response) => {
    response.writeHead(code, { 'content-type': 'application/json', 'retry-after': '0', ...headers });
    response.end(typeof body === 'string' ? body : JSON.stringify(body));
  };

export const lastResult = ({ messages }) => JSON.parse(messages.findLast(({ role }) => role === 'tool').content);

export const pictureIn = ({ messages }) =>
  messages.flatMap(({ content }) => (Array.isArray(content) ? content : [])).find(({ type }) => type === 'image_url');

/** What a model that follows its instructions would answer. */
export const wholeMove = (carton, bay) => [
  calls('goTo', { carton }),
  calls('inspect', { target: carton }),
  calls('pick', { target: carton, maxForce: 70 }),
  calls('goTo', { bay }),
  (request) => calls('place', lastResult(request).next),
  concludes('done'),
];

/**
 * A chat endpoint on loopback that plays a script, repeating its last line. A line is a body, or a function of the
 * request and the response that returns one or answers by itself.
 */
export async function scriptedEndpoint(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = { ...(await json(incoming)), url: incoming.url, headers: incoming.headers };
    const line = script[Math.min(requests.length, script.length - 1)];
    requests.push(request);
    const body = typeof line === 'function' ? line(request, response) : line;
    if (body !== undefined) status(200, body)(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests, server };
}

export const ASKER = { name: 'night-shift', role: 'operator' };

export async function rig(script, { site, ...options } = {}) {
  const { baseUrl, requests } = await scriptedEndpoint(script);
  const [records, warnings] = [[], []];
  const bridge = await openBridge({ site: parseSite(room(site)), onRecord: (record) => records.push(record) });
  onTestFinished(() => bridge.close());
  const planner = modelPlanner({ model: 'scripted', baseUrl, warn: (text) => warnings.push(text), ...options });
  return {
    bridge,
    requests,
    records,
    warnings,
    ofType: (wanted) => records.filter(({ type }) => type === wanted),
    run: (intent = 'move C-1 to bay 1', identity = ASKER, trial) => bridge.run(intent, identity, { planner, trial }),
  };
}
