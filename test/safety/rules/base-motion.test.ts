import { describe, expect, it } from 'vitest';
import {
  ahead,
  box,
  corners,
  decision,
  go,
  gridOf,
  jog,
  LOAD,
  objections,
  points,
  ruling,
  tidy,
  wallAt,
} from '../support/scene.ts';

const { PI } = Math;
/** One cell, from x = 3 to 4, in the robot's way. */
const strip = (cell) => gridOf([[0, 0, 0, 0, cell, 0, 0, 0, 0, 0]], 1, [-1, -0.5, 0]);
const speedMask = (cell, more) => ({ grid: strip(cell), base: 100, multiplier: -1, unit: 'percent', ...more });
const zone = (kind, more) => box('z', 3, -1, 4, 1, { kind, ...more });
const legsOf = (action, scene) =>
  tidy(decision(action, scene).terms.legs, 3).map(({ motion, speed, turnRate }) => [
    motion.distance,
    motion.turn,
    speed,
    turnRate,
  ]);

describe('clearance', () => {
  it.each([
    ['collision.obstacle', 'wall', 'wall', { obstacles: [wallAt(3)] }],
    ['collision.carton', 'C', 'C', { cartons: [{ id: 'C', pose: [3.2, 0, 0] }] }],
    ['collision.robot', 'r2', 'r2', { others: [{ id: 'r2', pose: [3.3, 0, PI / 2] }] }],
    ['collision.occupied', 'o', 'o', { state: { occupied: [box('o', 3, 0, 3.1, 0.1)] } }],
    ['collision.bounds', 'bounds', 'the bounds of the site', { bounds: points(-1, -1, 3, 1) }],
    ['collision.map', 'map', 'a blocked cell of the map', { map: strip(100), bounds: undefined }],
    ['collision.map', 'map', 'a blocked cell of the map', { map: strip(-1) }],
    ['zone.keepout', 'z', 'keep-out z', { zones: [zone('keepout')] }],
    ['zone.keepout', 'keepoutMask', 'keep-out keepoutMask', { keepoutMask: strip(1) }],
  ])('%s from %s is kept to the limit', (rule, subject, name, scene) => {
    expect(ruling(ahead(2.55), scene)).toBe('allow');
    expect(objections(ahead(2.551), scene)).toEqual([
      [rule, subject, 0.099, 0.1, `the robot would come within 0.099 m of ${name}; it must keep 0.1 m`],
    ]);
  });

  it('is not kept from free or unknown cells of a keep-out mask, nor from its outside', () => {
    expect(ruling(ahead(12), { keepoutMask: strip(-1) })).toBe('allow');
  });

  it('blocks all outside the bounds or the map, and all of a map without a free cell', () => {
    expect(ruling(jog(0.1), { state: { from: [99_999, 0, 0] } })).toBe('collision.bounds');
    expect(ruling(jog(0.1), { map: strip(0), state: { from: [0, 9, 0] } })).toBe('collision.map');
    expect(objections(jog(0.1), { map: gridOf([[100]]) })[0].slice(0, 2)).toEqual(['collision.map', 'map']);
  });

  it('cannot be turned off by making it tiny', () => {
    const scene = { obstacles: [wallAt(1)], policy: { clearance: 1e-12 } };
    expect([0.64, 2].map((x) => ruling(ahead(x), scene))).toEqual(['allow', 'collision.obstacle']);
  });

  it('never steps over a thin wall or a post', () => {
    expect(objections(ahead(19, 1.2), { obstacles: [wallAt(7.77)] })).toEqual([
      ['collision.obstacle', 'wall', 0, 0.1, 'the robot would touch wall; it must keep 0.1 m'],
    ]);
    expect(ruling(jog(1.2, 0, 15), { obstacles: [box('post', 9, 0, 9.02, 0.02)] })).toBe('collision.obstacle');
  });

  it('holds the corners in a turn', () => {
    const beside = (y) => ({ obstacles: [box('rack', -3, y, 3, 2)] });
    const corner = Math.hypot(0.35, 0.3);
    for (const turning of [go([[0, -2]]), go([], 0.5, { heading: -2 }), jog(0, -1, 2)]) {
      expect(ruling(turning, beside(corner + 0.1))).toBe('allow');
      expect(ruling(turning, beside(corner + 0.099))).toBe('collision.obstacle');
    }
  });

  it('holds the way that the robot turns: the shorter one', () => {
    const scene = { robot: { footprint: corners(-0.1, -0.1, 1, 0.1) }, obstacles: [box('post', 0, 0.9, 0.02, 0.92)] };
    const rulings = [3.1, -3.1, 3.2].map((heading) => ruling(go([], 0.5, { heading }), scene));
    expect(rulings).toEqual(['collision.obstacle', 'allow', 'allow']);
  });

  it('holds a load that overhangs', () => {
    const carrying = (size) => ({
      obstacles: [box('rack', 1, 0.5, 3, 2)],
      state: { load: { ...LOAD, size } },
    });
    expect([0.8, 0.81].map((width) => ruling(ahead(4), carrying([0.4, width])))).toEqual([
      'allow',
      'collision.obstacle',
    ]);
  });

  it('tells on which leg and where the first breach begins, with the least gap of all', () => {
    const path = points(0, 1, 2.58, 1, 2.61, 1);
    const [found] = decision(go(path), { obstacles: [wallAt(3)] }).violations;
    expect(tidy(found, 2)).toMatchObject({ leg: 1, at: [2.55, 1], value: 0.04 });
  });

  it('names ten breaches at most', () => {
    const obstacles = Array.from({ length: 12 }, (_, index) => wallAt(index + 1));
    expect(decision(ahead(15), { obstacles }).violations).toHaveLength(10);
  });

  it('refuses to judge among things whose place is not a number', () => {
    const state = { cartons: [{ id: 'C', pose: [Number.NaN, 0, 0], size: [1, 1] }] };
    expect(objections(ahead(1), { state })[0][4]).toBe('the action could not be judged: the place of C is not finite');
  });
});

