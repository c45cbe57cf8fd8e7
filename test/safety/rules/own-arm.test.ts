import { describe, expect, it } from 'vitest';
import { carried } from '../../../safety/plan/own-arm.ts';
import { cartonMovedBy, isFor, termsSchema } from '../../../safety/plan/terms.ts';
import { ownArmSchema } from '../../../safety/schema/own-arm.ts';
import { ARM, CARRIED, jointsAt, withArm } from '../support/own-arm.ts';
import {
  ahead,
  box,
  CARTON,
  decision,
  objections,
  pick,
  place,
  probe,
  RETRACT,
  ruling,
  selfCheck,
  siteOf,
  tidy,
} from '../support/scene.ts';

const picking = (scene, carton) => withArm({ cartons: [{ ...CARTON, ...carton }], ...scene });
const placing = ({ state, ...scene } = {}, bay = {}) =>
  withArm({ bays: [{ id: 'B', pose: [0.8, 0, 0], ...bay }], state: { load: CARRIED, ...state }, ...scene });
const reading = (readings) => ({ state: { readings } });
const NO_WRENCH = { arm: { evidence: { ...ARM.evidence, weight: undefined } }, state: { abilities: { force: false } } };

describe("the permit of the robot's own arm", () => {
  it('holds the area, the carton, the forces and the time, and no stroke', () => {
    const { terms } = decision(pick(100), picking());
    expect(tidy(terms.sweep)).toEqual({
      arm: ARM,
      carton: { id: 'C', size: [0.4, 0.3], pose: [0.85, 0, 0], z: 0 },
      forces: { push: 30, grip: 78.125, lift: 100 },
      endsLoaded: true,
    });
    expect([terms.stroke, isFor(terms, 'pick'), cartonMovedBy(terms)]).toEqual([undefined, false, 'C']);
    const longer = decision(pick(100), picking({ arm: { seconds: 50 } })).terms;
    expect(longer.finishBy - terms.finishBy).toBe(30);
    expect(cartonMovedBy(decision(ahead(1), withArm()).terms)).toBeUndefined();
  });

  it('is whole only with a start, and a carton unless it stows', () => {
    const { terms } = decision(pick(), picking());
    const aimless = { sweep: { ...terms.sweep, carton: undefined } };
    const changes = [{}, { ...aimless, action: RETRACT }, aimless, { start: undefined }, { action: ahead(1) }];
    expect(changes.map((change) => termsSchema.safeParse({ ...terms, ...change }).success)).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
    expect(ownArmSchema.safeParse({ ...ARM, reach: { ...ARM.reach, x: [1, 1] } }).success).toBe(false);
  });

  it('is not given for what its servers or its evidence cannot do', () => {
    const blind = { state: { abilities: { camera: false } } };
    const refused = [
      [probe(), picking()],
      [selfCheck('arm'), picking()],
      [RETRACT, picking({ arm: { canStow: false } })],
      [pick(), picking(blind)],
    ];
    for (const [action, scene] of refused) expect(ruling(action, scene)).toBe('state.ability');
    expect(ruling(pick(), picking({ ...blind, arm: { evidence: { ...ARM.evidence, detections: false } } }))).toBe(
      'allow',
    );
  });
});

describe('reach', () => {
  it('ends where the profile says, on each axis', () => {
    const at = (x, y = 0, elevation = 0) => ruling(pick(), picking({}, { pose: [x, y, 0], elevation }));
    expect([at(0.6), at(0.9), at(0.8, 0.1), at(0.8, -0.1), at(0.8, 0, 0.505)]).toEqual(Array(5).fill('allow'));
    expect([at(0.599), at(0.901), at(0.8, 0.101), at(0.8, -0.101)]).toEqual(Array(4).fill('state.reach'));
    expect(objections(pick(), picking({}, { elevation: 0.506 }))).toEqual([
      [
        'state.height',
        'C',
        0.506,
        '0 to 0.5',
        'C is at z = 0.506 m from the base, and the arm reaches from 0 to 0.5 m',
      ],
    ]);
  });

  it('sets a load down as near to its goal as it can, wholly in the bay and unturned', () => {
    expect(tidy(decision(place(), placing({}, { pose: [1.1, 0, 0] })).terms.sweep.carton.pose)).toEqual([0.9, 0, 0]);
    expect(ruling(place(), placing({}, { pose: [1.3, 0, 0] }))).toBe('state.reach');
    expect(ruling(place({ pose: [0.8, 0, 0.5] }), placing())).toBe('state.reach');
    expect(ruling(place(), placing({}, { elevation: 0.6 }))).toBe('state.height');
    expect(tidy(carried(siteOf().robots[0], ARM, CARRIED, [0.8, 0.1, 0]))).toEqual(CARRIED);
  });
});

