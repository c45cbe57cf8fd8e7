import { expect, test } from 'vitest';
import { groundingSchema } from '../../adapters/ports/grounding.ts';
import { box, hall } from '../support/bridge.ts';
import { NOBODY_AROUND, serving } from './support.ts';

test('a probe revises the belief, and its receipt runs from the choice to that belief', async () => {
  const cartons = [
    { id: 'C-1', pose: [2.9, 2, 0], mass: 3, twin: { bolted: true } },
    { id: 'C-2', pose: [7, 5, 0] },
  ];
  const { as, act } = await serving({ site: hall({ cartons, policy: NOBODY_AROUND }), bridge: { pace: 100 } });
  const beliefs = async (query) => groundingSchema.parse(await as.viewer('grounding', { query })).cartons;
  const [before] = await beliefs({ carton: 'C-1' });
  const { seq } = await act(before.probes[0].action);
  expect((await beliefs())[0].movable).toBeLessThan(before.movable);
  expect(await beliefs({ carton: 'C-2', most: 1 })).toMatchObject([{ id: 'C-2', evidence: [] }]);
  const { records } = await as.viewer('receipt', { params: { seq } });
  expect(records.map(({ type }) => type).join()).toMatch(/choice,proposal,.*readback,belief,outcome$/);
});

test('readings and promises are recorded once for their key, each under its own seq, while the robot works', async () => {
  const { as, ofType, creeping, isMoving } = await serving();
  await creeping();
  const reading = (value) => as.operator('reportTelemetry', { body: { metric: 'cpu', value }, key: `cpu-${value}` });
  const answers = await Promise.all([reading(94), reading(95), reading(95)]);
  const seqOf = (value) => ofType('telemetry').find((record) => record.value === value).seq;
  expect(answers.map(({ seq }) => seq)).toEqual([94, 95, 95].map(seqOf));
  expect(ofType('telemetry')).toHaveLength(2);
  const { seq } = await as.planner('promise', { body: { area: box(7, 4, 8, 5) } });
  const { telemetry, probes, promises } = (await as.viewer('grounding')).experience;
  expect([telemetry.anomalies[0].metric, probes[0].action.type, promises[0].record]).toEqual(['cpu', 'selfCheck', seq]);
  await expect(as.planner('promise', { body: { zone: 'nowhere' } })).rejects.toMatchObject({ status: 400 });
  expect(isMoving()).toBe(true);
});
