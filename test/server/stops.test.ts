import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { StillLatchedError } from '../../src/index.ts';
import { apiInProcess } from '../../src/server/api.ts';
import { quickDisk } from '../log/support.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { runCli } from '../support/cli.ts';
import { CREEP, NOBODY_AROUND, NUDGE, send, serving, until, watch } from './support.ts';

const MOVE = { body: { text: 'move C-1 to bay 1' } };
const CONFLICT = { status: 409, problem: { error: 'conflict' } };
const EXPIRED = { status: 409, problem: { error: 'expired' } };
const standing = async (call) => (await call('state')).latches.map(({ seq }) => seq);

/** Only the date moves, as it does for a process that was suspended. */
function hang(seconds) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1000 * seconds });
  onTestFinished(() => vi.useRealTimers());
}

/** The twin as a connected robot, whose link can be cut. */
function robotOnWire() {
  const { site, twin: setup } = hall({ policy: NOBODY_AROUND });
  const link = new TwinLink({ site, setup, robotId: 'picker-1', role: 'operator', seed: 1, pace: 10 });
  const troubles = [];
  Object.assign(link, { connected: true, steppedClock: false, takeTrouble: () => troubles.pop() });
  const cut = () => {
    link.connected = false;
    troubles.push({ kind: 'lost', message: 'the socket closed' });
  };
  return { link, cut };
}