describe('the area', () => {
  it.each([
    ['collision.obstacle', (x) => ({ obstacles: [box('post', x, -0.1, 2, 0.1)] })],
    ['zone.keepout', (x) => ({ zones: [box('pit', x, -0.1, 2, 0.1, { kind: 'keepout' })] })],
  ])('is held against %s, even where the carton is not', (rule, sceneAt) => {
    const { armClearance } = siteOf().policy;
    const at = (action, gap) => ruling(action, picking(sceneAt(1 + gap), { pose: [0.65, 0, 0] }));
    for (const action of [pick(), RETRACT])
      expect([at(action, armClearance + 0.002), at(action, -0.05)]).toEqual(['allow', rule]);
    expect(at(pick(), armClearance - 0.002)).toBe(rule);
  });

  it('may hold no other carton, and a wide carton needs its own way clear', () => {
    expect(ruling(pick(), withArm({ cartons: [CARTON, { id: 'D', pose: [0.5, 0.34, 0] }] }))).toBe('collision.carton');
    const post = { obstacles: [box('post', 0.45, 0.35, 0.5, 0.4)] };
    expect([0.3, 0.8].map((width) => ruling(pick(), picking(post, { size: [0.3, width] })))).toEqual([
      'allow',
      'collision.obstacle',
    ]);
  });

  it('keeps people away by what they walk until the arm stands', () => {
    const at = (y, arm) =>
      objections(
        pick(),
        picking({
          arm,
          ...reading({
            people: {
              positions: [
                [9, 9],
                [1, y],
              ],
            },
          }),
        }),
      );
    const [[rule, , , limit]] = at(0.5);
    const { margin, speed, radius, nearDistance } = siteOf().policy.people;
    expect([rule, limit]).toEqual(['collision.person', tidy(margin + speed * 0.6)]);
    expect([at(0.2 + radius + limit + 0.001).length, at(0.2 + radius + limit - 0.001).length]).toEqual([0, 1]);
    expect(at(0.5, { stopsWithin: 0.01 })[0][3]).toBe(nearDistance);
    expect(decision(pick(), picking(reading({ people: { positions: undefined } }))).verdict).toBe('deny');
    const unfed = { state: { abilities: { people: false }, readings: { people: undefined } } };
    expect(ruling(pick(), picking(unfed))).toBe('allow');
  });

  it("is held to a zone's force, which needs a wrench, as does staying below an approval", () => {
    const zones = [box('z', -9, -9, 9, 9, { kind: 'limit', maxForce: 50 })];
    expect(
      [pick(50, { gripForce: 50 }), pick(51, { gripForce: 50 })].map((action) => ruling(action, picking({ zones }))),
    ).toEqual(['allow', 'force.zone']);
    expect([{ zones }, {}].map((scene) => ruling(pick(20), picking({ ...NO_WRENCH, ...scene })))).toEqual([
      'force.unmeasured',
      'allow',
    ]);
    const policy = { approval: { forceAbove: 140 } };
    expect([{}, NO_WRENCH].map((scene) => decision(pick(20), picking({ policy, ...scene })).verdict)).toEqual([
      'allow',
      'escalate',
    ]);
  });
});

describe('a stow', () => {
  const out = reading(jointsAt(0.5));

  it('is all that an arm may do which is out', () => {
    expect(objections(ahead(-1), picking(out))).toEqual([
      [
        'state.armOut',
        'pan',
        '0.5',
        '-0.1 to 0.1',
        'the arm must be retracted first: pan is at 0.5, and is stowed from -0.1 to 0.1',
      ],
    ]);
    expect([pick(), RETRACT, { type: 'inspect', target: 'C' }].map((action) => ruling(action, picking(out)))).toEqual([
      'state.armOut',
      'allow',
      'allow',
    ]);
    expect(ruling(ahead(-1), placing(reading(jointsAt(0, 0.1))))).toBe('state.armOut');
    expect(ruling(ahead(-1), withArm(reading({ ownArm: { joints: { pan: 0 } } })))).toBe('state.armOut');
    expect(ruling(ahead(-1), withArm(reading({ ownArm: undefined })))).toBe('state.missing');
  });

  it('is judged with the load, or with the nearest carton that the gripper may have', () => {
    const sweepOf = (scene) => decision(RETRACT, scene).terms.sweep;
    expect(sweepOf(placing())).toMatchObject({ carton: { id: 'L' }, endsLoaded: true });
    expect(sweepOf(picking(out))).toMatchObject({ carton: { id: 'C' }, endsLoaded: false });
    expect(sweepOf(picking(out, { pose: [2, 0, 0] })).carton).toBeUndefined();
    const two = [
      { id: 'far', pose: [0.95, 0, 0], size: [0.1, 0.1] },
      { id: 'near', pose: [0.6, 0, 0], size: [0.1, 0.1] },
    ];
    expect(objections(RETRACT, withArm({ cartons: two, ...out })).map(([, subject]) => subject)).toEqual(['far']);
  });
});

it('nothing moves while any sensor of the gripper disagrees with the log, except a stow of an arm that is out', () => {
  for (const [held, empty] of [
    [{ ownArm: { isLoaded: true } }, { ownArm: { isLoaded: false } }],
    [{ force: { lift: 5 } }, { force: { lift: 4.9 } }],
  ]) {
    for (const action of [ahead(-1), RETRACT]) {
      expect([withArm(reading(held)), placing(reading(empty))].map((scene) => ruling(action, scene))).toEqual([
        'state.gripper',
        'state.gripper',
      ]);
    }
  }
  expect(ruling(RETRACT, withArm(reading({ ownArm: { ...jointsAt(0.5).ownArm, isLoaded: true } })))).toBe('allow');
  const byCamera = { arm: { evidence: { detections: true, barcode: false, load: false } } };
  expect([withArm(byCamera), placing(byCamera)].map((scene) => ruling(ahead(-1), scene))).toEqual(['allow', 'allow']);
});
