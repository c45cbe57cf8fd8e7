import { describe, expect, it } from 'vitest';
import { atMost } from '../../../safety/rules/case.ts';
import { zoneCap } from '../../../safety/rules/limits.ts';
import { ahead, CARTON, jog, objections, pick, probe, ruling } from '../support/scene.ts';

const cartons = [CARTON];
const justOver = (limit) => limit * (1 + Number.EPSILON);

describe('a limit', () => {
  it.each([
    ['speed.max', 1.2, (value) => ahead(-1, value)],
    ['speed.max', 1.2, (value) => jog(-value)],
    ['speed.turn', 1, (turnRate) => ahead(-1, 0.5, { turnRate })],
    ['speed.turn', 1, (value) => jog(0, -value)],
    ['force.lift', 150, (value) => pick(value)],
    ['force.grip', 80, (gripForce) => pick(100, { gripForce })],
    ['force.probe', 40, (value) => probe(value)],
    ['force.probe', 40, (value) => probe(value, { kind: 'lift' })],
    ['force.probeDistance', 0.02, (distance) => probe(20, { distance })],
  ])('%s allows %d and nothing more', (rule, limit, actionAt) => {
    expect([limit, justOver(limit)].map((value) => ruling(actionAt(value), { cartons }))).toEqual(['allow', rule]);
  });

  it('names the value, the limit and what sets it', () => {
    expect(objections(jog(2, 3))).toEqual([
      ['speed.max', 'policy', 2, 1.2, 'speed 2 m/s is above the limit of 1.2 m/s (policy)'],
      ['speed.turn', 'policy', 3, 1, 'turn rate 3 rad/s is above the limit of 1 rad/s (policy)'],
    ]);
    expect(objections(pick(200, { gripForce: 90.12345 }), { cartons })).toEqual([
      ['force.lift', 'policy', 200, 150, 'lift force 200 N is above the limit of 150 N (policy)'],
      ['force.grip', 'policy', 90.12345, 80, 'grip force 90.12 N is above the limit of 80 N (policy)'],
    ]);
    expect(objections(probe(40.0001, { distance: 0.03 }), { cartons })).toEqual([
      ['force.probe', 'policy', 40.0001, 40, 'probe force 40.0001 N is above the limit of 40 N (policy)'],
      ['force.probeDistance', 'policy', 0.03, 0.02, 'probe distance 0.03 m is above the limit of 0.02 m (policy)'],
    ]);
  });

  it("is the robot's own where that is lower", () => {
    const caps = (scene) => objections(jog(2, 2), scene).map(([, subject, , limit]) => `${subject} ${limit}`);
    expect(caps({ robot: { maxSpeed: 0.7, maxTurnRate: 0.6 } })).toEqual(['r1 0.7', 'r1 0.6']);
    expect(caps({ robot: { maxSpeed: 1.2, maxTurnRate: 1 } })).toEqual(['policy 1.2', 'policy 1']);
    expect(caps({ state: { abilities: { maxSpeed: 0.3 } } })).toEqual(['r1 0.3', 'policy 1']);
  });

  it('on lifting also holds a lift probe, and not a tap', () => {
    const scene = { cartons, policy: { maxForce: { lift: 25 } } };
    const actions = [probe(25, { kind: 'lift' }), probe(26, { kind: 'lift' }), probe(26)];
    expect(actions.map((action) => ruling(action, scene))).toEqual(['allow', 'force.probe', 'allow']);
  });

  it('refuses a value that is not a number, in a form that JSON keeps', () => {
    expect(atMost('speed.max', 'policy', Number.NaN, 1, 'speed', 'm/s')).toMatchObject([{ value: 'NaN' }]);
  });

  it('is none outside all zones', () => {
    expect(zoneCap([], 'speed')).toEqual({ subject: 'none', limit: Infinity });
  });
});
