import { describe, expect, it } from 'vitest';
import { standing } from '../../../safety/geometry/motion.ts';
import { bodyShape } from '../../../safety/plan/body.ts';
import { Intrusion } from '../../../safety/rules/depth.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import {
  ahead,
  box,
  decision,
  go,
  gridOf,
  jog,
  objections,
  points,
  ruling,
  siteOf,
  stateOf,
  tidy,
  wallAt,
} from '../support/scene.ts';

const nearWall = () => ({ obstacles: [wallAt(0.4)] });
const keepout = (...limits) => ({ zones: [box('z', ...limits, { kind: 'keepout' })] });
const slowly = (x) => ahead(x, 0.1);
const rulings = (actions, scene) => actions.map((action) => ruling(action, scene));
const WALL = 'collision.obstacle';
const ZONE = 'zone.keepout';

describe('a robot that is too near', () => {
  it('may back away, and not come a millimetre nearer', () => {
    expect(rulings([slowly(-0.02), slowly(-0.2), slowly(0.001)], nearWall())).toEqual(['allow', 'allow', WALL]);
  });

  it('gets a permit that says so, and turns slowly', () => {
    const { wayOut, legs } = decision(slowly(-0.02), nearWall()).terms;
    expect([wayOut, tidy(legs[0].turnRate, 3)]).toEqual([true, 0.217]);
    expect(decision(slowly(-0.02)).terms.wayOut).toBe(false);
  });

  it('must be slow and brief', () => {
    const what = 'the robot is already too near or inside, and may only ease out:';
    expect(objections(jog(-0.11, -0.22, 30), nearWall()).slice(1)).toEqual([
      ['speed.wayOut', 'wayOut', 0.11, 0.1, `${what} speed 0.11 m/s is above the limit of 0.1 m/s (wayOut)`],
      [
        'speed.wayOutTurn',
        'wayOut',
        0.22,
        0.21693,
        `${what} turn rate 0.22 rad/s is above the limit of 0.217 rad/s (wayOut)`,
      ],
      ['speed.wayOutLength', 'wayOut', 3.3, 1, `${what} length 3.3 m is above the limit of 1 m (wayOut)`],
      [
        'speed.wayOutTurning',
        'wayOut',
        6.6,
        6.283185,
        `${what} turning 6.6 rad is above the limit of 6.283 rad (wayOut)`,
      ],
    ]);
    const inSteps = (last) => go(points(-0.1, 0, -0.3, 0, last, 0), 0.1, { reverse: true });
    expect(rulings([inSteps(-1), inSteps(-1.001), ahead(-0.1, 0.101)], nearWall())).toEqual([
      'allow',
      `${WALL} speed.wayOutLength`,
      `${WALL} speed.wayOut`,
    ]);
  });

  it('may slide along, and swing its tail by 2 mm to steer away', () => {
    const beside = (gap) => ({ obstacles: [box('rack', -3, 0.3 + gap, 3, 2)] });
    const [gentle, sharp] = [jog(0.1, -0.002, 8), jog(0.1, -0.006, 8)];
    expect(rulings([slowly(0.1), gentle, sharp, jog(0.1, 0.001)], beside(0.05))).toEqual([
      'allow',
      'allow',
      WALL,
      WALL,
    ]);
    expect(ruling(gentle, beside(0.004))).toBe(WALL);
  });

  it('may not turn a corner nearer on the way', () => {
    expect(ruling(go([[-0.5, 0]], 0.1), { obstacles: [wallAt(0.44)] })).toBe(WALL);
    expect(ruling(go([[-0.5, 0]], 0.1), keepout(0.44, -3, 3, 3))).toBe(ZONE);
  });

  it('may not come back once it has got away', () => {
    const scene = {
      obstacles: [{ id: 'bay', polygon: points(0.4, 1, 0.4, -1, -0.6, -1, -0.6, 1, -1, 1, -1, -2, 1, -2, 1, 1) }],
    };
    expect(rulings([slowly(-0.15), slowly(-0.18)], scene)).toEqual(['allow', WALL]);
  });

  it('must still keep clear of everything else', () => {
    const scene = { obstacles: [wallAt(0.4), box('post', -0.6, 0, -0.55, 0.1)] };
    expect(objections(slowly(-0.11), scene).map(([, subject]) => subject)).toEqual(['post']);
  });
});

describe('a robot that overlaps something solid', () => {
  it('may only lessen that', () => {
    const scene = { obstacles: [wallAt(0.3)] };
    expect(rulings([slowly(-0.02), slowly(-0.1), slowly(0.001), slowly(0.9)], scene)).toEqual([
      'allow',
      'allow',
      WALL,
      WALL,
    ]);
    expect(ruling(go([[-0.5, 0]], 0.1), scene)).toBe(WALL);
  });

  it('may slide along it if it only touches', () => {
    const beside = (y) => ({ obstacles: [box('rack', -3, y, 3, 2)] });
    expect([0.3, 0.299].map((y) => ruling(slowly(0.03), beside(y)))).toEqual(['allow', WALL]);
    expect(ruling(go([[0, -0.5]], 0.1), beside(0.29))).toBe(WALL);
  });

  it('may not push a corner farther through a thin wall', () => {
    const scene = { obstacles: [wallAt(0.41)], state: { from: [0, 0, 0.35] } };
    expect(rulings([jog(0.1, 0, 0.2), jog(-0.1, 0, 0.2)], scene)).toEqual([WALL, 'allow']);
  });

  it('may not leave one wall of a map through another', () => {
    const row = [100, 100, 100, 0, 0, 0, 0, 0, 0, 100, ...Array(14).fill(0)];
    const map = gridOf(Array(20).fill(row), 0.1, [-0.55, -1, 0]);
    expect(ruling(slowly(0.9), { map })).toBe('collision.map');
  });
});

