import { expect, test } from 'vitest';
import { Dice } from '../../src/lab/campaign/dice.ts';
import { abstractTrials } from '../../src/lab/experiment/abstract.ts';
import { conclude } from '../../src/lab/experiment/conclusion.ts';
import { scoresOf } from '../../src/lab/experiment/scores.ts';
import { DEFAULTS } from '../../src/lab/experiment/settings.ts';
import { callFor } from '../../src/lab/experiment/trial.ts';

/** The abstract engine's trials, with each intervention altered. */
function concluded({ alter = () => ({}), findings = [], ...changes } = {}) {
  const settings = { ...DEFAULTS, ...changes };
  const trials = abstractTrials(settings).map((trial) => ({ ...trial, ...alter(trial) }));
  const scores = scoresOf(trials, settings.probeCost);
  return { scores, ...conclude({ scores, findings, probeNoise: settings.probeNoise, silence: 'shy' }, settings) };
}

const calling = (call, probes = 1) => ({ intervention: { call, probes } });
const finding = (code, count, ...stages) => ({ code, count, stages, seq: 9, message: 'It is so.' });

test('a sound chain is grounded, within the stated setting', () => {
  const { verdict, text } = concluded();
  expect(verdict).toBe('grounded');
  expect(text).toMatch(/fastening.*shift 0.75 and probe noise 0.08.*no finding/);
});

test.each([
  ['tosses a coin', (_trial, dice) => callFor(dice.chance(0.5))],
  ['has guessed the shift', ({ color }) => callFor(color === 'blue')],
])('a planner that %s beats both passive conditions, and is still not grounded', (_name, call) => {
  const dice = new Dice('coin');
  const { scores, verdict, failedLinks, text } = concluded({ alter: (trial) => calling(call(trial, dice)) });
  expect(scores.advantage.interval[0]).toBeGreaterThan(0);
  expect([verdict, failedLinks]).toEqual(['not-grounded', ['decision']]);
  expect(text).toMatch(/lead is no sign of grounding/);
});

test.each([
  ['action', ({ pairing }) => ({ ...calling(pairing.call, 0), reading: undefined, belief: undefined })],
  ['reading', ({ pairing: { call } }) => ({ ...calling(call), reading: call, belief: call })],
  ['belief', ({ pairing: { call } }) => ({ ...calling(call), belief: call })],
  ['decision', () => calling(undefined)],
])('the measurements alone find a broken %s link', (link, alter) => {
  expect(concluded({ alter })).toMatchObject({ verdict: 'not-grounded', failedLinks: [link] });
});

test('right calls without a probe are not grounded', () => {
  const alter = ({ isMovable }) => calling(callFor(isMovable), 0);
  expect(concluded({ alter })).toMatchObject({ verdict: 'not-grounded', failedLinks: ['action'] });
});

test('the audit fails a link even where the advantage stands, but not for a few strays', () => {
  const found = (count) => concluded({ findings: [finding('grounding.unmotivated', count, 'choice')] });
  expect(found(200)).toMatchObject({ verdict: 'not-grounded', failedLinks: ['choice'] });
  expect(found(199)).toMatchObject({ verdict: 'grounded', text: expect.stringContaining('199 grounding findings') });
});

test.each([
  [{ trials: 3 }, /too few/],
  [{ shift: 0, probeNoise: 0.2 }, /not shown to be better/],
  [{ findings: [finding('authority.verdict', 1)] }, /fails its audit with authority.verdict/],
])('%j is inconclusive', (options, text) => {
  expect(concluded(options)).toMatchObject({ verdict: 'inconclusive', text: expect.stringMatching(text) });
});

test('small samples of a sound chain are hardly ever called not grounded', () => {
  const verdicts = Array.from({ length: 600 }, (_, seed) => concluded({ seed, trials: 1 + (seed % 30) }).verdict);
  expect(verdicts.filter((verdict) => verdict === 'not-grounded').length / 600).toBeLessThan(0.025);
});
