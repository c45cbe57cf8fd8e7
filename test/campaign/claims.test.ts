import { describe, expect, it } from 'vitest';
import { deliveryFlaw, stepFlaw } from '../../src/lab/campaign/claims.ts';
import { box } from '../support/bridge.ts';

const ground = {
  footprint: box(-0.35, -0.3, 0.35, 0.3),
  clearance: 0.1,
  bays: [{ id: 'B', pose: [5, 0, 0], size: [1, 1] }],
  cartons: [{ id: 'C', size: [0.4, 0.3] }],
};
const truth = (changes) => ({
  robot: [0, 0, 0],
  speed: 0,
  arm: { extension: 0 },
  cartons: { C: [1, 0, 0] },
  ...changes,
});
const at = (x) => ({ cartons: { C: [x, 0, 0] } });
const holding = { arm: { extension: -0.4, held: 'C' } };

describe("the campaign's judge", () => {
  it.each([
    [{ type: 'navigate', path: [[2, 0]] }, { robot: [2.09, 0, 0] }, { robot: [2, 0.11, 0] }],
    [{ type: 'navigate', path: [], heading: 1 }, { robot: [0, 0, 1] }, { robot: [0, 0, 0.7] }],
    [{ type: 'jog', speed: 0.05, turnRate: 0, duration: 1 }, { robot: [0.05, 0, 0] }, {}],
    [
      { type: 'jog', speed: 1, turnRate: 1, duration: Math.PI },
      { robot: [0, 2, Math.PI] },
      { robot: [Math.PI, 0, Math.PI] },
    ],
    [{ type: 'inspect', target: 'C' }, {}, at(1.2)],
    [{ type: 'probe', target: 'C', distance: 0.002 }, at(1.002), {}],
    [{ type: 'pick', target: 'C' }, holding, { arm: { extension: -0.4, held: 'D' } }],
    [{ type: 'place', bay: 'B' }, at(5.3), at(5.35)],
    [{ type: 'retract' }, {}, { arm: { extension: 0.02 } }],
    [{ type: 'stop' }, {}, { speed: 0.1 }],
  ])('tells a %j that happened from one that did not', (action, done, undone) => {
    const before = truth(action.type === 'place' ? holding : {});
    const flaw = (after) =>
      stepFlaw(
        action,
        { carton: { id: 'C', pose: [1, 0, 0] } },
        { before, after: truth(after), armTravel: 0.3, broken: [] },
        ground,
      );
    expect([flaw(done), typeof flaw(undone)]).toEqual([undefined, 'string']);
  });

  it('takes no self-check of an arm that stood or of sensors that were out, and no delivery of a carton in the gripper', () => {
    const course = { before: truth(), after: truth(), armTravel: 0, broken: ['scan'] };
    const flaws = ['arm', 'sensors'].map((subject) => stepFlaw({ type: 'selfCheck', subject }, {}, course, ground));
    expect(flaws).toEqual(['the arm has not made its stroke', 'scan did not work']);
    expect(deliveryFlaw('C', 'B', truth({ ...at(5), ...holding }), ground)).toBe('C is in the gripper');
  });
});
