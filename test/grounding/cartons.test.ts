import { expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { scratchDir } from '../support/files.ts';
import { calibrationError, examineAll, orderAgain, STRONG_PROBES, scored, seededCartons } from './cartons.ts';

// The small version of test/bench/grounding.bench.ts.

it('probes alone call 97% of 100 cartons right with 8% of readings wrong, and beat never probing', async () => {
  const cartons = seededCartons(100, 1);
  const log = scratchDir();
  const { results, violations } = await examineAll(cartons, { strategy: 'probes', maxForce: STRONG_PROBES, log });
  const { right, probes, errorAtCall } = scored(results, 'probes');
  expect(right).toBeGreaterThanOrEqual(0.97);
  expect(probes).toBeLessThanOrEqual(2.5);
  expect(errorAtCall).toBeLessThanOrEqual(0.05);
  expect([violations, (await auditLog(log)).findings]).toEqual([[], []]);
  const never = await examineAll(cartons, { strategy: 'never', maxForce: STRONG_PROBES, log: scratchDir() });
  expect(scored(never.results, 'never')).toMatchObject({ right: 0.8, probes: 0 });
}, 240_000);

it('at the default limits every movable carton is taken, and no other is forced twice', async () => {
  const log = scratchDir();
  const { results, violations } = await examineAll(seededCartons(20, 1), { strategy: 'order', again: orderAgain, log });
  expect(results.map(({ isHeld }) => isHeld)).toEqual(results.map(({ isMovable }) => isMovable));
  const seconds = results.flatMap(({ second }) => second ?? []);
  expect(seconds.length).toBeGreaterThanOrEqual(4);
  for (const second of seconds) expect(second).toMatchObject({ picks: 0, isRetired: true });
  expect([violations, (await auditLog(log)).findings]).toEqual([[], []]);
}, 240_000);

it('the calibration error is the gap between what is stated and what comes true', () => {
  const stated = (chance, outcomes) => outcomes.map((isSo) => [chance, isSo]);
  expect(calibrationError([...stated(0.75, [1, 1, 1, 0]), ...stated(0.25, [1, 0, 0, 0])])).toBe(0);
  expect(calibrationError(stated(0.9, [1, 0]))).toBeCloseTo(0.4);
});
