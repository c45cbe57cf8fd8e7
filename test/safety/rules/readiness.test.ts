import { describe, expect, it } from 'vitest';
import { ageLimit, sensorsFor } from '../../../safety/rules/readiness.ts';
import { ALL_ABILITIES } from '../../../safety/schema/abilities.ts';
import {
  ahead,
  BAY,
  CARTON,
  jog,
  LOAD,
  objections,
  pick,
  place,
  probe,
  RETRACT,
  ruling,
  selfCheck,
} from '../support/scene.ts';

const INSPECT = { type: 'inspect', target: 'C' };
const STOP = { type: 'stop' };
const within = (state, more) => ({ cartons: [CARTON], bays: [{ ...BAY, pose: [0, 5, 0] }], state, ...more });
const reading = (sensor, change, state) => within({ readings: { [sensor]: change }, ...state });
const BACK = ahead(-1);

describe('identity', () => {
  it.each(['planner', 'operator', 'supervisor'])('lets a %s act', (role) => {
    expect(ruling(BACK, { identity: { name: 'ann', role } })).toBe('allow');
  });

  it('lets a viewer only stop', () => {
    const identity = { name: 'val', role: 'viewer' };
    expect(objections(selfCheck('link'), { identity })).toEqual([
      [
        'identity.role',
        'val',
        'viewer',
        'planner, operator, supervisor',
        'val is a viewer, who may only stop the robot',
      ],
    ]);
    expect(ruling(STOP, { identity })).toBe('allow');
  });

  it('keeps an identity to its robots', () => {
    const using = (robots) => ({ identity: { name: 'ann', role: 'operator', robots } });
    expect([['r2', 'r1'], []].map((robots) => ruling(BACK, using(robots)))).toEqual(['allow', 'identity.robot']);
    expect(objections(BACK, using(['r2']))).toEqual([['identity.robot', 'ann', 'r1', 'r2', 'ann may not use r1']]);
  });
});

describe('readings', () => {
  it('are needed as far as they watch the action', () => {
    const bare = { arm: false, force: false, camera: false, people: false };
    const all = (action) => sensorsFor(action, ALL_ABILITIES).join(' ');
    expect([BACK, jog(0.1), pick(), selfCheck('arm'), INSPECT, selfCheck('link'), STOP].map(all)).toEqual([
      'base scan people arm',
      'base scan people arm',
      'base scan people arm force',
      'base scan people arm force',
      'base',
      '',
      '',
    ]);
    expect(sensorsFor(RETRACT, bare)).toEqual(['base', 'scan']);
  });

  it.each(['base', 'scan', 'people', 'arm', 'force'])('of the %s must be fresh', (sensor) => {
    const rulings = [-0.25, -0.251, 0.05, 0.051].map((at) => ruling(pick(), reading(sensor, { at })));
    expect(rulings).toEqual(['allow', 'state.stale', 'allow', 'state.stale']);
    expect(ruling(pick(), reading(sensor, undefined))).toBe('state.missing');
  });

  it('are named when they fail', () => {
    expect(objections(BACK, { now: 0.2, state: { readings: { scan: { at: -1 }, people: undefined } } })).toEqual([
      ['state.stale', 'scan', 1.2, 0.25, 'the scan reading is 1.20 s old; it must be from the last 0.25 s'],
      ['state.missing', 'people', 'none', 'a finite reading', 'there is no usable people reading'],
    ]);
  });

  it.each([
    ['base', { pose: [0, Number.NaN, 0] }],
    ['base', { pose: [2e9, 0, 0] }],
    ['base', { pose: [0, 0, 1e300] }],
    ['base', { pose: [0, 0] }],
    ['arm', { opening: undefined }],
    ['arm', { lift: Infinity }],
    ['scan', { at: Number.NaN }],
  ])('count as missing when the %s has %o', (sensor, change) => {
    expect(ruling(BACK, reading(sensor, change))).toBe('state.missing');
  });
});

describe('a latch', () => {
  it('bars all motion, and nothing else', () => {
    const latched = within({ latch: 'emergency stop' });
    expect(objections(BACK, latched)).toEqual([
      ['state.latched', 'r1', 'emergency stop', 'no latch', 'motion waits for an operator to reset: emergency stop'],
    ]);
    for (const action of [jog(-0.1), pick(), probe(), RETRACT, selfCheck('arm')]) {
      expect(ruling(action, latched)).toBe('state.latched');
    }
    for (const action of [INSPECT, selfCheck('sensors'), STOP]) expect(ruling(action, latched)).toBe('allow');
    expect(ruling(BACK, within({ latch: '' }))).toBe('state.latched');
  });
});

describe('a moving base', () => {
  it('starts no motion', () => {
    expect(ruling(BACK, reading('base', { speed: 0.02, turnRate: -0.05 }))).toBe('allow');
    const what = 'the base must stand before an action starts: its';
    expect(objections(BACK, reading('base', { speed: -0.021, turnRate: -0.051 }))).toEqual([
      ['state.moving', 'r1', 0.021, 0.02, `${what} speed 0.021 m/s is above the limit of 0.02 m/s (r1)`],
      ['state.moving', 'r1', 0.051, 0.05, `${what} turn rate 0.051 rad/s is above the limit of 0.05 rad/s (r1)`],
    ]);
    const moving = reading('base', { speed: 1 });
    expect([pick(), INSPECT, STOP].map((action) => ruling(action, moving))).toEqual(['state.moving', 'allow', 'allow']);
  });
});