describe('a reset', () => {
  it('that was delayed does not lift a later stop', async () => {
    const { as } = await serving();
    await as.viewer('stop');
    const delayed = { body: { latches: await standing(as.operator) } };
    await as.supervisor('reset');
    await as.viewer('stop');
    await expect(as.operator('reset', delayed)).rejects.toMatchObject(CONFLICT);
    expect(await standing(as.operator)).toHaveLength(1);
  });

  it('does not lift a stop that was pressed again after its sender had looked', async () => {
    const { as } = await serving();
    await as.viewer('stop');
    const delayed = { body: { latches: await standing(as.operator) } };
    hang(2);
    await as.viewer('stop');
    await expect(as.operator('reset', delayed)).rejects.toMatchObject(CONFLICT);
    await as.operator('reset');
    expect(await standing(as.operator)).toEqual([]);
  });

  it('lifts each latch by name, and that of the link only once it is back', async () => {
    const { link, cut } = robotOnWire();
    const { as, act, bridge } = await serving({ bridge: { link } });
    await as.viewer('stop');
    cut();
    await until(() => bridge.latches().length === 2);
    const [stop, lost] = await standing(as.operator);
    for (const latches of [undefined, [], [lost], [stop, lost]])
      await expect(as.operator('reset', { body: { latches } })).rejects.toMatchObject(CONFLICT);
    await as.operator('reset', { body: { latches: [stop] } });
    await expect(as.operator('reset')).rejects.toThrow(/link is still down/);
    expect((await act(NUDGE)).report.violations).toMatchObject([{ rule: 'state.latched' }]);
    link.connected = true;
    await as.operator('reset');
    expect((await act(NUDGE)).outcome).toBe('verified');
  });

  it('that the disk does not take leaves the latch standing', async () => {
    let isFull = false;
    const open = async (...args) => {
      const file = await quickDisk.open(...args);
      const full = () => Promise.reject(Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' }));
      return { ...file, append: (...data) => (isFull ? full() : file.append(...data)) };
    };
    const { as } = await serving({ bridge: { logOptions: { disk: { ...quickDisk, open } } } });
    await as.viewer('stop');
    isFull = true;
    for (let tries = 0; tries < 2; tries += 1) {
      await expect(as.operator('reset')).rejects.toMatchObject({ status: 503 });
      expect((await as.operator('state')).latch).toBe('emergency stop by viewer-1');
    }
  });

  it('starts none of the work that was sent under the latch', async () => {
    const { as, finished, ofType } = await serving();
    await as.viewer('stop');
    await as.operator('setTwin', { body: { pace: 0.1 } });
    const jobs = [
      await as.operator('submitIntent', MOVE),
      await as.operator('submitAction', { body: { action: NUDGE } }),
    ];
    await as.operator('reset');
    await as.operator('setTwin', { body: { pace: 100 } });
    for (const job of jobs) expect((await finished(job)).reason).toContain('has to be sent again');
    expect(ofType('permit')).toEqual([]);
  });

  it('starts no shift whose list was still being read', async () => {
    const { bridge } = await bridgeOn(hall());
    const { call } = await apiInProcess({ bridge, identity: OPERATOR });
    await call('stop');
    const sent = call('startShift', { body: Buffer.from('carton,bay\nC-1,1\n') });
    await Promise.all([expect(sent).rejects.toMatchObject(CONFLICT), call('reset')]);
  });

  it('from a terminal lists several latches, and says which are left', async () => {
    const { bridge } = await bridgeOn(hall());
    await bridge.emergencyStop(OPERATOR);
    await bridge.emergencyStop({ name: 'visitor', role: 'viewer' }, 'a spill');
    const [first, second] = bridge.latches().map(({ seq }) => seq);
    await expect(bridge.reset(OPERATOR)).rejects.toThrow(StillLatchedError);
    await bridge.close();
    const reset = (...names) => runCli(['reset', ...names, '--log', bridge.logDir]);
    expect(await reset()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${second} (emergency, by visitor)`),
    });
    expect((await reset(String(first))).stdout).toContain(`Latch ${second} still stands`);
    expect((await reset()).stdout).toContain('may move again');
  });
});

describe('a proposed stop', () => {
  it('acts at once in the library, even from an identity that is malformed', async () => {
    const { bridge, propose } = await bridgeOn(hall({ policy: NOBODY_AROUND }), { pace: 1 });
    for (const identity of [OPERATOR, {}]) {
      const [driving, waiting] = [propose(CREEP), propose(NUDGE)];
      await until(() => bridge.truth().speed < -0.005);
      const stop = await propose({ type: 'stop', hard: true }, identity).catch(({ name }) => ({ outcome: name }));
      expect(stop.outcome).toBe(identity.name ? 'verified' : 'InputError');
      expect([(await driving).effect.status, (await waiting).outcome]).toEqual(['stopped', 'refused']);
    }
  });

  it('acts over HTTP, whatever else is wrong with the request', async () => {
    const { url, tokens, creeping, finished } = await serving();
    const stop = { action: { type: 'stop' } };
    for (const [query, body, headers] of [
      ['', { ...stop, urgent: true }, {}],
      ['?wait=now', stop, {}],
      ['', stop, { 'idempotency-key': 'k'.repeat(300), 'pickbridge-view': 'long ago' }],
    ]) {
      const job = await creeping();
      const answer = await send(url, 'POST', `/v1/actions${query}`, { token: tokens.planner, body, headers });
      expect([answer.status, (await finished(job)).report.effect.status]).toEqual([202, 'stopped']);
    }
  });
});

describe('a command that names its view', () => {
  it('expires with it, though a retry still gets its first answer', async () => {
    const { as, act, ofType } = await serving();
    const { view } = await as.operator('state');
    hang(0);
    const first = await act(NUDGE, 'operator', { view, key: 'once' });
    expect(first.outcome).toBe('verified');
    hang(20);
    for (const [operation, parts] of [
      ['submitIntent', MOVE],
      ['submitAction', { body: { action: NUDGE } }],
      ['startShift', { body: Buffer.from('carton,bay\nC-1,1\n') }],
      ['resumeShift', { params: { seq: 0 } }],
      ['approve', { params: { seq: 1 } }],
      ['reset', {}],
      ['setTwin', { body: { paused: false } }],
    ])
      await expect(as.operator(operation, { ...parts, view }), operation).rejects.toMatchObject(EXPIRED);
    expect((await act(NUDGE, 'operator', { view, key: 'once' })).id).toBe(first.id);
    expect(ofType('permit')).toHaveLength(1);
    expect((await as.operator('stop', { view })).durable).toBe(true);
  });

  it('does not outlive a stop, or its server', async () => {
    const [{ as, act }, other] = [await serving(), await serving()];
    hang(0);
    const { view } = await as.operator('state');
    await expect(other.act(NUDGE, 'operator', { view })).rejects.toMatchObject(EXPIRED);
    await as.viewer('stop');
    await as.supervisor('reset');
    await expect(act(NUDGE, 'operator', { view })).rejects.toMatchObject(EXPIRED);
    await expect(act(NUDGE, 'operator', { view: '12' })).rejects.toMatchObject({ status: 400 });
  });

  it('drives nothing over the stream once that is old', async () => {
    const { url, tokens, ofType } = await serving();
    const stream = await watch(url, tokens.operator);
    await until(() => stream.ofType('frame').length > 0);
    hang(20);
    stream.say({ type: 'drive', speed: -0.1, turnRate: 0, view: stream.ofType('frame')[0].frame.view });
    await until(() => stream.ofType('drive').length > 0);
    expect(stream.ofType('drive')).toMatchObject([{ status: 'refused', reason: expect.stringContaining('s old') }]);
    expect(ofType('proposal')).toEqual([]);
  });
});