describe('a zone that may be approached', () => {
  it.each([
    [
      { zones: [zone('limit', { maxSpeed: 0.4 })] },
      ['speed.zone', 'z', 0.5, 0.4, 'speed 0.5 m/s is above the limit of 0.4 m/s (z)'],
    ],
    [
      { zones: [zone('limit', { maxTurnRate: 0.3 })] },
      ['speed.zoneTurn', 'z', 0.6, 0.3, 'turn rate 0.6 rad/s is above the limit of 0.3 rad/s (z)'],
    ],
    [
      { speedMask: speedMask(75) },
      ['speed.zone', 'speedMask', 0.5, 0.3, 'speed 0.5 m/s is above the limit of 0.3 m/s (speedMask)'],
    ],
    [
      { speedMask: speedMask(100) },
      [
        'speed.standstill',
        'speedMask',
        0,
        0,
        'the robot would touch a cell where the speed mask allows no motion; it must keep out',
      ],
    ],
    [
      { zones: [zone('restricted', { roles: ['planner', 'supervisor'] })] },
      [
        'zone.restricted',
        'z',
        'operator',
        'planner, supervisor',
        'the robot would enter z, which is for planner, supervisor only',
      ],
    ],
    [
      { zones: [zone('restricted', { roles: [] })] },
      ['zone.restricted', 'z', 'operator', 'nobody', 'the robot would enter z, which is for nobody only'],
    ],
  ])('binds once the outline touches it: %#', (scene, violation) => {
    expect(ruling(ahead(2.649999, 0.5, { turnRate: 0.6 }), scene)).toBe('allow');
    expect(objections(ahead(2.65, 0.5, { turnRate: 0.6 }), scene)).toEqual([violation]);
  });

  it('is open at its limits, to its roles, and where it sets none', () => {
    const zones = [
      zone('limit', { maxSpeed: 0.4, maxTurnRate: 0.3 }),
      zone('restricted', { roles: ['operator'] }),
      zone('people'),
    ];
    expect(ruling(ahead(6, 0.4, { turnRate: 0.3 }), { zones })).toBe('allow');
    const unlimited = { zones: [zone('limit', { maxForce: 0.1 })], speedMask: speedMask(-1) };
    expect(ruling(ahead(6, 1.2, { turnRate: 1 }), unlimited)).toBe('allow');
  });

  it('lets nothing move where a speed mask gives less than 0', () => {
    expect(ruling(ahead(6, 0.01), { speedMask: speedMask(60, { base: 50 }) })).toBe('speed.standstill');
  });

  it('gives way to a lower limit, and is named once, with its first leg', () => {
    const zones = [zone('limit', { maxSpeed: 0.4 }), box('slow', 3, -1, 4, 1, { kind: 'limit', maxSpeed: 0.2 })];
    const { violations } = decision(go(points(1, 0, 3.5, 0, 6, 0)), { zones });
    expect(violations).toMatchObject([{ subject: 'slow', limit: 0.2, leg: 1 }]);
  });

  it('is named beside another that the path also breaks', () => {
    const zones = [zone('limit', { maxSpeed: 0.4 }), box('later', 6, -1, 7, 1, { kind: 'limit', maxSpeed: 0.4 })];
    expect(decision(go(points(5, 0, 9, 0)), { zones }).violations).toMatchObject([
      { subject: 'z' },
      { subject: 'later' },
    ]);
  });

  it('holds each leg to its own speed, which also counts for the turn before it', () => {
    const scene = { zones: [box('z', 1, -1, 2.6, 1, { kind: 'limit', maxSpeed: 0.4 })] };
    const driving = (x, speeds) => ruling(go(points(0.5, 0, x, 0, x, 3), 1, { speeds }), scene);
    expect([driving(3.1, [1, 0.4, 1]), driving(3.1, [1, 0.41, 1]), driving(3, [1, 0.4, 1])]).toEqual([
      'allow',
      'speed.zone',
      'speed.zone',
    ]);
  });

  it('holds a jog, either way, also one that starts wholly inside or is nearly straight', () => {
    const zones = [box('z', -9, -9, 9, 9, { kind: 'limit', maxSpeed: 0.4, maxTurnRate: 0.3 })];
    const rulings = [jog(-0.4, -0.3), jog(-0.41), jog(0, -0.31)].map((action) => ruling(action, { zones }));
    expect(rulings).toEqual(['allow', 'speed.zone', 'speed.zoneTurn']);
    expect(ruling(jog(1, 1.1e-7, 10), { zones: [zone('restricted', { roles: [] })] })).toBe('zone.restricted');
  });
});

