import { describe, expect, it } from 'vitest';
import { Penetration } from '../../../safety/geometry/penetration.ts';
import { boxOf } from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { freeShare, isWithin, Sweep, TOUCH } from '../../../safety/geometry/sweep.ts';
import { polygonRegion } from '../../../safety/space/region.ts';
import { oblong, placed, polygonGap, samples } from '../support/brute-force.ts';
import { diceOf } from '../support/random-sites.ts';
import { corners, edge, jog, points } from '../support/scene.ts';

const { PI } = Math;
const from = [0, 0, 0];
/** Its corners are 0.5 m from its centre. */
const body = () => new Shape([corners(-0.4, -0.3, 0.4, 0.3)]);
const gapIn = (distance, turn, line, range = 9) => new Sweep(body(), { from, distance, turn }).gapTo(line, range);
const post = (...point) => [point, point];

describe('a margin', () => {
  it('is kept at the limit and broken just inside it', () => {
    expect([5.1 - 5, 0.1 - 2e-9, Number.NaN].map((gap) => isWithin(gap, 0.1))).toEqual([false, true, true]);
  });

  it('is broken by a touch, however small it is', () => {
    expect([isWithin(0, 1e-300), isWithin(5e-10, TOUCH), isWithin(1e-9, TOUCH)]).toEqual([true, true, false]);
  });
});

describe('a sweep', () => {
  it.each([
    ['ahead to a wall', 2, 0, edge(3, -5, 3, 5), 0.6],
    ['backwards from a wall', -2, 0, edge(3, -5, 3, 5), 2.6],
    ['past a post', 2, 0, post(1, 0.5), 0.2],
    ['over a post', 2, 0, post(1, 0.1), 0],
    ['past the first end of a wall', 4, 0, edge(2, 0.5, 2, 5), 0.2],
    ['past the second end of a wall', 4, 0, edge(2, 5, 2, 0.5), 0.2],
    ['through a wall', 4, 0, edge(2, 5, 2, -5), 0],
    ['standing on a post', 0, 0, edge(0, 0, 0.01, 0), 0],
    ['standing across a wall', 0, 0, edge(0, -5, 0, 5), 0],
    ['swinging a corner past a wall', 0, PI / 2, edge(0.7, -5, 0.7, 5), 0.2],
    ['swinging a corner through a wall', 0, -PI / 2, edge(0.45, -5, 0.45, 5), 0],
    ['swinging a corner short of a wall', 0, 0.1, edge(1, -5, 1, 5), 1 - 0.4 * Math.cos(0.1) - 0.3 * Math.sin(0.1)],
    ['swinging a corner past a post', 0, PI / 2, post(0, 0.6), 0.1],
    ['round a post at the centre of an arc', 2 * PI, PI, post(0, 2), 1.7],
    ['round a full circle and more', 8 * PI, 4 * PI, edge(-9, 5, 9, 5), 3 - Math.hypot(0.4, 2.3)],
  ])('measures %s', (_, distance, turn, line, gap) => {
    expect(gapIn(distance, turn, line)).toBeCloseTo(gap, 9);
  });

  it('gives exactly 0 where a nearly straight arc crosses an edge', () => {
    for (let turn = 1e-6; turn < 2e-6; turn += 1e-7) expect(gapIn(60, turn, edge(30.3, -5, 31.7, 5))).toBe(0);
  });

  it('agrees with sampling on random arcs', () => {
    const dice = diceOf('arcs');
    const outline = points(0.5, 0.1, -0.1, 0.2, 0.1, 0, 0, -0.2);
    for (let index = 0; index < 40; index += 1) {
      const [start, distance, turn] = [dice.pose(0.2), dice.between(-0.6, 0.6) * (index % 2), dice.between(-2, 2)];
      const line = oblong(dice.pose(0.8), [dice.between(0.1, 1.2), 0]).slice(0, 2);
      const poses = samples(jog(distance, turn), start, 0.6);
      const sampled = Math.min(...poses.map(({ pose }) => polygonGap(placed(pose, outline), line)));
      const exact = new Sweep(new Shape([outline]), { from: start, distance, turn }).gapTo(line, sampled + 0.001);
      expect(sampled - exact).toBeGreaterThan(-1e-5);
      expect(sampled - exact).toBeLessThan(0.003);
    }
  });

  it('rules an edge out unmeasured only if it stays out of range', () => {
    const dice = diceOf('ruled out');
    let ruledOut = 0;
    for (let index = 0; index < 3000; index += 1) {
      const [distance, turn] = [dice.oneOf([0, dice.between(-2, 2)]), dice.oneOf([0, dice.between(-4, 4)])];
      const sweep = new Sweep(body(), { from: dice.pose(0.5), distance, turn });
      const line = oblong(dice.pose(1.5), [dice.between(0, 3), 0]).slice(0, 2);
      const gap = sweep.gapTo(line, Infinity);
      expect(sweep.gapTo(line, gap + 1e-12)).toBe(gap);
      expect(sweep.mayReachInto(boxOf(line), gap)).toBe(true);
      if (!sweep.mayReach(line, gap / 2)) ruledOut += 1;
    }
    expect(ruledOut).toBeGreaterThan(1000);
  });

  it('rules out a slanted edge beside a corner, and one beyond the reach of a turn', () => {
    expect([gapIn(1, 0, edge(1, 1.2, 2, 0.2), 0.3), gapIn(0, 3, edge(0.7, -1, 0.7, 1), 0.1)]).toEqual([
      Infinity,
      Infinity,
    ]);
  });

  it('rules out a box that is out of range as a whole', () => {
    const sweep = new Sweep(body(), { from, distance: 1, turn: 0 });
    const box = boxOf(points(0.2, 0.8, 0.8, 1.6));
    expect([0.39, 0.41].map((range) => sweep.mayReachInto(box, range))).toEqual([false, true]);
  });

  it('reaches as far aside as an arc goes', () => {
    const atEnd = (radius, turn) =>
      gapIn(radius * turn, turn, post(radius * Math.sin(turn), radius * (1 - Math.cos(turn))), 0.1);
    expect([atEnd(50, 0.2), atEnd(3, PI)]).toEqual([0, 0]);
  });

  it('measures within its range on every side, and gives up beyond', () => {
    for (const way of [1, -1]) {
      const around = [post(3.4 * way, 0), post(-1.4 * way, 0), post(0, 1.3), post(0, -1.3)];
      for (const line of around) {
        expect(gapIn(2 * way, 0, line, 1.01)).toBeCloseTo(1);
        expect(gapIn(2 * way, 0, line, 0.99)).toBe(Infinity);
      }
    }
  });

  it.each([
    { from: [Number.NaN, 0, 0] },
    { from: [0, Infinity, 0] },
    { from: [0, 0, Number.NaN] },
    { distance: Infinity },
    { turn: Number.NaN },
  ])('refuses the motion %o', (change) => {
    expect(() => new Sweep(body(), { from, distance: 1, turn: 1, ...change })).toThrow('the motion is not finite');
  });
});

