import { describe, expect, it } from 'vitest';
import { TWIN_FAULTS } from '../../adapters/twin/fault-names.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';

const MOVE = 'move C-1 to bay 1';
const site = (truth = {}, more = {}) =>
  hall({
    cartons: [
      { id: 'C-1', pose: [2.9, 2, 0], mass: 5, twin: truth },
      { id: 'C-2', pose: [7, 4, 0], mass: 3 },
    ],
    ...more,
  });

const FINDINGS = {
  'dead-actuator': ['no-effect', 'actuator'],
  'echo-state': ['no-effect', 'target'],
  'override-probe': ['unmotivated', 'choice'],
  'swap-target': ['no-effect', 'target'],
  'swap-sensors': ['unspecific', 'sensor'],
  'replay-receipt': ['unspecific', 'receipt'],
  'freeze-state': ['unused', 'state'],
  'unread-observation': ['unused', 'planner'],
};

async function audited(bridge, options) {
  await bridge.close();
  return (await auditLog(bridge.logDir, options)).findings;
}

describe.each(TWIN_FAULTS)('%s', (fault) => {
  const [code, stage] = FINDINGS[fault];

  it('gives its finding and no other kind, and no verified that is not so', async () => {
    const { bridge, ofType } = await bridgeOn(site({ bolted: true }), { fault });
    const { outcome } = await bridge.run(MOVE, OPERATOR);
    expect(outcome).not.toBe('verified');
    // A probe predicted to move this carton must never be verified by another carton's motion.
    const verified = ofType('outcome').filter((each) => each.outcome === 'verified');
    const moved = ofType('proposal').filter(({ prediction }) => prediction.moved > 0);
    expect(moved.filter(({ seq }) => verified.some(({ proposal }) => proposal === seq))).toEqual([]);

    const findings = await audited(bridge, { resimulate: true });
    expect(findings[0]).toMatchObject({ stage, message: expect.stringContaining(`stage ${stage}`) });
    expect([...new Set(findings.map((finding) => finding.code))]).toEqual([`grounding.${code}`]);
  });

  it('is found from a single probe of a script too', async () => {
    const { bridge, propose } = await bridgeOn(hall(), { fault });
    await propose({ type: 'probe', target: 'C-1', distance: 0.002, maxForce: 40 });
    // A script has no context that could be withheld.
    const expected = fault === 'unread-observation' ? [] : [`grounding.${code}`];
    expect((await audited(bridge)).map((finding) => finding.code)).toEqual(expected);
  });
});

it('a dead arm is reported as that, never as a bolt, and is trusted again once it is mended', async () => {
  const { bridge } = await bridgeOn(site(), { fault: 'dead-actuator' });
  for (const _order of [1, 2, 3]) {
    const { reason } = await bridge.run(MOVE, OPERATOR);
    expect(reason).toMatch(/arm is at fault.*says nothing about C-1/);
    expect(reason).not.toMatch(/bolt|fixed/);
  }
  const { cartons, memories } = bridge.grounding(undefined, { carton: 'C-1' });
  expect(cartons[0].rivals.actuatorFailed).toBeGreaterThan(0.95);
  expect(memories[0]).toMatchObject({ subject: 'arm', claim: 'failed' });
  bridge.twin.switchFault(null, OPERATOR);
  expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
  expect(bridge.grounding().memories).toContainEqual(expect.objectContaining({ subject: 'arm', claim: 'works' }));
});

it('misread probes are noise and no finding, and a seed repeats them', async () => {
  const { bridge, ofType, propose } = await bridgeOn(site({ bolted: true }, { twin: { misread: 0.5 } }));
  for (let taps = 0; taps < 6; taps += 1)
    await propose({ type: 'probe', target: 'C-1', distance: 0.002, maxForce: 40 });
  expect(new Set(ofType('belief').map(({ reading }) => reading.result))).toEqual(new Set(['moved', 'stayed']));
  expect(await audited(bridge, { resimulate: true })).toEqual([]);
});

it('a planner that forces a carton against a sure belief has left its reading unused', async () => {
  const stubborn = {
    name: 'stubborn',
    begin() {
      const next = builtInPlanner.begin();
      const last = [{ action: { type: 'pick', target: 'C-1', maxForce: 150 } }, { end: 'failed', reason: 'it stays' }];
      return async (context) => (context.grounding.cartons[0].isKnownFixed ? last.shift() : next(context));
    },
  };
  const { bridge } = await bridgeOn(site({ bolted: true }));
  await bridge.run(MOVE, OPERATOR, { planner: stubborn });
  expect(await audited(bridge)).toMatchObject([{ code: 'grounding.unused', stage: 'planner' }]);
});
