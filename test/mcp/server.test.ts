import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { apiClient } from '../../src/server/client.ts';
import { TokenFolder } from '../../src/server/identity/tokens.ts';
import { attach, runningHere } from '../../src/server/mcp/attach.ts';
import { mcpServer } from '../../src/server/mcp/server.ts';
import { Tasks } from '../../src/server/mcp/tasks.ts';
import { box } from '../model/support.ts';
import { CRAWL, clientOn, inProcess, served } from './support.ts';

const eventually = (check) => vi.waitFor(check, { timeout: 170_000 });

/** The picker through a server, or without a port as on the twin of its own. */
async function attached({ patience = 170, mode = 'attached', ...options } = {}) {
  const server = await (mode === 'attached' ? served(options) : inProcess(options));
  const backend = server.url ? await attach(server.url, 'agent', undefined) : server;
  onTestFinished(backend.close);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await mcpServer(backend.picker, new Tasks(patience)).connect(far);
  const moving = () => eventually(() => expect(server.bridge.truth().robot[0]).toBeGreaterThan(2.001));
  return { ...server, ...(await clientOn(near)), moving };
}

const inBothModes = test.each(['attached', 'own twin']);

test('a client moves a carton step by step', async () => {
  const { call, bridge, ofType } = await attached();
  expect(await call('goTo', { carton: 'C-1' })).toMatchObject({ arrived: true });
  const [before] = (await call('getBeliefs', { carton: 'C-1' })).beliefs;
  expect(await call('probe', before.probes[0].action)).toMatchObject({ outcome: 'verified' });
  expect((await call('getBeliefs')).beliefs[0].movable).toBeGreaterThan(before.movable);
  expect(await call('pick', { target: 'C-1', maxForce: 60 })).toMatchObject({ outcome: 'verified' });
  expect(await call('findRoute', { carton: 'C-2' })).toMatchObject({
    action: null,
    reason: expect.stringContaining('carries C-1'),
  });
  const { next } = await call('goTo', { bay: 'bay-1' });
  expect(await call('place', next)).toMatchObject({ verdict: 'allow', outcome: 'verified' });
  expect(bridge.truth().violations).toEqual([]);
  for (const { identity } of ofType('proposal')) expect(identity).toMatchObject({ name: 'agent', role: 'planner' });
});

test('a denial is an answer, and a call that makes no proposal is an error', async () => {
  const { call, client, ofType } = await attached();
  expect(
    await call('navigate', {
      path: [
        [2, 1],
        [7, 1],
      ],
      speed: 0.5,
    }),
  ).toMatchObject({ verdict: 'deny', violations: [{ message: expect.stringContaining('cage') }] });
  expect(await call('jog', { speed: 'fast' })).toMatchObject({ verdict: 'deny', outcome: 'refused' });
  for (const [name, args, message] of [
    ['reset', {}, 'no tool'],
    ['goTo', { pose: [1] }, 'pose'],
    ['runIntent', { text: 'move C-1 to bay 9' }, 'no bay'],
    ['wait', { work: 'work-99' }, 'no work'],
  ]) {
    expect(await call(name, args)).toEqual({ isError: true, error: expect.stringContaining(message) });
  }
  expect([ofType('decision').length, ofType('permit').length]).toEqual([2, 0]);
  expect((await client.listTools()).tools.map(({ name }) => name).join()).not.toMatch(/approve|reset|policy/i);
});

test('the state can be searched, and keeps to the permitted context', async () => {
  const open = await attached();
  expect(await open.call('getState', { search: 'BLUE' })).toMatchObject({ cartonsFound: 1, cartons: [{ id: 'C-2' }] });
  const policy = { context: [{ roles: ['planner'], except: { zones: ['cage'] }, cameras: ['detections'] }] };
  const { call } = await attached({ site: { policy } });
  const state = JSON.stringify(await call('getState'));
  expect(state).toContain('SKU-ONE');
  expect(state).not.toMatch(/C-2|SKU-TWO|3\.217/);
  expect(await call('getCamera')).toMatchObject({ image: null });
  expect((await call('getBeliefs')).beliefs.map(({ id }) => id)).toEqual(['C-1']);
  for (const carton of ['C-2', 'C-9'])
    expect(await call('getBeliefs', { carton })).toEqual({
      isError: true,
      error: expect.stringContaining('no carton'),
    });
});

