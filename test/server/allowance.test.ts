import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { Allowances } from '../../src/server/allowances.ts';
import { apiInProcess } from '../../src/server/api.ts';
import { BOUNDS } from '../../src/server/contract.ts';
import { storedBytes } from '../log/support.ts';
import { bridgeOn, hall } from '../support/bridge.ts';
import { CREEP, NOBODY_AROUND, NUDGE, send, serving, until, watch } from './support.ts';

const BULKY = { type: 'x'.repeat(250_000) };
const STOP = { type: 'stop' };
const LIMITED = { status: 429, problem: { error: 'rate-limited' } };

/** Allowances refill by `process.uptime`, which from now on moves only when the test says so. */
function heldClock() {
  const clock = { seconds: 0 };
  const spy = vi.spyOn(process, 'uptime').mockImplementation(() => clock.seconds);
  onTestFinished(() => spy.mockRestore());
  return clock;
}

/** How many calls go through before one is limited. */
async function exhaust(propose) {
  for (let count = 0; count <= BOUNDS.allowance; count++) {
    const error = await propose().then(
      () => undefined,
      (thrown) => thrown,
    );
    if (!error) continue;
    expect(error).toMatchObject(LIMITED);
    return count;
  }
  throw new Error('No call was limited.');
}

async function inProcess() {
  heldClock();
  const { bridge, ofType } = await bridgeOn(hall({ policy: NOBODY_AROUND }));
  const { call } = await apiInProcess({ bridge, identity: { name: 'model', role: 'planner' } });
  const act = (action) => call('submitAction', { body: { action }, query: { wait: 60 } });
  return { bridge, call, act, ofType };
}

describe('an allowance', () => {
  it('refills by the second, up to its size, and a debt must be waited out', () => {
    const clock = heldClock();
    const allowances = new Allowances(BOUNDS.allowance, BOUNDS.allowancePerSecond);
    clock.seconds = 1e6;
    allowances.charge('ann', BOUNDS.allowance - 1);
    expect(allowances.secondsToWait('ann')).toBe(0);
    allowances.charge('ann', 10);
    expect([allowances.secondsToWait('ann'), allowances.secondsToWait('bob')]).toEqual([10, 0]);
    clock.seconds += 9.5;
    expect(allowances.secondsToWait('ann')).toBe(1);
    clock.seconds += 1e6;
    allowances.charge('ann', -50);
    allowances.charge('ann', BOUNDS.allowance);
    expect(allowances.secondsToWait('ann')).toBe(1);
  });

  it('keeps 40 malformed actions of 250 KB to a few small records, and says when to come back', async () => {
    const clock = heldClock();
    const { url, tokens, log, act, as, sessions } = await serving();
    const before = storedBytes(log).length;
    const post = (token = tokens.planner) =>
      send(url, 'POST', '/v1/actions?wait=60', { token, body: { action: BULKY } });
    const answers = [];
    for (let count = 0; count < 40; count++) answers.push(await post());
    expect(answers.map(({ status }) => status)).toEqual([...Array(3).fill(202), ...Array(37).fill(429)]);
    expect(storedBytes(log).length - before).toBeLessThan(30_000);

    await expect(as.planner('submitIntent', { body: { text: 'move C-1 to bay 1' } })).rejects.toMatchObject(LIMITED);
    await expect(as.planner('promise', { body: { zone: 'any' } })).rejects.toMatchObject(LIMITED);
    expect((await post(sessions.admit({ name: 'planner-1', role: 'planner' }))).status).toBe(429);
    expect((await as.planner('dryRun', { body: { action: NUDGE } })).verdict).toBe('allow');
    expect((await act(NUDGE)).outcome).toBe('verified');

    const wait = Number(answers.at(-1).headers['retry-after']);
    expect(answers.at(-1).body.message).toContain(`in ${wait} s`);
    clock.seconds += wait - 1;
    expect((await post()).status).toBe(429);
    clock.seconds += 1;
    expect((await act(NUDGE, 'planner')).outcome).toBe('verified');
  });

  it('counts what refused steps log, not only what was sent, also without a port', async () => {
    const { act, bridge } = await inProcess();
    expect(await exhaust(() => act({ ...NUDGE, speed: 9 }))).toBeLessThan(BOUNDS.allowance / 1.5);
    expect(storedBytes(bridge.logDir).length).toBeLessThan(BOUNDS.allowance * BOUNDS.allowanceUnitBytes * 1.1);
  });

  it('is not used up by work that moves the robot and is verified', async () => {
    const { act, call } = await inProcess();
    const charge = vi.spyOn(Allowances.prototype, 'charge');
    onTestFinished(() => charge.mockRestore());
    const spent = () => charge.mock.calls.reduce((sum, [, units]) => sum + units, 0);
    expect((await act({ ...NUDGE, duration: 1 })).outcome).toBe('verified');
    expect(spent()).toBeLessThan(0.1);
    const intent = await call('submitIntent', { body: { text: 'move C-1 to bay 1' }, query: { wait: 60 } });
    expect([intent.outcome, spent() < 0.1]).toEqual(['verified', true]);
  });
});

describe('whoever has used up an allowance', () => {
  async function spentBy(role) {
    heldClock();
    const rig = await serving();
    const first = await rig.act(NUDGE, role, { key: 'k-1' });
    await exhaust(() => rig.act(BULKY, role));
    return { ...rig, first };
  }

  it('still gets the answer to a retry', async () => {
    const { act, first } = await spentBy('planner');
    expect((await act(NUDGE, 'planner', { key: 'k-1' })).id).toBe(first.id);
    await expect(act(NUDGE, 'planner', { key: 'k-2' })).rejects.toMatchObject(LIMITED);
  });

  it('still stops the robot, each time and in every way', async () => {
    const { act, as, creeping, finished, isMoving, ofType, url, tokens } = await spentBy('planner');
    for (let round = 1; round <= 2; round++) {
      const drive = await creeping();
      expect((await act(STOP, 'planner')).outcome).toBe('verified');
      expect([(await finished(drive)).outcome, isMoving()]).toEqual(['failed', false]);
      expect(ofType('proposal').filter(({ action }) => action.type === 'stop')).toHaveLength(round);
    }
    const stream = await watch(url, tokens.planner);
    for (const stop of [() => as.planner('stop'), () => stream.say(STOP)]) {
      const drive = await creeping();
      await stop();
      expect((await finished(drive)).outcome).toBe('failed');
      await as.operator('reset');
    }
  });

  it('cannot fill the log with stops, yet each ends the work in hand', async () => {
    const { act, as, finished, ofType } = await spentBy('planner');
    const body = { action: STOP, why: 'x'.repeat(2000) };
    const before = ofType('proposal').length;
    for (let count = 0; count < 5; count++) expect((await act(STOP, 'planner')).outcome).toBe('verified');
    await Promise.all(Array.from({ length: 20 }, () => as.planner('submitAction', { body })));
    expect(ofType('proposal')).toHaveLength(before + 1);

    await as.operator('setTwin', { body: { pace: 0.1 } });
    const waiting = await act(CREEP, 'operator', { query: {} });
    await act(STOP, 'planner');
    expect((await finished(waiting)).reason).toMatch(/proposed a stop/);
  });

  it('still drives by keyboard', async () => {
    const { url, tokens, isMoving } = await spentBy('operator');
    const stream = await watch(url, tokens.operator);
    const timer = setInterval(() => stream.say({ type: 'drive', speed: -0.2, turnRate: 0 }), 30);
    await until(isMoving).finally(() => clearInterval(timer));
    expect(stream.ofType('problem')).toEqual([]);
  });
});
