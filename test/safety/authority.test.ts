import { describe, expect, it } from 'vitest';
import { Authority, PermitError } from '../../safety/authority.ts';
import { ahead, CARTON, jog, LOAD, pick, sceneOf } from './support/scene.ts';

const HERE = { robot: 'r1', stateVersion: 0, pose: [0, 0, 0], now: 0 };

function issue(action = ahead(-1), scene = {}) {
  const { site, request } = sceneOf(action, scene);
  const authority = new Authority(site);
  return { authority, site, request, ...authority.authorize(request) };
}

/** 'granted', or the flaw and its message. */
function outcome({ authority, permit }, change) {
  try {
    authority.redeem(permit, { ...HERE, ...change });
    return 'granted';
  } catch (error) {
    expect([error instanceof PermitError, error.name]).toEqual([true, 'PermitError']);
    return `${error.flaw}: ${error.message}`;
  }
}

describe('a permit', () => {
  it('is made for an allowed action alone', () => {
    const { authority, permit, decision, request } = issue();
    expect(permit.terms).toEqual(decision.terms);
    expect(authority.redeem(permit, HERE)).toEqual({ terms: decision.terms, state: request.state });
    expect(issue(ahead(-1, 9))).not.toHaveProperty('permit');
    expect(issue(jog(0.1), { policy: { approval: { actions: ['jog'] } } })).not.toHaveProperty('permit');
  });

  it('cannot be forged, copied or taken to another authority', () => {
    const real = issue();
    const { permit, site } = real;
    const forged = 'forged: this authority did not issue the permit';
    for (const fake of [{ ...permit }, structuredClone(permit), Object.create(permit), new Proxy(permit, {}), null]) {
      expect(outcome({ ...real, permit: fake })).toBe(forged);
    }
    expect(outcome({ permit, authority: new Authority(site) })).toBe(forged);
    expect(outcome(real)).toBe('granted');
  });

  it('cannot be altered, nor alter the state', () => {
    const { authority, permit, decision, request } = issue();
    const [terms, state] = structuredClone([permit.terms, request.state]);
    permit.terms.legs[0].motion.from[0] = 5;
    permit.terms.legs[1].speed = 9;
    decision.terms.action.speed = 9;
    expect(authority.redeem(permit, HERE)).toEqual({ terms, state });
  });

  it('is spent by its first use, good or bad', () => {
    for (const first of [{}, { robot: 'r2' }]) {
      const issued = issue();
      outcome(issued, first);
      expect(outcome(issued)).toBe('spent: the permit has been used');
    }
  });

  it.each([
    ['granted', { now: 2 }],
    ['late: the time in which the permit had to be started is over', { now: 2.001 }],
    ['late', { now: -0.001 }],
    ['late', { now: Number.NaN }],
    ['robot: the permit is for r1', { robot: 'r2' }],
    ['state: the world has changed since the decision', { stateVersion: 1 }],
    ['granted', { pose: [0, 0.05, 0] }],
    ['pose: the robot is not where it was at the decision', { pose: [0, 0.051, 0] }],
    ['granted', { pose: [0, 0, 0.108] }],
    ['pose', { pose: [0, 0, 0.109] }],
    ['pose', { pose: [Number.NaN, 0, 0] }],
    ['pose', { pose: undefined }],
  ])('gives "%s" for %o', (expected, change) => {
    expect(outcome(issue(), change).slice(0, expected.length)).toBe(expected);
  });

  it('leaves less room to the arm, and less yaw to a larger outline', () => {
    const picking = (y) => outcome(issue(pick(), { cartons: [CARTON] }), { pose: [0, y, 0] });
    expect([picking(0.02), picking(0.021).slice(0, 4)]).toEqual(['granted', 'pose']);
    const turned = { pose: [0, 0, 0.03] };
    expect(outcome(issue({ type: 'retract' }), turned)).toBe('granted');
    expect(outcome(issue({ type: 'retract' }, { state: { readings: { arm: { extension: 0.6 } } } }), turned)).toMatch(
      /^pose/,
    );
    expect(outcome(issue(ahead(-1), { state: { load: { ...LOAD, size: [0.4, 4] } } }), turned)).toMatch(/^pose/);
  });

  it('measures the robot that it is for, also one without an arm', () => {
    const others = [
      {
        id: 'r2',
        pose: [9, 9, 0],
        footprint: [
          [2, 0],
          [-1, 1],
          [-1, -1],
        ],
      },
    ];
    const state = { robot: 'r2', from: [9, 9, 0], abilities: { arm: false }, readings: { arm: undefined } };
    const turning = (yaw) => outcome(issue(jog(0.1), { others, state }), { robot: 'r2', pose: [9, 9, yaw] });
    expect([turning(0.024), turning(0.026).slice(0, 4)]).toEqual(['granted', 'pose']);
  });

  it('for an action that moves nothing needs no pose', () => {
    expect(outcome(issue({ type: 'stop' }), { pose: undefined })).toBe('granted');
  });
});

describe('an approval', () => {
  const by = { name: 'chief', role: 'supervisor', authenticated: true };
  const approval = { by, proposer: 'olga', robot: 'r1', action: jog(0.1), covers: ['jog'], at: 0 };
  const policy = { approval: { actions: ['jog'] } };

  it('buys one permit, however it is copied', () => {
    const { authority, request, decision } = issue(jog(0.1), { policy, approval });
    const again = (given) => authority.authorize({ ...request, approval: given }).decision.verdict;
    const copies = [approval, structuredClone(approval), { ...approval, covers: ['jog', 'more'] }];
    expect([decision.verdict, ...copies.map(again)]).toEqual(['allow', 'escalate', 'escalate', 'escalate']);
    expect(again({ ...approval, at: -1 })).toBe('allow');
  });

  it('is not used up by a denial', () => {
    const { authority, request, decision } = issue(jog(0.1), { policy, approval, now: 1 });
    expect([decision.verdict, authority.authorize({ ...request, now: 0 }).decision.verdict]).toEqual(['deny', 'allow']);
  });
});
