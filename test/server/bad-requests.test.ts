import { describe, expect, it } from 'vitest';
import { BOUNDS } from '../../src/server/contract.ts';
import { box } from '../support/bridge.ts';
import { send, serving, until, watch } from './support.ts';

const nested = (depth) => `{"action":${'['.repeat(depth)}${']'.repeat(depth)}}`;
const drop = (polygon) => ({ type: 'drop', id: 'pallet', polygon });

const CASES = [
  ['POST /v1/intents', undefined, 'body', 'is missing'],
  ['POST /v1/intents', '{"text": ', 'body', 'is not JSON'],
  ['POST /v1/intents', Buffer.from([0xff, 0xfe, 0]), 'body', ''],
  ['POST /v1/intents', 'null', 'body', 'found nothing'],
  ['POST /v1/intents', '[]', 'body', 'found a list'],
  ['POST /v1/intents', {}, 'body.text', 'is missing'],
  ['POST /v1/intents', { text: 4 }, 'body.text', 'expected text'],
  ['POST /v1/intents', { text: '' }, 'body.text', 'empty'],
  ['POST /v1/intents', { text: 'x'.repeat(501) }, 'body.text', '500'],
  ['POST /v1/intents', { txet: 'move C-1 to bay 1' }, 'body.txet', 'Did you mean "text"?'],
  ['POST /v1/intents', { text: 'move C-1 to bay 1', role: 'supervisor' }, 'body.role', 'unknown key'],
  [
    'POST /v1/intents',
    '{"text": "move C-1 to bay 1", "__proto__": {"role": "supervisor"}}',
    'body.__proto__',
    'unknown key',
  ],
  ['POST /v1/intents', { text: 'dance' }, 'body.text', 'Cannot understand'],
  ['POST /v1/intents', { text: 'move C-2 to bay 1' }, 'body.text', 'Did you mean "C-1"?'],
  ['POST /v1/intents?wait=soon', { text: 'move C-1 to bay 1' }, 'query.wait', 'number'],
  ['POST /v1/intents?wait=61', { text: 'move C-1 to bay 1' }, 'query.wait', '60'],
  ['POST /v1/actions?dryRun=true', { action: { type: 'retract' } }, 'query.dryRun', 'unknown key'],
  ['POST /v1/actions', { action: { type: 'retract' }, dryRun: true }, 'body.dryRun', 'unknown key'],
  ['POST /v1/actions', {}, 'body.action', 'is missing'],
  ['POST /v1/actions', nested(100_000), 'body', 'nested'],
  ['POST /v1/actions', { action: {}, forecast: { moved: -1 } }, 'body.forecast.moved', 'at least 0'],
  ['POST /v1/routes', {}, 'body', 'give a carton'],
  ['POST /v1/routes', '{"pose": [1e999, 0, 0]}', 'body.pose[0]', 'Infinity'],
  ['POST /v1/cartons', { id: 'C-2', pose: [1, 2] }, 'body.pose', '3 values'],
  ['POST /v1/cartons', { id: 'C-1', pose: [7, 1, 0] }, 'body.id', 'already'],
  ['POST /v1/cartons/C-2/collected', undefined, 'params.id', 'Did you mean "C-1"?'],
  ['POST /v1/cartons/C-1/reconcile', {}, 'body.pose', 'is missing'],
  ['POST /v1/approvals/first/approve', undefined, 'params.seq', 'number'],
  ['PATCH /v1/twin', { pace: 0 }, 'body.pace', '0.1'],
  ['PATCH /v1/twin', { fault: 'dead-actuater' }, 'body.fault', 'Did you mean "dead-actuator"?'],
  ['POST /v1/twin/events', { type: 'bolt', carton: 'C-2' }, 'body.carton', 'no carton'],
  ['POST /v1/twin/events', { type: 'veer', turnRate: 1e300, seconds: 1 }, 'body.turnRate', 'at most'],
  [
    'POST /v1/twin/events',
    drop([
      [0, 0],
      [1, 1],
      [1, 0],
      [0, 1],
    ]),
    'body.polygon',
    '',
  ],
  ['POST /v1/twin/events', drop(box(1, 1, 1, 1)), 'body.polygon', ''],
  ['POST /v1/twin/events', drop(Array(60_000).fill(0)), 'body.polygon', ''],
  ['GET /v1/records?after=-2', undefined, 'query.after', 'at least -1'],
  ['GET /v1/records?limit=1&limit=2', undefined, 'query.limit', 'number'],
  ['GET /v1/receipts/99999', undefined, 'params.seq', 'no record', 404],
  ['GET /v1/intents/%zz', undefined, 'url', 'cannot be read'],
  ['GET /v1/stream?after=x', undefined, 'query.after', 'number'],
];

describe('a bad request', () => {
  it('gets a 4xx that names the field, does nothing, and leaves the server running', async () => {
    const { url, tokens, as, records } = await serving();
    const before = records.length;
    for (const [line, body, field, words, status = 400] of CASES) {
      const answer = await send(url, ...line.split(' '), { token: tokens.supervisor, body });
      expect({ line, status: answer.status, ...answer.body }).toMatchObject({
        line,
        status,
        field: expect.stringMatching(new RegExp(`^${field.replace(/[.[\]]/g, '\\$&')}(\\[0\\])?$`)),
        message: expect.stringContaining(words),
      });
    }
    expect(records).toHaveLength(before);
    expect(await as.viewer('health')).toEqual({ ok: true });
  });

  it('is told of a body that is too large, a key that is too long, and a wrong method', async () => {
    const { url, tokens } = await serving();
    const post = (path, options) => send(url, 'POST', path, { token: tokens.operator, ...options });
    const announced = { 'content-length': BOUNDS.bodyBytes + 1 };
    expect(await post('/v1/intents', { headers: announced })).toMatchObject({ status: 413, body: { field: 'body' } });
    const headers = { 'idempotency-key': 'k'.repeat(201) };
    expect(await post('/v1/reset', { headers })).toMatchObject({
      status: 400,
      body: { field: 'headers.idempotency-key' },
    });
    expect(await post('/v1/state')).toMatchObject({ status: 405, headers: { allow: 'GET' } });
    expect((await post('/v1/policy')).status).toBe(404);
  });

  it('as a malformed action is denied by the authority, which names the field and logs it', async () => {
    const { act, ofType } = await serving();
    const { report } = await act({ type: 'jog', speed: 'fast', turnRate: 0, duration: 1 }, 'planner');
    expect(report).toMatchObject({ outcome: 'refused', violations: [{ rule: 'schema.action', subject: 'speed' }] });
    expect(ofType('decision')).toMatchObject([{ verdict: 'deny' }]);
  });

  it('on the stream is answered there, and one that is too large ends only that stream', async () => {
    const { url, tokens, as } = await serving();
    const stream = await watch(url, tokens.operator);
    stream.socket.send('{');
    stream.say({ type: 'drive', speed: 'fast', turnRate: 0 });
    stream.say({ type: 'reset' });
    await until(() => stream.ofType('problem').length === 3);
    expect(stream.ofType('problem').map(({ field }) => field)).toEqual(['message', 'message.speed', 'message.type']);
    stream.socket.send('x'.repeat(BOUNDS.commandBytes + 1));
    await stream.closed;
    expect(await as.viewer('health')).toEqual({ ok: true });
  });
});
