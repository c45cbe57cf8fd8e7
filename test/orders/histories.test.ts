import { expect, test } from 'vitest';
import { History } from './histories.ts';

const SEEDS = Array.from({ length: process.env.PICKBRIDGE_TEST_CUTS === 'all' ? 300 : 6 }, (_, at) => at + 1);

test.each(SEEDS)('no line is picked twice or lost in the history of seed %d', async (seed) => {
  const history = new History(seed);
  await history.live();
  expect(history.faults, history.story.join('\n')).toEqual([]);
});
