import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import { alarmsOn, caught, readLaserLog, splitLog } from '../bench/laser-logs.ts';
import { hasShared, sharedPath } from '../support/files.ts';

test.skipIf(!hasShared).each(['intel', 'freiburg-079'])(
  'on the real log %s, a sound pose fits and a wrong one does not',
  (name) => {
    const { site, others } = splitLog(readLaserLog(sharedPath('data', 'scans', `${name}.log.gz`)));
    expect(alarmsOn(site, others)).toBeLessThanOrEqual(others.length / 1000);
    for (const [shift, turn] of [
      [0.5, 0],
      [1, 0],
      [0, Math.PI / 18],
    ]) {
      const { found, trials } = caught(site, others, shift, turn, seedrandom.alea(name));
      expect(found / trials).toBeGreaterThanOrEqual(0.99);
    }
  },
);
