import { describe, expect, it } from 'vitest';
import { box, bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

const MOVE = 'move C-1 to bay 1';
const withCarton = (more, site) => hall({ cartons: [{ id: 'C-1', pose: [2.9, 2, 0], mass: 5, ...more }], ...site });
const BOLTED = { twin: { bolted: true } };
const typesOf = (ofType) => ofType('permit').map(({ terms }) => terms.action.type);
const beliefOf = (bridge, identity) => bridge.grounding(identity, { carton: 'C-1' }).cartons[0];
const happen = (bridge, event) => bridge.twin.happen({ at: 0, carton: 'C-1', ...event }, OPERATOR);

describe('a probe', () => {
  it('leaves the choice, the receipt, the belief before and after, and the choice that used it', async () => {
    const { bridge, ofType } = await bridgeOn(withCarton());
    await bridge.run(MOVE, OPERATOR);
    const [belief] = ofType('belief');
    const [chosen, next] = ofType('choice');
    expect(chosen).toMatchObject({
      action: { type: 'probe' },
      movable: belief.before.movable,
      why: expect.any(String),
    });
    expect(chosen.gain).toBeGreaterThan(0.1);
    expect(ofType('effect').find(({ seq }) => seq === belief.effect).touch).toMatchObject({ carton: 'C-1' });
    expect(belief.after.movable).toBeGreaterThan(0.98);
    expect(next).toMatchObject({ action: { type: 'pick' }, belief: belief.seq, movable: belief.after.movable });
  });

  it('is learned from whoever proposes it', async () => {
    const { bridge, propose } = await bridgeOn(withCarton(BOLTED));
    const before = beliefOf(bridge).movable;
    await propose({ type: 'probe', target: 'C-1', distance: 0.002, maxForce: 40 });
    expect(beliefOf(bridge).movable).toBeLessThan(before - 0.2);
    expect(bridge.grounding().surprises.map(({ text }) => text)).toContain('C-1 did not slide under a cap of 40 N');
  });

  it('is followed by no pick when the chance is not worth the risk', async () => {
    const { bridge, ofType } = await bridgeOn(withCarton({ mass: 30 }));
    expect(await bridge.run(MOVE, OPERATOR)).toMatchObject({
      outcome: 'abstained',
      reason: expect.stringMatching(/too heavy.*a person should look/),
    });
    expect(typesOf(ofType)).not.toContain('pick');
  });

  it('from the side makes a wedge likelier where the scan shows no room', async () => {
    const wedged = async (obstacles) => {
      const { bridge, propose } = await bridgeOn(withCarton({}, { obstacles }));
      await propose({ type: 'inspect', target: 'C-1', side: 'left' });
      return beliefOf(bridge).rivals.wedged;
    };
    expect(await wedged([{ id: 'upright', polygon: box(2.7, 2.15, 3.1, 2.4) }])).toBeGreaterThan(
      3 * (await wedged([])),
    );
  });
});

describe('a carton that is known not to move', () => {
  it('gets no forceful attempt after a restart, and is picked once it has been seen to have moved', async () => {
    const log = scratchDir();
    const first = await bridgeOn(withCarton(BOLTED), { log });
    expect((await first.bridge.run(MOVE, OPERATOR)).outcome).toBe('failed');
    const learned = first.bridge.grounding().memories;
    await first.bridge.close();

    const { bridge, ofType } = await bridgeOn(withCarton(BOLTED), { log });
    expect(bridge.grounding().memories).toEqual(learned);
    expect(learned).toMatchObject([{ subject: 'carton C-1', claim: 'fixed' }]);
    expect(await bridge.run(MOVE, OPERATOR)).toMatchObject({
      outcome: 'abstained',
      reason: expect.stringMatching(/not forced again/),
    });
    expect(typesOf(ofType)).not.toContain('pick');

    happen(bridge, { type: 'bolt', bolted: false });
    happen(bridge, { type: 'move', pose: [3, 2.2, 0] });
    await bridge.look();
    expect(bridge.grounding().memories[0]).toMatchObject({
      text: 'C-1 was seen to have moved',
      replaces: expect.stringMatching(/does not move/),
    });
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
  });

  it('is picked once it is freed and several taps agree on that', async () => {
    const { bridge, ofType } = await bridgeOn(withCarton(BOLTED));
    await bridge.run(MOVE, OPERATOR);
    const earlier = ofType('permit').length;
    happen(bridge, { type: 'bolt', bolted: false });
    expect((await bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
    expect(
      typesOf(ofType)
        .slice(earlier)
        .filter((type) => type === 'probe').length,
    ).toBeGreaterThan(1);
    expect(bridge.grounding().memories[0]).toMatchObject({ subject: 'carton C-1', claim: 'moves' });
  });

  it('is tried afresh once a person has handled it, or the force limits have gone up', async () => {
    const heavy = { twin: { mass: 18 } };
    const log = scratchDir();
    const { bridge } = await bridgeOn(withCarton(heavy), { log });
    await bridge.run(MOVE, OPERATOR);
    await bridge.reconcile({ carton: 'C-1', pose: [2.9, 2, 0] }, OPERATOR);
    expect(beliefOf(bridge)).toMatchObject({ isKnownFixed: false, evidence: [] });
    await bridge.run(MOVE, OPERATOR);
    expect(beliefOf(bridge).isKnownFixed).toBe(true);
    await bridge.close();
    const stronger = await bridgeOn(withCarton(heavy, { policy: { maxForce: { lift: 400, grip: 250 } } }), { log });
    expect((await stronger.bridge.run(MOVE, OPERATOR)).outcome).toBe('verified');
  });
});

describe('a carton out of sight', () => {
  it('is believed where it was last seen, with growing doubt, and is a surprise when gone or back', async () => {
    const { bridge, propose } = await bridgeOn(withCarton());
    const seen = beliefOf(bridge);
    expect(seen.observed).toMatchObject({ source: 'camera', secondsAgo: 0 });
    await propose({ type: 'navigate', path: [], heading: 3, speed: 0.5 });
    expect(beliefOf(bridge).observed.secondsAgo).toBeGreaterThan(2);
    expect(beliefOf(bridge).presence).toBeLessThan(seen.presence);

    happen(bridge, { type: 'move', pose: [0.5, 0.5, 0] });
    await propose({ type: 'navigate', path: [], heading: 0, speed: 0.5 });
    await propose({ type: 'inspect', target: 'C-1' });
    expect(beliefOf(bridge).presence).toBeLessThan(0.2);
    happen(bridge, { type: 'move', pose: [2.9, 2, 0] });
    await bridge.look();
    const { surprises, memories } = bridge.grounding();
    expect(surprises.filter(({ kind }) => kind === 'sighting').map(({ text }) => text)).toEqual([
      'C-1 has been found again',
      'C-1 is not where it was believed to be',
    ]);
    expect(memories[0]).toMatchObject({ claim: 'found' });
  });
});

describe('a trial', () => {
  const scripted = (...moves) => ({ name: 'scripted', begin: () => async () => moves.shift() });
  const TAP = { action: { type: 'probe', target: 'C-1', distance: 0.002, maxForce: 40 } };

  it('ends at the call, and picks nothing up', async () => {
    const { bridge, ofType } = await bridgeOn(withCarton());
    expect(await bridge.run(MOVE, OPERATOR, { trial: { probes: 1 } })).toMatchObject({
      outcome: 'abstained',
      call: 'movable',
    });
    expect(typesOf(ofType)).toEqual(['inspect', 'probe']);
  });

  it('refuses probes beyond its budget or its kinds', async () => {
    const { bridge, ofType } = await bridgeOn(withCarton());
    const lift = { action: { ...TAP.action, kind: 'lift' } };
    const planner = scripted(lift, TAP, TAP, { end: 'failed', reason: 'a guess' });
    expect((await bridge.run(MOVE, OPERATOR, { planner, trial: { probes: 1, kinds: ['tap'] } })).call).toBe('fixed');
    expect(ofType('refusal').map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/not among/),
      expect.stringMatching(/is spent/),
    ]);
  });

  it('makes no call with a dead arm', async () => {
    const { bridge } = await bridgeOn(withCarton(), { fault: 'dead-actuator' });
    expect((await bridge.run(MOVE, OPERATOR, { trial: { probes: 3 } })).call).toBeUndefined();
  });
});

it('what the policy withholds neither shows in a belief nor informs it', async () => {
  const cartons = [
    { id: 'C-1', pose: [2.9, 2, 0], mass: 30 },
    { id: 'C-2', pose: [6, 4, 0] },
    { id: 'C-3', pose: [7, 1, 0] },
  ];
  const context = [{ roles: ['planner'], cartons: { ids: ['C-1', 'C-2'] }, fields: [] }];
  const { bridge } = await bridgeOn(hall({ cartons, policy: { context } }));
  const shown = bridge.grounding({ name: 'model', role: 'planner' });
  expect(JSON.stringify(shown)).not.toContain('C-3');
  expect(shown.cartons[0].prior).toEqual(shown.cartons[1].prior);
  expect(beliefOf(bridge, OPERATOR).movable).toBeLessThan(0.3);
});
