import { describe, expect, it } from 'vitest';
import { bodyShape, carryExtension } from '../../../safety/plan/body.ts';
import { approachOf, bayOverhang } from '../../../safety/plan/stroke.ts';
import {
  BAY,
  box,
  CARTON,
  decision,
  LOAD,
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

const { PI } = Math;
const carton = (change, more) => ({ cartons: [{ ...CARTON, ...change }], ...more });
const beside = (more) => carton({}, more);
const carrying = (bay, more, state) => ({ bays: [{ ...BAY, ...bay }], state: { load: LOAD, ...state }, ...more });
const strokeOf = (action, scene) => tidy(decision(action, scene).terms.stroke);
const armAt = (extension, more) => ({ readings: { arm: { extension, ...more } } });
const everywhere = (kind, more) => [box('z', -9, -9, 9, 9, { kind, ...more })];

describe('the body', () => {
  it('includes an arm that is out', () => {
    const [robot] = siteOf().robots;
    expect(bodyShape(robot, undefined, 0.005).outline).toHaveLength(1);
    const arm = bodyShape(robot, undefined, 0.4).outline[1];
    expect(tidy(arm).flat()).toEqual([0.75, 0.04, 0.35, 0.04, 0.35, -0.04, 0.75, -0.04]);
  });

  it('draws a load as far onto the deck as it needs and can', () => {
    const [robot] = siteOf().robots;
    const loads = [LOAD, { ...LOAD, size: [1, 0.3], grasp: [0.5, 0, 0] }];
    expect(tidy(loads.map((load) => carryExtension(robot, load)))).toEqual([-0.41, -0.6]);
  });
});

describe('reaching for a carton', () => {
  it('meets it with the first part of the finger', () => {
    const [robot] = siteOf().robots;
    const contactAt = (y) => tidy(approachOf(robot, [0, 0, 0], { pose: [1, y, PI / 4], size: [0.2, 0.2] }).contact);
    const corner = 0.65 - 0.1 * Math.SQRT2;
    expect([0, 0.03, 0.1, -0.1].map(contactAt)).toEqual(tidy([corner, corner, corner + 0.06, corner + 0.06]));
  });

  it('goes from the front edge to the end of the reach', () => {
    const at = (x, y = 0) => carton({ pose: [x, y, 0] });
    expect([0.55, 1.15].map((x) => ruling(pick(), at(x)))).toEqual(['allow', 'allow']);
    expect([at(1.151), at(0.549)].flatMap((scene) => objections(pick(), scene))).toEqual([
      ['state.reach', 'C', 0.601, 0.6, 'C is 0.601 m ahead of the front edge, and the arm reaches 0.6 m'],
      ['state.reach', 'C', -0.001, 0, 'C is not ahead of the front edge'],
    ]);
    expect(objections(pick(), at(-1, 0.16))[0][4]).toBe('C is not ahead of the front edge');
    for (const side of [1, -1]) {
      expect(ruling(probe(), at(0.85, side * 0.15))).toBe('allow');
      expect(objections(probe(), at(0.85, side * 0.151))).toEqual([
        ['state.reach', 'C', 0.001, 0, 'the arm goes straight ahead, and would pass 0.001 m beside C'],
      ]);
    }
  });

  it('needs room to raise it', () => {
    expect(ruling(pick(), carton({ elevation: 1.46 }))).toBe('allow');
    expect(objections(pick(), carton({ elevation: 1.47 }))).toEqual([
      ['state.height', 'C', 1.51, 1.5, 'the lift height 1.51 m is above the limit of 1.5 m (C)'],
    ]);
  });

  it('is permitted no farther than the search for it needs', () => {
    const scene = {
      cartons: [
        { id: 'D', pose: [5, 5, 0] },
        { ...CARTON, elevation: 0.5 },
      ],
    };
    expect(strokeOf(pick(), scene)).toMatchObject({ reach: 0.32, contact: 0.3, height: 0.5, target: { id: 'C' } });
    expect(strokeOf(pick(), scene).load).toEqual({ ...LOAD, id: 'C' });
    expect([probe(), probe(20, { kind: 'lift' })].map((action) => strokeOf(action, scene).reach)).toEqual([
      0.322, 0.32,
    ]);
    expect(strokeOf(probe(), scene).load).toBeUndefined();
    expect(strokeOf(probe(), carton({ pose: [1.15, 0, 0] })).reach).toBe(0.6);
  });
});

describe("the arm's clearance", () => {
  it('is kept by the arm from all but its target', () => {
    const post = (y) => beside({ obstacles: [box('C', 0.5, y, 0.52, 0.5)] });
    expect(ruling(probe(), post(0.06))).toBe('allow');
    const [found] = tidy(decision(probe(), post(0.059)).violations);
    expect(found).toStrictEqual({
      rule: 'collision.obstacle',
      subject: 'C',
      value: 0.019,
      limit: 0.02,
      message: 'the arm would come within 0.019 m of C; it must keep 0.02 m',
    });
    const crowded = { cartons: [CARTON, ...['D', 'E'].map((id) => ({ id, pose: [0.5, 0, 0], size: [0.1, 0.1] }))] };
    expect(ruling(probe(), crowded)).toBe('collision.carton collision.carton');
    expect(ruling(selfCheck('arm'), carton({ pose: [0.61, 0, 0] }))).toBe('collision.carton');
  });

  it('is kept by the load on its way onto the deck', () => {
    const post = (y) => beside({ obstacles: [box('post', 0.5, y, 0.52, 0.5)] });
    expect(ruling(pick(), post(0.17))).toBe('allow');
    expect(objections(pick(), post(0.169))[0][4]).toBe(
      'the load would come within 0.019 m of post; it must keep 0.02 m',
    );
    expect(ruling(probe(), post(0.169))).toBe('allow');
  });

  it('lets a carton be tapped against a rack and drawn away from it', () => {
    for (const rack of [box('rack', 1.05, -1, 2, 1), box('rack', 1.04, -1, 2, 1), box('rack', 0.7, 0.155, 2, 1)]) {
      expect([probe(), pick()].map((action) => ruling(action, beside({ obstacles: [rack] })))).toEqual([
        'allow',
        'allow',
      ]);
    }
  });

  it('does not ask the base to keep it', () => {
    expect(ruling(pick(), beside({ obstacles: [box('rack', -1, 0.29, 0.2, 1)] }))).toBe('allow');
  });

  it('leaves a carton in a keep-out there, and taps none into one', () => {
    const from = (x) => beside({ zones: [box('z', x, -1, 2, 1, { kind: 'keepout' })] });
    expect([1.05, 1.04].map((x) => ruling(pick(), from(x)))).toEqual(['allow', 'zone.keepout']);
    expect([1.072, 1.071].map((x) => ruling(probe(), from(x)))).toEqual(['allow', 'zone.keepout']);
    expect(objections(probe(20, { kind: 'lift' }), from(1))[0][4]).toBe(
      'the carton would touch keep-out z; it must keep 0.02 m',
    );
  });

  it('keeps a robot that stands in a barred zone from working', () => {
    const to = (x) => beside({ zones: [box('z', -2, -1, x, 1, { kind: 'restricted', roles: [] })] });
    expect([-0.35, -0.34].map((x) => ruling(pick(), to(x)))).toEqual(['allow', 'zone.restricted']);
    expect(objections(pick(), to(2))[0][4]).toBe('the base would enter z, which is for nobody only');
  });
});

describe('placing', () => {
  it('aims for the middle of the bay, as far as the arm goes', () => {
    const scene = carrying(
      {},
      {
        bays: [
          { id: 'A', pose: [9, 9, 0] },
          { ...BAY, elevation: 0.3 },
        ],
      },
    );
    expect(strokeOf(place(), scene)).toMatchObject({ reach: 0.45, contact: 0.45, height: 0.3, load: LOAD });
    expect([0.5, 1.4].map((x) => strokeOf(place(), carrying({ pose: [x, 0, 0] })).contact)).toEqual([0.02, 0.6]);
    expect(strokeOf(place(), carrying({}, {}, armAt(0.5)))).toMatchObject({ reach: 0.5, contact: 0.45 });
  });

  it('must leave the carton wholly in the bay', () => {
    expect(
      [
        [1.45, 0, 0],
        [1, 0.35, 0],
      ].map((pose) => ruling(place(), carrying({ pose }))),
    ).toEqual(['allow', 'allow']);
    for (const pose of [
      [1.451, 0, 0],
      [1, -0.351, 0],
    ]) {
      expect(objections(place(), carrying({ pose }))).toEqual([
        ['state.reach', 'B', 0.001, 0, 'from here, L would end 0.001 m outside B'],
      ]);
    }
    expect(tidy(bayOverhang({ pose: [0, 0, PI / 2], size: [2, 1] }, { pose: [0.1, 0, 0], size: [0.4, 0.3] }))).toBe(
      -0.2,
    );
    expect(ruling(place(), carrying({ elevation: 1.47 }))).toBe('state.height');
  });

  it('must come near the pose that is asked for, or its half turn', () => {
    for (const pose of [
      [0.9, 0.049, 0.099],
      [0.9, 0, PI - 0.099],
    ]) {
      expect(strokeOf(place({ pose }), carrying()).contact).toBe(0.35);
    }
    const askew = carrying({}, {}, { load: { ...LOAD, grasp: [0.2, 0, 0.05] } });
    const what = 'the arm goes straight ahead, and its';
    expect(objections(place({ pose: [0.9, 0.051, 0.151] }), askew)).toEqual([
      ['state.reach', 'B', 0.051, 0.05, `${what} miss of 0.051 m is above the limit of 0.05 m (B)`],
      ['state.reach', 'B', 0.101, 0.1, `${what} angle error of 0.101 rad is above the limit of 0.1 rad (B)`],
    ]);
  });

  it('never sets a load down on the base', () => {
    const scene = carrying(
      { size: [3, 3] },
      { robot: { arm: { reach: 0.1 } } },
      { load: { ...LOAD, grasp: [0.1, 0, 0] } },
    );
    expect(objections(place(), scene)).toEqual([
      ['state.reach', 'B', 0.12, 0.1, 'to clear the base, an extension of 0.12 m is above the limit of 0.1 m (B)'],
    ]);
  });

  it('keeps clear of a carton that is in the bay already', () => {
    const taken = (x) => carrying({}, { cartons: [{ id: 'D', pose: [x, 0, 0] }] });
    expect([1.42, 1.419].map((x) => ruling(place(), taken(x)))).toEqual(['allow', 'collision.carton']);
  });
});

describe('retracting', () => {
  it('is always open to an empty arm', () => {
    const zones = [...everywhere('keepout'), ...everywhere('approval')];
    const scene = { zones, obstacles: [box('rack', 0.5, -1, 2, 1)], state: armAt(0.3, { lift: 0.7 }) };
    expect(strokeOf(RETRACT, scene)).toMatchObject({ reach: 0.3, contact: 0.3, height: 0.7 });
  });

  it('lowers a carton that is still in the pads to where it stood', () => {
    const heightWith = (pose, extension) =>
      strokeOf(RETRACT, carton({ pose, elevation: 0.5 }, { state: armAt(extension, { lift: 0.7 }) })).height;
    expect([0.261, 0.339, 0.341].map((extension) => heightWith(CARTON.pose, extension))).toEqual([0.5, 0.5, 0.7]);
    expect(heightWith([0.85, 0.16, 0], 0.3)).toBe(0.7);
  });

  it('draws a load in if the way is free, also out of a keep-out', () => {
    const out = (more) => carrying({}, more, armAt(0.3));
    expect(strokeOf(RETRACT, out()).load).toEqual(LOAD);
    expect(strokeOf(RETRACT, carrying()).reach).toBe(0);
    expect(ruling(RETRACT, out({ obstacles: [box('post', 0.5, 0.1, 0.52, 0.5)] }))).toBe('collision.obstacle');
    expect(ruling(RETRACT, out({ zones: [box('z', 1.03, -1, 2, 1, { kind: 'keepout' })] }))).toBe('allow');
  });
});

describe('a self-check of the arm', () => {
  it('makes a short stroke', () => {
    expect(strokeOf(selfCheck('arm'))).toMatchObject({ reach: 0.05, contact: 0.05, height: 0.1 });
    expect(strokeOf(selfCheck('arm'), { robot: { arm: { reach: 0.03 } } }).reach).toBe(0.03);
  });
});

describe('the forces of a permit', () => {
  const forces = (action, scene) => Object.values(strokeOf(action, scene).forces);
  const gentle = (maxForce) => everywhere('limit', { maxForce });

  it('are no more than the action needs', () => {
    expect(forces(pick(64), beside())).toEqual([30, 50, 64]);
    expect(forces(pick(150), beside())).toEqual([30, 80, 150]);
    expect(forces(pick(64, { gripForce: 70 }), beside())).toEqual([30, 70, 64]);
    expect(forces(probe(35), beside())).toEqual([35, 0, 30]);
    expect(forces(probe(16, { kind: 'lift' }), beside())).toEqual([16, 12.5, 16]);
    expect(forces(place(), carrying())).toEqual([30, 80, 150]);
  });

  it("stay within a zone's limit, also while retracting", () => {
    const slippery = { zones: gentle(10), robot: { arm: { padFriction: 0.1 } } };
    expect(forces(pick(10), beside(slippery))).toEqual([10, 10, 10]);
    expect(forces(RETRACT, { zones: gentle(10), state: armAt(0.3) })).toEqual([10, 10, 10]);
  });

  it("are refused above a zone's limit", () => {
    const over = (rule, what) => [rule, 'z', 26, 25, `${what} 26 N is above the limit of 25 N (z)`];
    const zones = gentle(25);
    const weighing = (force) =>
      carrying({}, { zones }, { readings: { force: { lift: force }, arm: { gripForce: force } } });
    expect([probe(25), pick(25, { gripForce: 25 })].map((action) => ruling(action, beside({ zones })))).toEqual([
      'allow',
      'allow',
    ]);
    expect(ruling(place(), weighing(25))).toBe('allow');
    expect(objections(probe(26), beside({ zones }))).toEqual([over('force.zone', 'probe force')]);
    expect(objections(pick(26, { gripForce: 26 }), beside({ zones }))).toEqual([
      over('force.zone', 'lift force'),
      over('force.zoneGrip', 'grip force'),
    ]);
    expect(objections(place(), weighing(26))).toEqual([
      over('force.zone', "the load's weight"),
      over('force.zoneGrip', 'grip force'),
    ]);
  });

  it('are bound by a zone that only the carton or only the base is in', () => {
    for (const [from, to] of [
      [1, 2],
      [-2, -0.3],
    ]) {
      const scene = beside({ zones: [box('z', from, -1, to, 1, { kind: 'limit', maxForce: 10 })] });
      expect([probe(), pick()].map((action) => ruling(action, scene))).toEqual(['force.zone', 'force.zone']);
    }
  });
});
