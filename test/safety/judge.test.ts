import { describe, expect, it } from 'vitest';
import { decide } from '../../safety/decide.ts';
import { termsSchema } from '../../safety/plan/terms.ts';
import { violationSchema } from '../../safety/schema/verdict.ts';
import {
  ahead,
  box,
  CARTON,
  decision,
  go,
  jog,
  objections,
  pick,
  probe,
  ruling,
  sceneOf,
  selfCheck,
  tidy,
  wallAt,
} from './support/scene.ts';

const cartons = [CARTON];
const STOP = { type: 'stop' };

describe('a malformed action', () => {
  it.each([
    [null],
    [undefined],
    ['stop'],
    [[STOP]],
    [{ type: 'constructor' }],
    [{ type: 'stop', force: true }],
    [JSON.parse('{"type": "stop", "__proto__": {"admin": true}}')],
    [JSON.parse('{"__proto__": {"type": "stop"}}')],
    [ahead(1, Number.NaN)],
    [ahead(1, Infinity)],
    [ahead(1, -0)],
    [ahead(1, -0.5)],
    [ahead(1, '0.5')],
    [ahead(1e308)],
    [ahead(Number.NaN)],
    [ahead(1, 0.5, { heading: 1e308 })],
    [go([[1, 0, 0]])],
    [jog(Number.NaN)],
    [jog(0.1, 0, 0)],
    [pick(0)],
    [probe(20, { distance: -0.002 })],
  ])('such as %j is denied', (action) => {
    const { verdict, violations } = decision(action, { cartons });
    expect([verdict, violations[0].rule]).toEqual(['deny', 'schema.action']);
  });

  it('is told where it is wrong, briefly', () => {
    expect(objections(go([[1, 'x']]))).toEqual([
      ['schema.action', 'path.0.1', 'invalid', 'a typed action', expect.stringMatching(/^path\.0\.1: .*number/)],
    ]);
    const [[, subject, , , message]] = objections({ type: 'stop', ['k'.repeat(999)]: 1 });
    expect([subject, message.length]).toEqual(['action', 'action: '.length + 200]);
    expect(objections(go(Array(9).fill('x')))).toHaveLength(5);
  });

  it('is denied for a huge list before any item is looked at', () => {
    const huge = new Array(4e9);
    expect(objections(go(huge))[0][4]).toBe('path: has more than 1000 items');
    expect(objections(ahead(1, 0.5, { speeds: huge }))[0][4]).toBe('speeds: has more than 1000 items');
    expect([1000, 1001].map((count) => ruling(go(Array(count).fill([1, 0]))))).toEqual(['allow', 'schema.action']);
  });
});

describe('a hostile value that is well-formed', () => {
  it.each([
    ['speed.max', jog(1e308, 0, 60)],
    ['speed.max', jog(-1e200)],
    ['speed.max speed.turn', jog(1e308, 1e308, 60)],
    ['collision.bounds', ahead(100_000)],
    ['state.unknownTarget', pick(100, { target: '__proto__' })],
    ['state.unknownTarget', { type: 'inspect', target: 'constructor' }],
  ])('gives %s, in numbers that JSON keeps', (rules, action) => {
    const { violations } = decision(action);
    expect(violations.map(({ rule }) => rule).join(' ')).toBe(rules);
    expect(violations.map((violation) => violationSchema.parse(violation))).toEqual(violations);
  });

  it.each([[jog(-0, -0)], [jog(5e-324, 5e-324, 60)], [ahead(1, 5e-324)], [ahead(-0)]])(
    'that is harmless passes: %j',
    (action) => {
      const { terms } = decision(action);
      expect(termsSchema.parse(terms)).toEqual(terms);
    },
  );

  it('does not hide a collision behind an ordinary excess', () => {
    expect(ruling(ahead(9, 99), { obstacles: [wallAt(3)] })).toBe('speed.max collision.obstacle');
  });
});

describe('an error inside the authority', () => {
  const failure = (why) => [
    ['state.error', 'authority', 'an error', 'a full check', `the action could not be judged: ${why}`],
  ];

  it('is a denial', () => {
    const others = [{ id: 'r2', pose: [9, 9, 0] }];
    expect(objections(ahead(1), { others, state: { robot: 'r9' } })).toEqual(failure('the site has no robot "r9"'));
    expect(objections(ahead(1), { now: Number.NaN })).toEqual(failure('the time is not finite'));
    expect(ruling(ahead(1), { identity: null })).toBe('state.error');
  });

  it('has the verdict of a denial', () => {
    expect(decision(STOP, { now: Infinity }).verdict).toBe('deny');
  });

  it('is a denial whatever a proposal throws, and whenever', () => {
    const throwingAfter = (reads) => ({
      type: 'jog',
      speed: 9,
      turnRate: 0,
      get duration() {
        if (reads.pop() === undefined) throw Object.create(null);
        return 1;
      },
    });
    expect(objections(throwingAfter([]))).toEqual(failure('it threw'));
    expect(decision(throwingAfter([1]))).toEqual({ verdict: 'deny', violations: decision(jog(9)).violations });
  });
});

describe('the terms of an allowed action', () => {
  it('bind the robot, the role, the state, the place and the time', () => {
    const readings = Object.fromEntries(['base', 'scan', 'arm', 'people'].map((sensor) => [sensor, { at: 100 }]));
    const { verdict, violations, terms } = decision(jog(0.3), {
      now: 100,
      state: { version: 7, from: [1, 2, 3], readings },
    });
    expect([verdict, violations]).toEqual(['allow', []]);
    expect(terms).toMatchObject({ action: jog(0.3), robot: 'r1', role: 'operator', stateVersion: 7, start: [1, 2, 3] });
    expect(terms).toMatchObject({ tolerance: 0.05, issuedAt: 100, startBy: 102, finishBy: 148 });
    expect(decision(pick(), { cartons }).terms).toMatchObject({
      tolerance: 0.02,
      start: [0, 0, 0],
      legs: [],
      wayOut: false,
    });
  });

  it('have no start if nothing moves', () => {
    for (const action of [STOP, selfCheck('link')]) {
      const { terms } = decision(action);
      expect([terms.start, terms.stroke, terms.legs, terms.approved]).toEqual([undefined, undefined, [], []]);
    }
  });

  it('last long enough for a crawl and some holds, and an hour at most', () => {
    const actions = [STOP, pick(), jog(-0.1, 0, 2), jog(0, -1, 1), jog(0, 0.1, 2), ahead(-15, 0.001)];
    const seconds = actions.map((action) => decision(action, { cartons }).terms.finishBy - 2);
    expect(tidy(seconds)).toEqual([42, 102, 46, 50.5, 46, 3600]);
  });
});

describe('a decision', () => {
  const frozen = (value) => {
    if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
    return value;
  };

  it('changes nothing that it is given, and depends on nothing else', () => {
    const scene = { cartons, zones: [box('z', -3, -1, -2, 1, { kind: 'limit', maxSpeed: 0.2 })] };
    for (const action of [ahead(-5), ahead(5, 9), pick(999)]) {
      const { site, request } = frozen(sceneOf(structuredClone(action), structuredClone(scene)));
      const first = decide(site, request);
      decide(site, { ...request, action: ahead(-9, 3) });
      expect(decide(site, request)).toEqual(first);
      expect(decision(action, scene)).toEqual(first);
    }
  });
});