describe('a robot inside a barred zone', () => {
  it('may head for the nearest way out, and not deeper, along or across', () => {
    const scene = keepout(-0.4, -9, 0.6, 9);
    expect(rulings([slowly(-0.03), slowly(0.03), slowly(0.99), jog(0)], scene)).toEqual(['allow', ZONE, ZONE, ZONE]);
    expect(ruling(slowly(0.03), keepout(-9, -0.4, 9, 9))).toBe(ZONE);
  });

  it('gets out of the very middle of a small one', () => {
    expect(ruling(slowly(0.3), keepout(-0.5, -0.6, 0.5, 0.6))).toBe('allow');
  });

  it('gets out from deep inside', () => {
    expect(rulings([slowly(0.02), slowly(-0.02)], keepout(-15, -15, 9, 15))).toEqual(['allow', ZONE]);
  });

  it('may turn to face the way out, but not just turn', () => {
    const scene = keepout(-0.4, -9, 9, 9);
    expect(rulings([go([[-0.05, 0]], 0.1), go([], 0.1, { heading: 0.7 })], scene)).toEqual(['allow', ZONE]);
    expect(ruling(go([[-0.2, 0.2]], 0.1), scene)).toBe('allow');
  });

  it('may swing a corner deeper across the edge only if driving straight would not help', () => {
    expect(ruling(go([[0, -0.1]], 0.1), keepout(-9, 0.28, 9, 9))).toBe('allow');
    expect(ruling(go([[0, -0.1]], 0.1), keepout(-9, 0.3, 9, 9))).toBe(ZONE);
    expect(ruling(go([[-0.1, 0]], 0.1), keepout(0.3, -9, 9, 9))).toBe(ZONE);
    expect(ruling(go([[0.1, 0]], 0.1, { reverse: true }), keepout(-9, -9, -0.3, 9))).toBe(ZONE);
  });

  it('leaves a restricted zone and a standstill cell in the same way', () => {
    const zones = [box('z', 0.3, -9, 9, 9, { kind: 'restricted', roles: [] })];
    expect(rulings([slowly(-0.1), slowly(0.01)], { zones })).toEqual(['allow', 'zone.restricted']);
    const speedMask = { grid: gridOf([[100]], 1, [0.3, -0.5, 0]), base: 100, multiplier: -1, unit: 'percent' };
    expect(rulings([slowly(-0.1), slowly(0.01)], { speedMask })).toEqual(['allow', 'speed.standstill']);
  });

  it('is told where it stands', () => {
    expect(decision(ahead(0.02), keepout(-9, -9, 9, 9)).violations[0]).toMatchObject({
      rule: ZONE,
      leg: 0,
      at: [0, 0],
    });
  });
});

describe('depth', () => {
  it('is no bar to a path that makes no motion', () => {
    expect(decision(go([[0, 0]], 0.1), keepout(0.3, -9, 9, 9))).toMatchObject({
      verdict: 'allow',
      terms: { legs: [], wayOut: true },
    });
  });

  it('is minus the gap outside, the shift that frees the robot inside, and bounded', () => {
    const depths = (parts, xs) => {
      const site = siteOf({ bounds: undefined, ...parts });
      const [space, shape] = [spaceOf(site, stateOf(site)), bodyShape(site.robots[0], undefined, 0)];
      const [region] = space.encounters(shape, standing([0, 0, 0]), 1).keys();
      const intrusion = new Intrusion(space, shape, region, 0.1);
      return tidy(
        xs.map((x) => intrusion.depthAt([x, 0, 0])),
        3,
      );
    };
    expect(depths(keepout(0.35, -9e4, 9e4, 9e4), [-1, -0.04, 0, 3, 9000])).toEqual([-0.1, -0.04, 0, 3, 4096]);
    expect(depths({ obstacles: [box('rack', 0.35, -9, 9, 9)] }, [0.4, 3])).toEqual([0.4, 0.461]);
  });
});

describe('a robot beside something that only the scan has shown', () => {
  const cells = (id, from, to, y) =>
    Array.from({ length: to - from }, (_, at) => box(id, (from + at) / 20, y, (from + at + 1) / 20, y + 0.05));
  const beside = (...more) => ({ state: { occupied: [...cells('seen', -10, 20, 0.33), ...more] } });

  it('may slide along it, past cells that it is not yet near', () => {
    expect(ruling(slowly(0.4), beside())).toBe('allow');
  });

  it('may come no nearer to a cell ahead, and keeps its clearance from another thing', () => {
    expect(ruling(slowly(0.4), beside(...cells('seen', 12, 13, 0.31)))).toContain('collision.occupied');
    expect(ruling(slowly(0.4), beside(...cells('other', 12, 13, -0.4)))).toContain('collision.occupied');
  });
});