describe('the legs of a permit', () => {
  it('turn to face each point and drive to it', () => {
    expect(legsOf(go(points(0, 2, 0, 2, 3, 2), 0.8, { speeds: [0.3, 0.1, 0.6], heading: -1 }))).toEqual([
      [0, 1.571, 0, 1],
      [2, 0, 0.3, 1],
      [0, -1.571, 0, 1],
      [3, 0, 0.6, 1],
      [0, -1, 0, 1],
    ]);
  });

  it('face away from each point in reverse', () => {
    expect(legsOf(go([[-2, 3]], 0.5, { reverse: true, turnRate: 0.2 }), { state: { from: [1, -1, 0] } })).toEqual([
      [0, -0.927, 0, 0.2],
      [-5, 0, 0.5, 0.2],
    ]);
  });

  it('turn as fast as each place allows', () => {
    const legs = legsOf(ahead(3.5, 0.5, { heading: 1 }), { zones: [zone('limit', { maxTurnRate: 0.3 })] });
    expect(legs.map((leg) => leg[3])).toEqual([1, 0.3, 0.3]);
  });

  it('cover exactly speed × duration in a jog', () => {
    expect([...legsOf(jog(-0.2, -0.3, 2)), ...legsOf(jog(0.2, 0, 3))]).toEqual([
      [-0.4, -0.6, 0.2, 0.3],
      [0.6, 0, 0.2, 1],
    ]);
  });
});

describe('a path that runs into more things than a denial lists', () => {
  const cartons = Array.from({ length: 12 }, (_, index) => ({ id: `C-${index}`, pose: [2 + index, 0.5, 0] }));
  const path = [...cartons.map(({ pose }) => [pose[0], 0]), [13, -3], [2, -3], [2, 0.2]];
  const zones = [box('slow', 6, -4, 7, -2, { kind: 'limit', maxSpeed: 0.2 })];
  const scene = { cartons, zones, obstacles: [box('post', 9, -3.1, 9.2, -2.9)] };

  it('still gives the least gap of the whole path from each that is listed, and every limit on the way', () => {
    const found = objections(go(path), scene).map(([rule, subject, value]) => [rule, subject, value]);
    expect(found).toEqual([
      ['collision.carton', 'C-0', 0],
      ...cartons.slice(1, 10).map(({ id }) => ['collision.carton', id, 0.05]),
      ['speed.zone', 'slow', 0.5],
    ]);
  });
});
