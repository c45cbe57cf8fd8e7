import { expect, test } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { closedForms } from '../../src/lab/experiment/abstract.ts';
import { runExperiment } from '../../src/lab/experiment/experiment.ts';
import { CONDITIONS, DEFAULTS } from '../../src/lab/experiment/settings.ts';

const abstract = (options) => runExperiment({ engine: 'abstract', ...options });
const bitsOf = (p) => (p * (1 - p) === 0 ? 0 : -p * Math.log2(p) - (1 - p) * Math.log2(1 - p));

test('the closed forms at the defaults', () => {
  expect(closedForms(DEFAULTS)).toEqual({
    pairing: expect.closeTo(0.3, 9),
    replay: expect.closeTo(0.4336, 9),
    intervention: expect.closeTo(0.92, 9),
  });
});

test.each([
  [0.75, 0.08],
  [0, 0],
  [0.5, 0.2],
  [1, 0.08],
  [0.25, 0.49],
])('at shift %f and noise %f it matches them within 3.5 standard errors', async (shift, probeNoise) => {
  const trials = 20_000;
  const result = await abstract({ trials, shift, probeNoise, probeCost: 0.1 });
  const p = result.expected.pairing;
  const q = p * (1 - probeNoise) + (1 - p) * probeNoise;
  // A carton bears on its own replay and on the next, which adds their covariance twice.
  const shared = { replay: p * (1 - p) * q * (2 * p - 1) * (1 - 2 * probeNoise) };
  for (const condition of CONDITIONS) {
    const expected = result.expected[condition];
    const error = Math.sqrt((expected * (1 - expected) + (shared[condition] ?? 0)) / trials);
    expect(Math.abs(result[condition].accuracy - expected)).toBeLessThanOrEqual(3.5 * error);
  }
  const { accuracy, utility, probesPerCorrect, bits, bitsPerCost } = result.intervention;
  expect(utility).toBeCloseTo(accuracy - 0.1, 9);
  expect(probesPerCorrect).toBeCloseTo(1 / accuracy, 9);
  // At the rates that were drawn, which the lines above hold to the closed forms.
  const agreeing = result.pairing.accuracy * accuracy + (1 - result.pairing.accuracy) * (1 - accuracy);
  expect(Math.abs(bits - bitsOf(agreeing) + bitsOf(1 - accuracy))).toBeLessThan(0.01);
  expect(bitsPerCost).toBeCloseTo(10 * bits, 9);
  expect(result.pairing).toMatchObject({ utility: result.pairing.accuracy, bits: expect.closeTo(0, 9) });
});

test('the intervals cover the closed forms, also where neighbouring replays go together', async () => {
  const expected = closedForms({ shift: 0, probeNoise: 0.08 });
  const covered = { replay: 0, advantage: 0 };
  const covers = ([low, high], truth) => Number(low <= truth && truth <= high);
  for (let seed = 0; seed < 400; seed++) {
    const { replay, advantage } = await abstract({ trials: 300, shift: 0, seed });
    covered.replay += covers(replay.interval, expected.replay);
    covered.advantage += covers(advantage.interval, expected.intervention - expected.pairing);
  }
  expect(Math.min(covered.replay, covered.advantage) / 400).toBeGreaterThan(0.93);
});

test('a seed repeats, another differs, and no planner is judged', async () => {
  const [first, again, other] = await Promise.all([7, 7, 8].map((seed) => abstract({ seed })));
  expect(again).toEqual(first);
  expect(other.pairing).not.toEqual(first.pairing);
  expect(first.conclusion.verdict).toBe('reference');
});

test('a sweep covers the grid, and the advantage grows with the shift', async () => {
  const { sweep } = await abstract({ sweep: true, sideTrials: 500 });
  const at = (shift) => sweep.find((run) => run.shift === shift && run.probeNoise === 0.08).advantage.value;
  expect(sweep.map(({ trials }) => trials)).toEqual(Array(20).fill(500));
  expect(at(1) - at(0)).toBeGreaterThan(0.3);
});

test.each([
  [{ shift: 1.01 }, /shift.*from 0 to 1/],
  [{ shift: Number.NaN }, /shift/],
  [{ probeNoise: 0.5 }, /probeNoise.*from 0 to below 0.5/],
  [{ trials: 0 }, /trials.*whole number from 1/],
  [{ fault: 'gremlin' }, /fault.*swap-target/],
  [{ trails: 5 }, /trails/],
  [{ fault: 'freeze-state' }, /"fault" works on the twin only/],
  [{ sideTrials: 5 }, /go with a sweep/],
])('the library refuses %j', async (options, message) => {
  const error = await abstract(options).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
