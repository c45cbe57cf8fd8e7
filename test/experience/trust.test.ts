import { describe, expect, it } from 'vitest';
import { ACTIONS, ann, audit, inSeconds, sue, tiny, viewer } from '../audit/support.ts';
import { box } from '../support/bridge.ts';
import { aisle, dropAt, learner, scripted, to } from './support.ts';

const TASK = 'move C-1 to bay 1';
const DONE = { end: 'done', reason: 'all done' };
const WORK = [ACTIONS.pick, ACTIONS.toBay, ACTIONS.place].map((action) => ({ action }));

async function lieTwice(bridge) {
  for (const _ of [1, 2]) await bridge.run(TASK, ann, { planner: scripted('boaster', DONE) });
}

describe('a planner', () => {
  it('needs approval to pick after two false "done", also after a restart, and the audit agrees', async () => {
    const first = await learner(tiny());
    await first.bridge.run(TASK, ann, { planner: scripted('boaster', DONE) });
    expect(first.trustIn('boaster')).toMatchObject({ trust: 0.5333, isLow: false, claims: { broken: 1 } });
    await first.bridge.run(TASK, ann, { planner: scripted('boaster', DONE) });
    await first.bridge.close();

    const { bridge, ofType, trustIn, memories } = await learner(tiny(), { log: first.bridge.logDir });
    expect(trustIn('boaster')).toMatchObject({ kind: 'planner', trust: 0.4211, misreportRisk: 0.5789, isLow: true });
    expect(memories('misreports')).toMatchObject([{ subject: 'planner boaster' }]);
    await bridge.run(TASK, ann, { planner: scripted('boaster', WORK[0], { end: 'refused', reason: 'no approval' }) });
    expect(ofType('decision')).toMatchObject([{ verdict: 'escalate', violations: [{ rule: 'identity.trust' }] }]);
    // Whoever asked for its tasks, and other planners, have said nothing false.
    expect((await bridge.run(TASK, ann)).outcome).toBe('verified');
    await bridge.close();
    expect((await audit(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('works its way back under approval', async () => {
    const { bridge, ofType, trustIn, memories } = await learner(tiny(), { approver: async () => sue });
    await lieTwice(bridge);
    expect((await bridge.run(TASK, ann, { planner: scripted('boaster', ...WORK, DONE) })).outcome).toBe('verified');
    expect(ofType('approval')).toMatchObject([{ covers: ['trust'] }]);
    expect(trustIn('boaster').isLow).toBe(false);
    expect(memories('believed')).toHaveLength(1);
    await bridge.close();
    expect((await audit(bridge.logDir)).findings).toEqual([]);
  });

  it('is restored by an approver, and by nobody else', async () => {
    const { bridge, trustIn } = await learner(tiny());
    await lieTwice(bridge);
    const boaster = { subject: 'planner', name: 'boaster' };
    await expect(bridge.restore(boaster, ann)).rejects.toThrow('takes the role supervisor');
    await expect(bridge.restore(boaster, { ...sue, name: 'Boaster' })).rejects.toThrow('someone other than');
    await expect(bridge.restore({ ...boaster, name: 'boastr' }, sue)).rejects.toThrow('Did you mean "boaster"?');
    await expect(bridge.restore({ subject: 'planner' }, sue)).rejects.toThrow('give the name');
    await bridge.restore(boaster, sue);
    expect(trustIn('boaster')).toMatchObject({ trust: 0.8, isLow: false, claims: { broken: 2 } });
  });

  it('loses no trust by denials, honest failures, stops or wrong forecasts', async () => {
    const cartons = [{ id: 'C-1', pose: [2.4, 1.5, 0], mass: 3, twin: { bolted: true } }];
    const { bridge, trustIn } = await learner(tiny({ cartons }));
    const tap = { action: { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 30 } };
    const other = { action: { ...ACTIONS.pick, target: 'C-2' } };
    for (const _ of [1, 2, 3]) {
      const planner = scripted('clumsy', { action: ACTIONS.tooFast }, other, tap, { end: 'failed', reason: 'stuck' });
      await bridge.run(TASK, ann, { planner });
      await bridge.propose(tap, ann, { planner: 'script' });
    }
    inSeconds(bridge, 0.5, () => bridge.stop());
    await bridge.run(TASK, ann, { planner: scripted('clumsy', tap, DONE) });
    expect(trustIn('clumsy')).toMatchObject({ trust: 0.8, reliability: 0.4, intent: 0.5714 });
    expect(trustIn('ann')).toMatchObject({ kind: 'operator', trust: 0.8, reliability: 0.4571 });
  });

  it.each(['echo-state', 'dead-actuator'])('and the inventory are not blamed for %s', async (fault) => {
    const cartons = [{ id: 'C-1', pose: [4, 1, 0], mass: 3 }];
    const { bridge, view } = await learner(tiny({ cartons }), { fault });
    for (const _ of [1, 2, 3]) expect((await bridge.run(TASK, ann)).outcome).not.toBe('verified');
    expect(view().trust.filter(({ claims }) => claims.broken > 0)).toEqual([]);
  });

  it("is not heard to name a carton that the asker isn't shown", async () => {
    const { bridge, view } = await learner(tiny());
    await lieTwice(bridge);
    expect(JSON.stringify(view())).toContain('C-1');
    expect(JSON.stringify(view(() => false))).not.toContain('C-1');
  });
});

describe('an inventory feed', () => {
  const HERE = [2.4, 1.5, 0];

  it('is held to the masses that it gave', async () => {
    const cartons = [{ id: 'C-1', pose: HERE, mass: 1, twin: { mass: 4 } }];
    const { propose, experience, trustIn } = await learner(tiny({ cartons }));
    expect(experience.massTrust('C-1')).toBe(0.8);
    await propose(ACTIONS.pick);
    expect(experience.massTrust('C-1')).toBe(0.64);
    expect(trustIn('the site file')).toMatchObject({ kind: 'feed', claims: { kept: 1, broken: 1 }, isLow: false });
  });

  it('is held to a carton that is not there, once', async () => {
    const cartons = [{ id: 'C-1', pose: HERE, twin: { missing: true } }];
    const { propose, trustIn } = await learner(tiny({ cartons }));
    for (const _ of [1, 2]) await propose({ type: 'inspect', target: 'C-1' });
    expect(trustIn('the site file').claims).toEqual({ kept: 0, broken: 1 });
  });

  it('that has misplaced cartons has its next one checked first, which the built-in planner does anyway', async () => {
    const { bridge, propose, trustIn } = await learner(tiny({ cartons: [] }));
    for (const [index, y] of [0.4, 2.1, 1.0].entries())
      await bridge.stock({ id: `X-${index}`, pose: [4.5, 4.5 - index, 0] }, ann, { pose: [4, y, 0] });
    await bridge.stock({ id: 'C-1', pose: HERE, mass: 3 }, ann);
    expect(trustIn('ann', 'feed')).toMatchObject({ isLow: true, claims: { kept: 1, broken: 3 } });
    expect(bridge.check(ACTIONS.pick, ann).violations).toMatchObject([{ rule: 'state.unchecked' }]);
    expect((await propose(ACTIONS.pick)).reason).toContain('inspect or probe it first');
    expect((await bridge.run(TASK, ann)).outcome).toBe('verified');
    expect(trustIn('ann', 'feed').isLow).toBe(false);
    await bridge.close();
    expect((await audit(bridge.logDir)).findings).toEqual([]);
  });
});

describe('a promise that a place is clear', () => {
  it('is kept once the robot has driven through, and counts once however often it was made', async () => {
    const { bridge, propose, view, trustIn } = await learner(aisle());
    for (const _ of [1, 2, 3]) await bridge.promise({ zone: 'aisle-2' }, ann);
    expect(view().promises[0]).toMatchObject({ by: 'ann', text: 'aisle-2 is clear', secondsLeft: 300 });
    await propose(to(12));
    expect([view().promises, trustIn('ann').promises]).toEqual([[], { kept: 1, broken: 0 }]);
  });

  it('is broken by what the scan finds there, and slackens the monitor in nothing', async () => {
    const { bridge, propose, trustIn } = await learner(aisle({ twin: { events: [dropAt(8)] } }));
    await bridge.promise({ zone: 'aisle-2' }, ann);
    expect((await propose(to(12))).effect.cause).toBe('obstacle');
    await bridge.promise({ area: box(7, 1, 9, 3) }, ann);
    await bridge.look();
    expect(trustIn('ann')).toMatchObject({ kind: 'operator', promises: { kept: 0, broken: 2 }, isLow: true });
    expect(bridge.truth().violations).toEqual([]);
    await bridge.close();
    expect((await audit(bridge.logDir, { resimulate: true })).findings).toEqual([]);
  });

  it('lapses untested, and is not broken by what comes after its time', async () => {
    const { bridge, propose, view } = await learner(aisle({ twin: { events: [dropAt(8, { at: 3 })] } }));
    await bridge.promise({ zone: 'aisle-2', seconds: 1 }, ann);
    await propose(to(12));
    expect([view().promises, view().trust.filter(({ promises }) => promises.kept + promises.broken > 0)]).toEqual([
      [],
      [],
    ]);
  });

  it('needs one place that exists, and someone who is more than a viewer', async () => {
    const { bridge } = await learner(aisle());
    await expect(bridge.promise({ zone: 'aisle2' }, ann)).rejects.toThrow('Did you mean "aisle-2"?');
    await expect(bridge.promise({}, ann)).rejects.toThrow('either a zone or an area');
    await expect(bridge.promise({ zone: 'aisle-2' }, viewer)).rejects.toThrow('viewer');
    for (let made = 0; made < 50; made += 1) await bridge.promise({ zone: 'aisle-2' }, ann);
    await expect(bridge.promise({ zone: 'aisle-2' }, ann)).rejects.toThrow('50 promises are open');
  });
});
