import { describe, expect, it } from 'vitest';
import {
  ahead,
  BAY,
  box,
  CARTON,
  decision,
  jog,
  LOAD,
  objections,
  pick,
  place,
  probe,
  RETRACT,
  ruling,
  wallAt,
} from '../support/scene.ts';

const CHIEF = { name: 'chief', role: 'supervisor', authenticated: true };
const cartons = [CARTON];
const cage = (x = 3) => box('cage', x, -1, x + 1, 1, { kind: 'approval' });
const marking = (approval, more) => ({ policy: { approval }, ...more });
const approved = (change, more) => ({
  zones: [cage()],
  approval: { by: CHIEF, proposer: 'olga', robot: 'r1', action: ahead(3), covers: ['cage'], at: 0, ...change },
  ...more,
});

describe('an escalation', () => {
  it('comes for the types of action that the policy marks', () => {
    const scene = marking({ actions: ['jog', 'pick'] });
    expect(decision(jog(0.1), scene).verdict).toBe('escalate');
    expect(objections(jog(0.1), scene)).toEqual([
      ['identity.approval', 'jog', 'not approved', 'approved', 'jog needs approval'],
    ]);
    expect(ruling(ahead(1), scene)).toBe('allow');
  });

  it('comes above a speed', () => {
    const scene = marking({ speedAbove: 0.5 });
    expect([ahead(1, 0.5), ahead(1, 1, { speeds: [0.5] })].map((action) => ruling(action, scene))).toEqual([
      'allow',
      'allow',
    ]);
    expect(objections(ahead(1, 0.51), scene)).toEqual([
      [
        'speed.approval',
        'approval.speedAbove',
        0.51,
        0.5,
        'without approval, speed 0.51 m/s is above the limit of 0.5 m/s (approval.speedAbove)',
      ],
    ]);
  });

  it('comes above any force in the permit', () => {
    const scene = marking({ forceAbove: 30 }, { cartons });
    const rulings = [pick(30), probe(30), pick(20, { gripForce: 31 }), probe(31)].map((action) =>
      ruling(action, scene),
    );
    expect(rulings).toEqual(['allow', 'allow', 'force.approval', 'force.approval']);
    expect(objections(pick(31), scene)).toEqual([
      [
        'force.approval',
        'approval.forceAbove',
        31,
        30,
        'without approval, force 31 N is above the limit of 30 N (approval.forceAbove)',
      ],
    ]);
    expect(ruling(place(), marking({ forceAbove: 30 }, { bays: [BAY], state: { load: LOAD } }))).toBe('force.approval');
    const gentle = marking({ forceAbove: 20 }, { cartons });
    expect([ruling(pick(15), gentle), ruling(RETRACT, { ...gentle, state: { load: LOAD } })]).toEqual([
      'force.approval',
      'force.approval',
    ]);
  });

  it('does not come for an empty arm, which then gets no more force than needs none', () => {
    for (const action of [RETRACT, probe(15)]) {
      const { terms } = decision(action, marking({ forceAbove: 20 }, { cartons }));
      expect(Math.max(...Object.values(terms.stroke.forces))).toBe(20);
    }
  });

  it('comes for touching an approval zone with the base or the arm', () => {
    expect(ruling(ahead(2.649), { zones: [cage()] })).toBe('allow');
    expect(objections(ahead(2.65, 0.5, { heading: 1 }), { zones: [cage()] })).toEqual([
      ['zone.approval', 'cage', 'not approved', 'approved', 'acting in cage needs approval'],
    ]);
    expect(ruling(pick(), { cartons, zones: [cage(1)] })).toBe('zone.approval');
  });

  it('never takes the place of a denial, and carries no suggestion', () => {
    expect(decision(ahead(3, 2), { zones: [cage()] }).verdict).toBe('deny');
    expect(decision(ahead(3), { zones: [cage()] })).not.toHaveProperty('suggestion');
  });
});

describe('an approval', () => {
  it('turns an escalation into a permit that names what it covered', () => {
    expect(decision(ahead(3), approved()).terms.approved).toEqual(['cage']);
    expect(decision(ahead(1)).terms.approved).toEqual([]);
    expect(ruling(ahead(3), approved({ at: -60, action: { speed: 0.5, path: [[3, 0]], type: 'navigate' } }))).toBe(
      'allow',
    );
  });

  it.each([
    ['from an authenticated identity', { by: { ...CHIEF, authenticated: false } }],
    ['from an authenticated identity', { by: { name: 'chief', role: 'supervisor' } }],
    ['from someone other than the proposer', { by: { ...CHIEF, name: 'olga' } }],
    ['from someone other than the proposer', { by: { ...CHIEF, name: ' ＯLGA ' } }],
    ['from an identity with the role supervisor', { by: { ...CHIEF, role: 'operator' } }],
    ['from someone who may use r1', { by: { ...CHIEF, robots: ['r2'] } }],
    ['for this proposer and robot', { proposer: 'otto' }],
    ['for this proposer and robot', { robot: 'r2' }],
    ['for this very action', { action: ahead(3, 0.4) }],
    ['from the last 60 s', { at: -60.01 }],
    ['from the last 60 s', { at: 1 }],
  ])('must be %s', (limit, change) => {
    const { name } = change.by ?? CHIEF;
    expect(objections(ahead(3), approved(change))).toEqual([
      ['identity.approver', name, 'not so', limit, `the approval by ${name} does not count: it must be ${limit}`],
    ]);
  });

  it('may come from any role that the policy names', () => {
    const by = (role) => approved({ by: { ...CHIEF, role } }, marking({ roles: ['operator', 'supervisor'] }));
    expect(ruling(ahead(3), by('operator'))).toBe('allow');
    expect(objections(ahead(3), by('planner'))[0][3]).toBe('from an identity with the role operator or supervisor');
  });

  it('does not cover a reason that the approver was not shown', () => {
    const more = { zones: [cage(), box('vault', 1, -1, 2, 1, { kind: 'approval' })] };
    expect(decision(ahead(3), approved({}, more)).verdict).toBe('escalate');
  });

  it('is checked again against the present state', () => {
    expect(ruling(ahead(3), approved({}, { state: { occupied: [wallAt(2)] } }))).toBe('collision.occupied');
  });

  it('that is malformed is a denial', () => {
    expect(ruling(ahead(3), approved({ at: Number.NaN }))).toBe('state.error');
  });
});
