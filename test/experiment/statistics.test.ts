import { describe, expect, test } from 'vitest';
import { Dice } from '../../src/lab/campaign/dice.ts';
import {
  accuracyOf,
  entropy,
  leadOverBetter,
  median,
  stratifiedDifference,
  wilson,
} from '../../src/lab/experiment/statistics.ts';

const width = ({ interval: [low, high] }) => high - low;
const covers = ({ interval: [low, high] }, truth) => low <= truth && truth <= high;
const coverage = (draw, truth) =>
  Array.from({ length: 1000 }, draw).filter((each) => covers(each, truth)).length / 1000;

describe("Wilson's interval", () => {
  test.each([
    [81, 263],
    [15, 148],
    [1, 29],
  ])('of %i in %i ends where the score is 1.96', (hits, of) => {
    const scores = wilson({ hits, of }).interval.map((p) => (hits / of - p) / Math.sqrt((p * (1 - p)) / of));
    expect(scores).toEqual([expect.closeTo(1.96, 3), expect.closeTo(-1.96, 3)]);
  });

  test('stays within 0 and 1, and has a width there', () => {
    expect(wilson({ hits: 0, of: 20 }).interval).toEqual([0, expect.closeTo(0.1611, 4)]);
    expect(wilson({ hits: 20, of: 20 }).interval).toEqual([expect.closeTo(0.8389, 4), 1]);
  });

  test('widens for trials that go with their neighbours, and never narrows', () => {
    const plain = width(wilson({ hits: 200, of: 400 }));
    const series = (run) => Array.from({ length: 400 }, (_, index) => Math.floor(index / run) % 2 === 0);
    expect(width(accuracyOf(series(1)))).toBe(plain);
    expect(width(accuracyOf(series(4))) / plain).toBeCloseTo(Math.SQRT2, 1);
  });
});

test.each([
  [0.92, 0.3, 0.43],
  [0.6, 0.6, 0.6],
  [0.3, 0.9, 0.88],
])('the interval of the lead of %f over %f and %f covers it', (own, first, second) => {
  const dice = new Dice('lead');
  const series = (chance) => Array.from({ length: 100 }, () => dice.chance(chance));
  const draw = () => leadOverBetter(series(own), [series(first), series(second)]);
  expect(coverage(draw, own - Math.max(first, second))).toBeGreaterThan(0.94);
});

test('a single trial shows no lead', () => {
  const lead = leadOverBetter([true], [[false], [false]]);
  expect(lead.value).toBe(1);
  expect(covers(lead, 0) && covers(lead, 1)).toBe(true);
});

describe('a stratified difference', () => {
  test('is not fooled by strata that differ in both rates and sizes', () => {
    const always = [90, 10].map((of) => ({ hits: of, of }));
    const never = [10, 90].map((of) => ({ hits: 0, of }));
    expect(stratifiedDifference([always, never]).value).toBe(0);
  });

  test('covers the true one', () => {
    const dice = new Dice('strata');
    const share = (chance, of) => ({ hits: Array.from({ length: of }).filter(() => dice.chance(chance)).length, of });
    const draw = () =>
      stratifiedDifference([
        [share(0.9, 15), share(0.6, 35)],
        [share(0.4, 35), share(0.1, 15)],
      ]);
    expect(coverage(draw, 0.3)).toBeGreaterThan(0.93);
  });

  test('is absent without a case on both sides', () => {
    const shares = [3, 0].map((of) => ({ hits: of, of }));
    expect(stratifiedDifference([shares])).toBeNull();
  });
});

test('median and entropy', () => {
  expect([median([]), median([10, 1, 2]), median([4, 1, 2, 3])]).toEqual([null, 2, 2.5]);
  expect(entropy(['a', 'a', 'b', 'c'])).toBe(1.5);
});
