import { expect, it } from 'vitest';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

const siteWith = (...events) => hall({ policy: { people: { presence: 'none' } }, twin: { events } });

it.for([
  [2, 'verified'],
  [20, 'refused'],
])('a task whose pose is missing for its first %i s is %s', async ([seconds, outcome]) => {
  const { bridge } = await bridgeOn(siteWith({ at: 0, type: 'glitch', sensor: 'base', kind: 'missing', seconds }));
  expect((await bridge.run('move C-1 to bay 1', OPERATOR)).outcome).toBe(outcome);
});

it('a curve at the limit on turning keeps that limit when the wheels begin to pull', async () => {
  const { bridge, propose } = await bridgeOn(siteWith({ at: 1.5, type: 'veer', turnRate: -0.1, seconds: 1 }));
  const { effect } = await propose({ type: 'jog', speed: -0.14, turnRate: -1, duration: 2.5 });
  expect(effect.peak.turnRate).toBeGreaterThan(0.95);
  expect(bridge.truth().violations).toEqual([]);
});
