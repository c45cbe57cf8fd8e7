import { Worker } from 'node:worker_threads';
import { expect, it, onTestFinished, vi } from 'vitest';
import { Advisor } from '../../src/server/advisor/advisor.ts';
import { Allowances } from '../../src/server/allowances.ts';
import { BOUNDS } from '../../src/server/contract.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { NUDGE, serving, until, watch } from './support.ts';

async function advised() {
  const { bridge } = await bridgeOn(hall());
  const advisor = new Advisor(bridge.site, bridge.robot);
  onTestFinished(() => advisor.close());
  onTestFinished(() => vi.restoreAllMocks());
  const dryRun = (name, action = NUDGE) => advisor.dryRun(name, () => bridge.requestFor(action, OPERATOR));
  return { bridge, dryRun };
}

it("a dry run gets the authority's own decision, also after the stock has changed", async () => {
  const { bridge, dryRun } = await advised();
  const back = { type: 'navigate', path: [[1, 2]], speed: 0.2, reverse: true };
  expect(await dryRun('ann', back)).toEqual({ ...bridge.check(back, OPERATOR), verdict: 'allow' });
  await bridge.stock({ id: 'C-2', pose: [0.8, 2, 0] }, OPERATOR);
  expect(await dryRun('ann', back)).toEqual({ ...bridge.check(back, OPERATOR), verdict: 'deny' });
});

it("one name's dry runs wait in a bounded line, which another name passes", async () => {
  const { dryRun } = await advised();
  const answered = [];
  const ask = (name) => dryRun(name).then(() => answered.push(name));
  const line = Array.from({ length: BOUNDS.dryRunsWaiting }, () => ask('ann'));
  await expect(ask('ann')).rejects.toMatchObject({ status: 429, problem: { error: 'busy' } });
  await Promise.all([...line, ask('bob')]);
  expect(answered.indexOf('bob')).toBe(1);
});

it('a name that has used up its time of judging has to wait, and no other does', async () => {
  const { dryRun } = await advised();
  const { charge } = Allowances.prototype;
  vi.spyOn(Allowances.prototype, 'charge').mockImplementationOnce(function costly(name, seconds) {
    charge.call(this, name, seconds + 100 * BOUNDS.dryRunSeconds);
  });
  await dryRun('ann');
  await expect(dryRun('ann')).rejects.toMatchObject({ status: 429, problem: { error: 'rate-limited' } });
  expect(await dryRun('bob')).toMatchObject({ verdict: 'allow' });
});

it('a thread that dies fails the question in hand, and the next gets a new one', async () => {
  const { dryRun } = await advised();
  vi.spyOn(Worker.prototype, 'postMessage').mockImplementationOnce(function die() {
    void this.terminate();
  });
  await expect(dryRun('ann')).rejects.toMatchObject({ status: 503 });
  expect(await dryRun('ann')).toMatchObject({ verdict: 'allow' });
});

it('the stream carries every carton of a large site', async () => {
  const cartons = Array.from({ length: 450 }, (_, index) => ({
    id: `C-${index}`,
    pose: [10 + (index % 30), 10 + Math.floor(index / 30), 0],
  }));
  const bounds = [
    [0, 0],
    [50, 30],
  ];
  const { url, tokens, bridge } = await serving({ site: hall({ bounds, cartons }) });
  const { ofType } = await watch(url, tokens.viewer);
  await until(() => ofType('state').length > 0);
  expect(ofType('state')[0].state.cartons).toEqual(bridge.state().cartons);
});