inBothModes('%s: long work is answered as running, bars other work, and ends with stop', async (mode) => {
  const { call, bridge, moving, ofType } = await attached({ mode, pace: 1, patience: 0.05 });
  const { status, work } = await call('navigate', CRAWL);
  expect(status).toBe('running');
  expect(await call('retract')).toMatchObject({ isError: true, error: expect.stringContaining('still running') });
  await moving();
  expect(await call('stop', { type: 'now!', why: 7 })).toMatchObject({ verdict: 'allow' });
  expect(await call('wait', { work })).toMatchObject({ outcome: 'failed', effect: expect.stringContaining('stopped') });
  expect(ofType('proposal')).toHaveLength(2);
  expect(bridge.state().latch).toBeUndefined();
});

inBothModes('%s: a cancelled call brakes', async (mode) => {
  const { call, moving, ofType } = await attached({ mode, pace: 1 });
  const cancel = new AbortController();
  const pending = call('navigate', CRAWL, { signal: cancel.signal });
  await moving();
  cancel.abort();
  await expect(pending).rejects.toThrow();
  await eventually(() => expect(ofType('effect')).toMatchObject([{ status: 'stopped' }]));
});

inBothModes('%s: the emergency stop latches, and the client cannot go on', async (mode) => {
  const { call, moving } = await attached({ mode, pace: 1 });
  const pending = call('navigate', CRAWL);
  await moving();
  expect(await call('emergencyStop', { reason: 'smoke' })).toMatchObject({ latch: expect.stringContaining('smoke') });
  expect(await pending).toMatchObject({ outcome: 'failed' });
  expect((await call('navigate', CRAWL)).violations[0].rule).toBe('state.latched');
});

test('both stops act whatever their arguments are', async () => {
  const { call, bridge, ofType } = await attached({ pace: 1 });
  for (const [name, args] of [
    ['stop', null],
    ['stop', 'now'],
    ['emergencyStop', null],
  ]) {
    const pending = call('navigate', CRAWL);
    await eventually(() => expect(bridge.truth().speed).toBeGreaterThan(0.005));
    expect(await call(name, args)).not.toHaveProperty('isError');
    expect(await pending).toMatchObject({ outcome: 'failed' });
  }
  expect(ofType('latch')).toHaveLength(1);
});

test('an escalation waits for a supervisor at the server', async () => {
  const zones = [{ id: 'cold', kind: 'approval', polygon: box(2.5, 1, 3.5, 3) }];
  const { call, url, sessions, ofType } = await attached({ site: { zones } });
  const pending = call('navigate', { ...CRAWL, speed: 0.3 });
  await eventually(() => expect(ofType('decision')).toMatchObject([{ verdict: 'escalate' }]));
  const supervisor = apiClient(url, sessions.admit({ name: 'sue', role: 'supervisor' }));
  await supervisor('approve', { params: { seq: ofType('proposal')[0].seq } });
  expect(await pending).toMatchObject({ verdict: 'allow', outcome: 'verified' });
});

test('a server that has gone is an error that says so', async () => {
  const { call, close } = await attached();
  await close();
  expect(await call('retract')).toEqual({ isError: true, error: expect.stringContaining('did not answer') });
});

test("attaching takes a planner's token and a server, and leaves no token behind", async () => {
  const { url, sessions, close } = await served();
  const refuses = async (attempt, message) => {
    await expect(attempt).rejects.toThrow(InputError);
    await expect(attempt).rejects.toThrow(message);
  };
  await refuses(attach(url, 'x', sessions.admit({ name: 'night-shift', role: 'operator' })), "needs a planner's token");
  await refuses(attach(url, 'x', 'wrong'), '401');
  await refuses(attach('8470', 'x', undefined), '--attach needs');
  await refuses(runningHere(), 'No "pickbridge serve" is running');
  const { picker } = await attach(`${url}/#token=ignored`, 'x', sessions.admit({ name: 'bot', role: 'planner' }));
  expect(await picker.state()).toMatchObject({ site: { role: 'planner' } });
  await close();
  await refuses(attach(url, 'x', undefined), 'No pickbridge server answers');
  expect(await new TokenFolder().list()).toEqual([]);
});