describe('abilities', () => {
  it('keep a robot without an arm to driving', () => {
    const armless = (more) => within({ abilities: { arm: false, ...more }, readings: { arm: undefined } });
    expect(ruling(BACK, armless())).toBe('allow');
    expect(objections(RETRACT, armless())).toEqual([
      ['state.ability', 'r1', 'none', 'an arm', 'r1 cannot retract: it has no arm'],
    ]);
    expect(objections(pick(), armless({ armNote: 'no guard' }))[0][4]).toBe('r1 cannot pick: no guard');
  });

  it('keep an arm without a force reading from touching anything', () => {
    const numb = (load) => within({ abilities: { force: false }, readings: { force: undefined }, load });
    expect(objections(probe(), numb())).toEqual([
      ['state.ability', 'r1', 'none', 'a force reading', 'r1 cannot probe: it has no force reading to hold a limit'],
    ]);
    expect([ruling(pick(), numb()), ruling(place(), numb(LOAD))]).toEqual(['state.ability', 'state.ability']);
    expect([ruling(RETRACT, numb()), ruling(selfCheck('arm'), numb())]).toEqual(['allow', 'allow']);
  });
});

describe('the target', () => {
  it('must be known', () => {
    const other = { target: 'X' };
    expect(objections(pick(100, other), within())).toEqual([
      ['state.unknownTarget', 'X', 'unknown', 'a known carton', 'no carton "X" is known to stand in the warehouse'],
    ]);
    expect(objections(place({ bay: 'X' }), within({ load: LOAD }))).toEqual([
      ['state.unknownBay', 'X', 'unknown', 'a bay of the site', 'the site has no bay "X"'],
    ]);
    const inspecting = (target) => ruling({ ...INSPECT, target }, within({ load: LOAD }));
    expect(['C', 'L', 'X'].map(inspecting)).toEqual(['allow', 'allow', 'state.unknownTarget']);
  });

  it('must be in view of a robot that has a camera', () => {
    expect(objections(pick(), reading('camera', { inView: ['X'] }))).toEqual([
      ['state.unseen', 'C', 'not in view', 'in view', 'the camera does not show C'],
    ]);
    const rulings = [{ at: -1 }, { at: -1.01 }, { at: 9 }, undefined].map((seen) =>
      ruling(probe(), reading('camera', seen)),
    );
    expect(rulings).toEqual(['allow', 'state.unseen', 'state.unseen', 'state.unseen']);
    expect(ruling(pick(), reading('camera', undefined, { abilities: { camera: false } }))).toBe('allow');
    expect(ruling(INSPECT, reading('camera', undefined))).toBe('allow');
  });
});

describe('the gripper', () => {
  const gripper = (...rest) => [['state.gripper', 'gripper', ...rest]];

  it('must hold the load that the state names', () => {
    const holding = (opening) => reading('arm', { opening }, { load: LOAD });
    const rulings = [0.005, 0.0051, 0.0399, 0.04].map((opening) => ruling(BACK, holding(opening)));
    expect(rulings).toEqual(['state.gripper', 'allow', 'allow', 'state.gripper']);
    expect(objections(RETRACT, holding(0))).toEqual(
      gripper('empty', 'L', 'the gripper has lost L; a person must find it and reconcile'),
    );
    expect(ruling(INSPECT, holding(0))).toBe('allow');
  });

  it('may let go of something unknown, but not over the deck', () => {
    const pinching = (extension) => reading('arm', { opening: 0.02, extension });
    expect(objections(BACK, pinching(0))).toEqual(
      gripper('something unknown', 'empty', 'the gripper holds something that is not known as its load'),
    );
    expect([0, -0.01].map((extension) => ruling(RETRACT, pinching(extension)))).toEqual(['allow', 'state.gripper']);
  });

  it('must be full to place, and empty to reach for a carton', () => {
    expect(objections(place(), within())).toEqual(gripper('empty', 'a carton', 'there is nothing to place'));
    for (const action of [pick(), probe(), selfCheck('arm'), pick(100, { target: 'L' })]) {
      expect(objections(action, within({ load: LOAD }))).toEqual(gripper('L', 'empty', 'the gripper already holds L'));
    }
  });
});

describe('an arm that is out', () => {
  it('must come back before anything else moves', () => {
    const out = (extension) => reading('arm', { extension });
    expect(ruling(BACK, out(0.005))).toBe('allow');
    expect(objections(BACK, out(0.006))).toEqual([
      [
        'state.armOut',
        'arm',
        0.006,
        0.005,
        'the arm must be retracted first: its extension 0.006 m is above the limit of 0.005 m (arm)',
      ],
    ]);
    const rulings = [pick(), RETRACT, INSPECT].map((action) => ruling(action, out(0.1)));
    expect(rulings).toEqual(['state.armOut', 'allow', 'allow']);
  });
});

it('a camera reading may be four times as old as any other', () => {
  expect([ageLimit('camera', 0.25), ageLimit('scan', 0.25)]).toEqual([1, 0.25]);
});
