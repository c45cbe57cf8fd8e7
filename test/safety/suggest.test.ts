import { describe, expect, it } from 'vitest';
import {
  ahead,
  box,
  CARTON,
  decision,
  go,
  jog,
  pick,
  points,
  probe,
  RETRACT,
  ruling,
  tidy,
  wallAt,
} from './support/scene.ts';

/** The suggestion, which must pass, rounded to centimetres. */
function suggested(action, scene, digits = 2) {
  const { verdict, suggestion } = decision(action, scene);
  expect(verdict).toBe('deny');
  if (!suggestion) return undefined;
  expect(ruling(suggestion, { ...scene, approval: undefined })).toBe('allow');
  return tidy(suggestion, digits);
}

const limit = (from, limits) => box('z', from, -9, from + 1, 9, { kind: 'limit', ...limits });
const cartons = [CARTON];
/** The robot can drive along it, and not turn. */
const rack = (from) => box('rack', from, 0.45, 9, 2);

describe('a suggestion is slower', () => {
  it('down to the lowest limit on the way', () => {
    expect(suggested(ahead(5, 2, { turnRate: 3, heading: 1 }))).toEqual(ahead(5, 1.2, { turnRate: 1, heading: 1 }));
    const zones = [limit(1, { maxSpeed: 0.4 }), limit(3, { maxSpeed: 0.3, maxTurnRate: 0.2 })];
    expect(suggested(ahead(5, 2, { turnRate: 3 }), { zones })).toEqual(ahead(5, 0.3, { turnRate: 0.2 }));
  });

  it('and leaves the path exactly as it was', () => {
    const path = points(0.1, 0.7, 0.3, 2.9, -1.3, 0.1);
    expect(decision(go(path, 2, { speeds: [0.5, 2, 1.3] })).suggestion).toEqual(
      go(path, 1.2, { speeds: [0.5, 1.2, 1.2] }),
    );
  });

  it('and keeps the curve of a jog', () => {
    const jogs = [jog(-2.4, 0.5), jog(0.6, -3), jog(0, 3), jog(1.7), jog(1e308, 0, 2), jog(0, -1e308, 60)];
    expect(jogs.map((each) => decision(each).suggestion)).toEqual([
      jog(-1.2, 0.25),
      jog(0.2, -1),
      jog(0, 1),
      jog(1.2),
      jog(1.2, 0, 2),
      jog(0, -1, 60),
    ]);
    expect(suggested(jog(0.5, 0.4), { zones: [limit(0, { maxTurnRate: 0.2 })] })).toEqual(jog(0.25, 0.2));
  });

  it('and needs no approval', () => {
    expect(suggested(ahead(5, 2), { policy: { approval: { speedAbove: 0.8 } } })).toEqual(ahead(5, 0.8));
  });
});

describe('a suggestion is weaker', () => {
  it("down to the policy's limits", () => {
    expect(suggested(pick(500), { cartons })).toEqual(pick(150));
    expect(suggested(pick(100, { gripForce: 99 }), { cartons })).toEqual(pick(100, { gripForce: 80 }));
    expect(suggested(probe(1e308, { distance: 1e308 }), { cartons })).toEqual(probe(40, { distance: 0.02 }));
  });

  it("down to a zone's limit, or to what needs no approval", () => {
    const strong = pick(500, { gripForce: 99 });
    for (const scene of [{ zones: [limit(0, { maxForce: 35 })] }, { policy: { approval: { forceAbove: 35 } } }]) {
      expect(suggested(strong, { cartons, ...scene })).toEqual(pick(35, { gripForce: 35 }));
    }
    // Drawing a load in takes 30 N, whatever the pick asks for.
    expect(suggested(strong, { cartons, policy: { approval: { forceAbove: 25 } } })).toBeUndefined();
  });
});

