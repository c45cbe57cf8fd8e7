import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { TwinLink } from '../../adapters/twin/link.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { Senses } from '../../src/control/senses.ts';
import { startLink, TINY_SITE } from '../adapters/ros/support/rig.ts';
import { box, bridgeOn, hall } from '../support/bridge.ts';
import { NUDGE, serving, until } from './support.ts';

const PICK = { type: 'pick', target: 'C-1', maxForce: 70 };

describe('while idle', () => {
  it("a paced twin's clock runs, unless it is paused", async () => {
    const { bridge, as } = await serving();
    const seconds = () => bridge.truth().seconds;
    await until(() => seconds() > 1);
    await as.operator('setTwin', { body: { paused: true } });
    const paused = seconds();
    await sleep(100);
    expect(seconds()).toBe(paused);
    await as.operator('setTwin', { body: { paused: false } });
    await until(() => seconds() > paused + 1);
  });

  it('ticks that are asked for together are one tick', async () => {
    const { site, twin: setup } = hall();
    const link = new TwinLink({ site, setup, robotId: 'picker-1', role: 'operator', seed: 1, pace: 10 });
    const senses = new Senses(link, site.robots[0], site);
    await Promise.all([senses.tick(), senses.tick(), senses.tick()]);
    expect(link.read().now).toBe(0.04);
  });

  it('a lost link latches', async () => {
    const { loaded, link, proxy } = await startLink({ site: TINY_SITE });
    const { ofType } = await bridgeOn(loaded, { link });
    proxy.cut();
    await until(() => ofType('latch').length > 0);
    expect(ofType('latch')[0]).toMatchObject({ cause: 'link' });
  });
});

describe('a paused twin', () => {
  it('refuses work, so that none starts when it is resumed, and still takes a proposed stop', async () => {
    const { as, finished, ofType } = await serving();
    await as.operator('setTwin', { body: { paused: true } });
    const sent = {
      submitIntent: { text: 'move C-1 to bay 1' },
      submitAction: { action: { type: 'navigate', path: [[3, 3]] } },
      startShift: Buffer.from('carton,bay\nC-1,1\n'),
    };
    for (const [operation, body] of Object.entries(sent))
      await expect(as.operator(operation, { body })).rejects.toMatchObject({
        status: 409,
        message: expect.stringMatching(/paused/),
      });
    expect((await as.viewer('state')).jobs).toEqual([]);
    const stop = await as.operator('submitAction', { body: { action: { type: 'stop' } } });
    await as.operator('setTwin', { body: { paused: false } });
    expect((await finished(stop)).outcome).toBe('verified');
    expect(ofType('proposal').map(({ action }) => action.type)).toEqual(['stop']);
  });

  it('comes to rest after a stop, takes a report, and stays paused', async () => {
    const { as, creeping, finished, isMoving } = await serving();
    const job = await creeping();
    await as.operator('setTwin', { body: { paused: true } });
    await as.viewer('stop');
    expect((await finished(job)).report.effect.status).toBe('stopped');
    await as.operator('stock', { body: { id: 'C-2', pose: [7, 1, 0] } });
    const { now, twin } = await as.viewer('state');
    await sleep(100);
    expect([isMoving(), twin.paused, (await as.viewer('state')).now]).toEqual([false, true, now]);
  });
});

describe('what is done to the twin', () => {
  it('takes effect, carries over into a continued log, and is simulated again by the audit', async () => {
    const first = await serving({ bridge: { pace: 30 } });
    const { operator } = first.as;
    await operator('setTwin', { body: { fault: 'dead-actuator' } });
    expect((await first.act(PICK)).outcome).toBe('failed');
    await operator('setTwin', { body: { fault: null } });
    expect((await first.act({ type: 'selfCheck', subject: 'link' })).outcome).toBe('verified');
    await operator('twinEvent', { body: { type: 'bolt', carton: 'C-1' } });
    await operator('twinEvent', { body: { type: 'drop', id: 'pallet', polygon: box(2, 4, 3, 5) } });
    expect((await first.act(PICK)).report.effect.cause).toBe('resisted');
    await first.server.close();

    const second = await serving({ log: first.log, bridge: { pace: 30 } });
    expect(await second.as.viewer('twin')).toMatchObject({ fault: null, bolted: ['C-1'], dropped: [{ id: 'pallet' }] });
    expect((await second.act(PICK)).report.effect.cause).toBe('resisted');
    expect((await second.as.viewer('state')).occupied.length).toBeGreaterThan(0);
    const job = await second.creeping();
    await second.as.operator('cancelAction', { params: { id: job.id } });
    await second.as.operator('setTwin', { body: { pace: 30 } });
    await second.act(NUDGE);
    await second.server.close();
    expect(await auditLog(first.log, { resimulate: true })).toMatchObject({
      findings: [],
      resimulated: { runs: 2, effects: 6 },
    });
  });
});
