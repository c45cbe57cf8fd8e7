import { expect, test } from 'vitest';
import { clutteredSite, verdictsOn } from './random-sites.ts';

test('lint passes just the cartons that the planner sets out to fetch', async () => {
  const verdicts = [];
  for (let seed = 0; seed < 8; seed += 1)
    verdicts.push(...(await verdictsOn(clutteredSite(seed))).map((each) => ({ seed, ...each })));
  expect(verdicts.filter(({ lint, planner }) => lint !== planner)).toEqual([]);
  expect(new Set(verdicts.map(({ lint }) => lint))).toEqual(new Set([true, false]));
});