describe('a suggestion is shorter', () => {
  const between = (value, low, high) => value > low && value <= high;

  it('and ends before the first breach, with room to turn', () => {
    const scene = { obstacles: [wallAt(5), wallAt(3.002)] };
    const long = go(points(0, 1, 2, 1, 9, 1, 9, 9), 0.5, { speeds: [0.1, 0.2, 0.3, 0.4], heading: 1 });
    expect(suggested(long, scene)).toEqual(go(points(0, 1, 2, 1, 2.32, 1), 0.5, { speeds: [0.1, 0.2, 0.3] }));
    expect(between(suggested(ahead(9), scene, 6).path[0][0], 2.322, 2.326)).toBe(true);
    expect(suggested(ahead(-9), { obstacles: [wallAt(-3.012)] })).toEqual(ahead(-2.32));
  });

  it('and ends just before the breach if it is too short to make room', () => {
    expect(suggested(ahead(9), { obstacles: [wallAt(0.602)] })).toEqual(ahead(0.15));
  });

  it('and ends at the point where a turn has no room', () => {
    const scene = { obstacles: [rack(1)] };
    expect(suggested(go(points(1, 0, 3, 0, 3, -2)), scene, 9)).toEqual(go(points(1, 0, 3, 0)));
    expect(suggested(ahead(3, 0.5, { heading: 2 }), scene, 9)).toEqual(ahead(3));
  });

  it('and turns as far as there is room', () => {
    const { path, heading } = suggested(go([], 0.5, { heading: 2 }), { obstacles: [rack(-9)] }, 6);
    expect([path, between(heading, 0.14, 0.154)]).toEqual([[], true]);
  });

  it('for a jog too, however long', () => {
    expect(between(suggested(jog(1, 0, 60), { obstacles: [wallAt(0.6)] }, 6).duration, 0.14, 0.15)).toBe(true);
    expect(between(suggested(jog(0, 0.5, 4), { obstacles: [rack(-9)] }, 6).duration, 0.28, 0.308)).toBe(true);
  });

  it('and is slowed only by the zones that it still reaches', () => {
    const zones = [limit(1, { maxSpeed: 0.9 }), limit(5, { maxSpeed: 0.2 })];
    expect(suggested(ahead(9, 2), { zones, obstacles: [wallAt(3.002)] })).toEqual(ahead(2.32, 0.9));
  });

  it('and keeps its turn rate for a zone beyond its end', () => {
    const scene = { zones: [limit(5, { maxTurnRate: 0.2 })], obstacles: [wallAt(3.002)] };
    expect(suggested(ahead(9, 1, { turnRate: 0.9, speeds: undefined }), scene)).toEqual(
      ahead(2.32, 1, { turnRate: 0.9 }),
    );
  });

  it('and stops before a zone that needs approval', () => {
    const { path, speed } = suggested(ahead(9, 2), { zones: [box('z', 3, -1, 4, 1, { kind: 'approval' })] }, 6);
    expect([between(path[0][0], 2.635, 2.65), speed]).toEqual([true, 1.2]);
  });

  it('and slow, on a way out', () => {
    const scene = { obstacles: [wallAt(0.4)], policy: { wayOut: { maxDistance: 0.3 } } };
    expect(suggested(ahead(-5, 1, { turnRate: 1 }), scene, 3)).toEqual(ahead(-0.3, 0.1, { turnRate: 0.217 }));
    expect(suggested(jog(-1, 0, 2), scene)).toEqual(jog(-0.1, 0, 2));
  });
});

describe('a suggestion', () => {
  it('is to retract, while the arm is out', () => {
    expect(suggested(ahead(1, 9), { state: { readings: { arm: { extension: 0.2 } } } })).toEqual(RETRACT);
  });

  it('does not lean on the approval of the original', () => {
    const by = { name: 'chief', role: 'supervisor', authenticated: true };
    const approval = { by, proposer: 'olga', robot: 'r1', action: ahead(1, 2), covers: [], at: 0 };
    expect(suggested(ahead(1, 2), { approval })).toEqual(ahead(1, 1.2));
  });

  it.each([
    ['the first turn has no room', go([[0, -2]]), { obstacles: [rack(-9)] }],
    ['less than a centimetre is free', ahead(2), { obstacles: [wallAt(0.458)] }],
    ['less than a centimetre is free to jog', jog(0.5), { obstacles: [wallAt(0.458)] }],
    [
      'a jog would shrink to nothing',
      jog(1, 0, 1),
      { obstacles: [wallAt(0.458)], zones: [limit(0, { maxSpeed: 0.1 })] },
    ],
    ['every move deepens a violation', ahead(2), { obstacles: [wallAt(0.4)] }],
    ['the carton is out of reach', pick(500), { cartons: [{ ...CARTON, pose: [5, 0, 0] }] }],
    ['the carton is in a keep-out', pick(500), { cartons, zones: [box('z', 1, -1, 2, 1, { kind: 'keepout' })] }],
    ['the proposer may not act', ahead(1, 2), { identity: { name: 'val', role: 'viewer' } }],
    ['a latch is set', ahead(1, 2), { state: { latch: 'stop' } }],
    ['there is no pose', ahead(1, 2), { state: { readings: { base: undefined } } }],
    ['the action is malformed', ahead(1, -2), {}],
  ])('is absent when %s', (_, action, scene) => {
    expect(Object.keys(decision(action, scene))).toEqual(['verdict', 'violations']);
    expect(decision(action, scene).verdict).toBe('deny');
  });
});
