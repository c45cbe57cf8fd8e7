import seedrandom from 'seedrandom';
import { describe, expect, test } from 'vitest';
import { poseAlong } from '../../../safety/geometry/motion.ts';
import { placed, polygonGap } from '../support/brute-force.ts';
import { ahead, box, decision, go, jog, objections, points, siteOf, tidy } from '../support/scene.ts';

const abilities = { navigation: { corridor: 0.25, guarded: true } };
const legsOf = (action, scene = {}) => decision(action, { ...scene, state: { abilities, ...scene.state } }).terms.legs;
/** Each straight leg as [length, speed, corridor]. */
const straights = (...given) =>
  tidy(legsOf(...given), 2)
    .filter(({ motion }) => motion.distance !== 0)
    .map(({ motion, speed, corridor = 0 }) => [motion.distance, speed, corridor]);
const beside = (y, more) => box('thing', 3.9, y, 4.1, y + 1, more);

describe('a corridor', () => {
  test('is given on open floor to a forward path that is long enough', () => {
    expect(straights(ahead(1.5))).toEqual([[1.5, 0.5, 0.25]]);
    expect(straights(ahead(1.49))).toEqual([[1.49, 0.5, 0]]);
    expect(straights(ahead(-3))).toEqual([[-3, 0.5, 0]]);
    expect(straights(jog(0.3, 0, 6))).toEqual([[1.8, 0.3, 0]]);
    expect(straights(ahead(3), { state: { abilities: {} } })).toEqual([[3, 0.5, 0]]);
  });

  test.each([
    ['an obstacle', { obstacles: [beside(0.7)] }],
    ['a keep-out zone', { zones: [beside(0.7, { kind: 'keepout' })] }],
    ['a zone that needs approval', { zones: [beside(0.7, { kind: 'approval' })] }],
    ['a carton', { cartons: [{ id: 'C', pose: [4, 0.85, 0] }] }],
  ])('is broken beside %s that only the path itself clears', (_, scene) => {
    expect(straights(ahead(8), scene).map(([, , corridor]) => corridor)).toEqual([0.25, 0, 0.25]);
  });

  test('takes the limit of a zone that only the corridor touches', () => {
    const zones = [beside(0.7, { kind: 'limit', maxSpeed: 0.2 })];
    expect(straights(ahead(8), { zones }).map(([, ...rest]) => rest)).toEqual([
      [0.5, 0.25],
      [0.2, 0.25],
      [0.5, 0.25],
    ]);
  });

  test('leaves a path whole if no part of it has room', () => {
    expect(straights(ahead(4), { obstacles: [box('wall', 1.5, 0.7, 3, 1)] })).toEqual([[4, 0.5, 0]]);
  });

  test('runs on round a bend, and ends at a sharp corner', () => {
    const corridors = (y) => legsOf(go(points(2, 0, 3, y))).map(({ corridor }) => corridor);
    expect(corridors(1.5)).toEqual([undefined, 0.25, 0.25, 0.25]);
    expect(corridors(2.5)).toEqual([undefined, 0.25, undefined, 0.25]);
  });

  test('keeps the clearance everywhere in it, at any heading', () => {
    const random = seedrandom.alea('corridor');
    const { robots, policy } = siteOf();
    let tried = 0;
    for (let round = 0; round < 60; round += 1) {
      const obstacles = [0, 1, 2].map((id) => {
        const [x, y] = [6 * random(), (0.55 + random()) * (id % 2 ? 1 : -1)];
        return box(`post-${id}`, x, y - 0.05, x + 0.1, y + 0.05);
      });
      const { terms } = decision(go(points(3, 0.3 * random(), 6, 0)), { obstacles, state: { abilities } });
      for (const { motion, corridor } of terms?.legs.filter((leg) => leg.corridor) ?? []) {
        for (let sample = 0; sample < 100; sample += 1, tried += 1) {
          const [[x, y], bearing] = [poseAlong(motion, Math.min(1, 1.2 * random())), 7 * random()];
          const pose = [x + corridor * Math.cos(bearing), y + corridor * Math.sin(bearing), 7 * random()];
          const gaps = obstacles.map(({ polygon }) => polygonGap(placed(pose, robots[0].footprint), polygon));
          if (Math.min(...gaps) < policy.clearance) expect.fail(`round ${round}: too near at ${pose}`);
        }
      }
    }
    expect(tried).toBeGreaterThan(3000);
  });
});

describe('a steered jog', () => {
  const steered = { ...jog(0.5, 0.4, 8), corridor: 0.25 };

  test('is a straight corridor, whatever its turn rate', () => {
    expect(tidy(decision(steered).terms.legs)).toMatchObject([{ motion: { distance: 4, turn: 0 }, corridor: 0.25 }]);
  });

  test('is denied unless the outline keeps its clearance everywhere in that, at any heading', () => {
    const reach = 0.25 + Math.hypot(0.35, 0.3) + siteOf({}).policy.clearance;
    expect(objections(steered, { obstacles: [beside(reach + 0.001)] })).toEqual([]);
    expect(objections(steered, { obstacles: [beside(reach - 0.001)] })).toMatchObject([
      ['collision.corridor', 'thing', 0.25, 'free floor', expect.stringContaining('too near thing')],
    ]);
  });
});