describe('the free share of a motion', () => {
  const freeMetres = (distance, ...edges) => distance * freeShare(body(), { from, distance, turn: 0 }, edges, 0.1);

  it('ends up to 2 mm before the first edge that is too near', () => {
    for (const x of [0.8, 1.777, 3.3]) {
      const free = freeMetres(4, edge(4, -1, 4, 1), edge(x, -1, x, 1));
      expect(free).toBeLessThanOrEqual(x - 0.5);
      expect(free).toBeGreaterThan(x - 0.502);
    }
  });

  it('is all or nothing where it should be', () => {
    expect([freeMetres(1, edge(1.5, -1, 1.5, 1)), freeMetres(1, edge(0.45, -1, 0.45, 1))]).toEqual([1, 0]);
  });
});

describe('penetration', () => {
  const depthIn = (polygon, pose = from, shape = body()) =>
    new Penetration(shape).at(pose, polygonRegion('it', { kind: 'keepout' }, polygon), 5);

  it.each([
    ['a block ahead', corners(0.3, -2, 4, 2), 0.1],
    ['a block behind', corners(-4, -2, -0.25, 2), 0.15],
    ['a block on the left', corners(-2, 0.1, 2, 4), 0.2],
    ['a thin wall underneath', corners(0.3, -2, 0.31, 2), 0.1],
    ['a post underneath', corners(0, -0.2, 0.02, -0.18), 0.12],
    ['a zone all around', corners(-3, -2, 1, 4), 1.4],
    ['a zone that is wider than the range', corners(-9, -9, 9, 9), 5],
    ['a block that only touches', corners(0.4, -2, 4, 2), 0],
    ['a slot too narrow to stand in', points(-9, -9, 0.2, -9, 0.2, 8, 0.6, 8, 0.6, -9, 1, -9, 1, 9, -9, 9), 1.4],
    ['a slot wide enough to stand in', points(-9, -9, 0.2, -9, 0.2, 8, 1.1, 8, 1.1, -9, 2, -9, 2, 9, -9, 9), 0.6],
  ])('of %s', (_, polygon, depth) => {
    expect(depthIn(polygon)).toBeCloseTo(depth, 6);
  });

  it('of a turned robot in a slanted wall is within half a percent', () => {
    const pose = [3, -2, 0.3];
    const depth = depthIn(placed(pose, corners(0.2, -2, 4, 2)), pose);
    expect(depth).toBeGreaterThanOrEqual(0.2);
    expect(depth).toBeLessThan(0.201);
  });

  it('counts every part of the shape', () => {
    const twoParts = new Shape([corners(-0.4, -0.3, 0.4, 0.3), corners(2, -0.1, 2.2, 0.1)]);
    expect(depthIn(corners(1.5, -4, 4, 4), from, twoParts)).toBeCloseTo(0.7);
  });
});
