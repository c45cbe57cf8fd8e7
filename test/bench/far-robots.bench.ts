// npx tsx test/bench/far-robots.bench.ts: what one dry run costs as robots are added far from it.
import './home.ts';
import { openFleet, parseSite } from '../../src/index.ts';
import { OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

const DRIVE = {
  type: 'navigate',
  path: [
    [8, 3],
    [8, 8],
  ],
  speed: 0.5,
};
const ROUNDS = 3000;

for (const count of [2, 10, 100, 2]) {
  const far = Array.from({ length: count - 1 }, (_, index) => [
    50 + 4 * (index % 10),
    4 + 4 * Math.floor(index / 10),
    0,
  ]);
  const robots = [[3, 3, 0], ...far].map((pose, index) => ({ id: `r${index}`, pose }));
  const site = parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [100, 50],
    ],
    robots,
  });
  const fleet = await openFleet({ site, log: scratchDir() });
  const times = Array.from({ length: ROUNDS }, () => {
    const began = performance.now();
    if (fleet.robots[0].check(DRIVE, OPERATOR).verdict !== 'allow') throw new Error('The drive was not allowed.');
    return performance.now() - began;
  });
  console.log(`${count} robots: median ${times.sort((a, b) => a - b)[ROUNDS / 2].toFixed(3)} ms`);
  await fleet.close();
}
