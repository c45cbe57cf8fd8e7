import { describe, expect, it } from 'vitest';
import { ann, audit, tiny, viewer } from '../audit/support.ts';
import { aisle, learner, to } from './support.ts';

const TASK = 'move C-1 to bay 1';
const selfChecks = (ofType) => ofType('proposal').filter(({ action }) => action.type === 'selfCheck');

describe('a reading', () => {
  it.each([
    [45, 0.45],
    [78, 0.78],
    [1200, 1],
    [-30, 0.3],
  ])('of %d is an event of importance %d', async (value, importance) => {
    const { bridge, events } = await learner(tiny());
    await bridge.report({ metric: 'latency', value }, ann);
    expect(events.latest()[0]).toMatchObject({ kind: 'telemetry', subject: 'metric latency', importance });
  });

  it.each([
    ['latency', 1200, 45, 'link'],
    ['errorRate', 78, 2, 'sensors'],
    ['cpu', 95, 38, 'link'],
    ['effort', 130, 100, 'arm'],
    ['slip', 30, 2, 'sensors'],
  ])('of %s proposes a probe at %d, and none at %d', async (metric, odd, usual, subject) => {
    const { bridge, view } = await learner(tiny());
    await bridge.report({ metric, value: usual }, ann);
    expect(view()).toMatchObject({ probes: [], telemetry: { anomalies: [], uncertainty: 0 } });
    await bridge.report({ metric, value: odd }, ann);
    expect(view().probes).toMatchObject([{ action: { type: 'selfCheck', subject } }]);
    expect(view().telemetry.uncertainty).toBe(0.5);
  });

  it('takes its scale, limit and check from the policy', async () => {
    const telemetry = { latency: { scale: 2000 }, motorHeat: { scale: 120, limit: 80, check: 'arm' } };
    const { bridge, view } = await learner(tiny({ policy: { telemetry } }));
    for (const [metric, value] of Object.entries({ latency: 400, motorHeat: 90, constructor: 1e6 }))
      await bridge.report({ metric, value }, ann);
    expect(view().telemetry.metrics.map(({ metric, importance }) => [metric, importance])).toEqual([
      ['constructor', 1],
      ['motorHeat', 0.75],
      ['latency', 0.2],
    ]);
    expect(view().probes).toMatchObject([{ action: { subject: 'arm' } }]);
  });

  it('is refused if it is no number, has no plain name, or comes from a viewer', async () => {
    const { bridge, ofType } = await learner(tiny());
    await expect(bridge.report({ metric: 'cpu', value: Number.NaN }, ann)).rejects.toThrow('value');
    await expect(bridge.report({ metric: '<b>', value: 1 }, ann)).rejects.toThrow('needs a letter');
    await expect(bridge.report({ metric: 'cpu', value: 1 }, viewer)).rejects.toThrow('viewer');
    expect(ofType('telemetry')).toEqual([]);
  });

  it('is one of 64 metrics at most, and a flood does not push an anomaly out', async () => {
    const { bridge, view } = await learner(tiny());
    await bridge.report({ metric: 'cpu', value: 95 }, ann);
    for (let index = 0; index < 100; index += 1) await bridge.report({ metric: `m${index}`, value: 1 }, ann);
    expect(view().telemetry.metrics).toHaveLength(64);
    expect(view().probes).toHaveLength(1);
  });
});

describe('an anomaly', () => {
  it('is absent from a clean task, whose receipts give the telemetry', async () => {
    const { bridge, view, ofType, events } = await learner(tiny());
    expect((await bridge.run(TASK, ann)).outcome).toBe('verified');
    const { metrics, anomalies } = view().telemetry;
    expect(metrics.map(({ metric }) => metric)).toEqual(expect.arrayContaining(['latency', 'effort', 'errorRate']));
    expect([anomalies, selfChecks(ofType), events.surprises()]).toEqual([[], [], []]);
  });

  it('is checked before the next task, and only once', async () => {
    const { bridge, view, ofType } = await learner(tiny());
    await bridge.report({ metric: 'cpu', value: 95 }, ann);
    expect((await bridge.run(TASK, ann)).outcome).toBe('verified');
    expect(ofType('proposal')[0]).toMatchObject({ action: { subject: 'link' }, why: expect.stringContaining('95') });
    await bridge.report({ metric: 'cpu', value: 96 }, ann);
    expect(view()).toMatchObject({ probes: [], telemetry: { anomalies: [{ finding: 'passed' }], uncertainty: 0 } });
    await bridge.run(TASK, ann);
    expect(selfChecks(ofType)).toHaveLength(1);
    await bridge.close();
    expect((await audit(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('ends the task before any carton is touched if its check fails', async () => {
    const { bridge, view, ofType } = await learner(tiny(), { fault: 'dead-actuator' });
    await bridge.report({ metric: 'effort', value: 130 }, ann);
    expect(await bridge.run(TASK, ann)).toMatchObject({
      outcome: 'failed',
      reason: expect.stringMatching(/effort is 130 %.*did not make its stroke/),
    });
    expect(ofType('proposal')).toHaveLength(1);
    expect(view().probes).toHaveLength(1);
  });

  it('comes from odometry that is late during a drive', async () => {
    const events = [{ type: 'glitch', at: 2, sensor: 'base', kind: 'stale', seconds: 1.2 }];
    const { propose, view } = await learner(aisle({ twin: { events } }));
    await propose(to(6));
    expect(view().telemetry.metrics[0]).toMatchObject({ metric: 'latency', value: expect.closeTo(1200, -2) });
    await propose(to(7));
    expect(view().probes).toMatchObject([{ action: { subject: 'link' } }]);
    await propose(view().probes[0].action);
    expect(view().telemetry.anomalies).toEqual([]);
  });

  it("comes from a run of the robot's own errors, and not from denials", async () => {
    const { propose, view } = await learner(aisle(), { fault: 'dead-actuator' });
    for (let tries = 0; tries < 5; tries += 1) await propose(to(6, 9));
    expect(view().probes).toEqual([]);
    for (let tries = 0; tries < 4; tries += 1) await propose({ type: 'selfCheck', subject: 'arm' });
    expect(view().telemetry.anomalies).toMatchObject([{ metric: 'errorRate' }]);
  });

  it('becomes a memory if it lasts, which outlasts a restart and is retired by a normal reading', async () => {
    const first = await learner(tiny());
    for (const value of [95, 96, 38, 95, 96]) await first.bridge.report({ metric: 'cpu', value }, ann);
    expect(first.memories('anomalous')).toEqual([]);
    await first.bridge.report({ metric: 'cpu', value: 97 }, ann);
    await first.bridge.close();
    const { bridge, memories } = await learner(tiny(), { log: first.bridge.logDir });
    expect(memories('anomalous')).toMatchObject([{ text: 'cpu stays too high', count: 3 }]);
    await bridge.report({ metric: 'cpu', value: 38 }, ann);
    expect([memories('anomalous'), memories('normal')]).toMatchObject([[], [{ replaces: 'cpu stays too high' }]]);
  });
});
