import { expect, it } from 'vitest';
import { BOUNDS } from '../../src/server/contract.ts';
import { OPERATOR } from '../support/bridge.ts';
import { serving } from './support.ts';

it('finds a carton, a person and an order by whole words, and pages through blocks that memory no longer has', async () => {
  const { as, bridge, finished, records } = await serving({ recordsKept: 8, bridge: { pace: 100 } });
  await finished(await as.supervisor('submitIntent', { body: { text: 'inspect C-1' } }));
  for (let count = 0; count < 600; count += 1) {
    await bridge.report({ metric: 'cpu', value: 5 }, OPERATOR);
    if (count % 10 === 0)
      await bridge.stock({ id: `C-1${count}`, pose: [1 + count / 100, 5.5, 0], size: [0.05, 0.05] }, OPERATOR);
  }
  await as.operator('submitOrder', { body: { reference: 'SO-77', lines: [{ carton: 'C-1', bay: 'bay-1' }] } });
  await as.operator('stop');
  const search = (query) => as.viewer('searchHistory', { query });
  const typesOf = async (text) => (await search({ text })).hits.map(({ record }) => record.type);
  expect((await search({ text: 'Supervisor' })).hits).toMatchObject([
    { record: { carton: 'C-1' }, outcome: 'verified' },
  ]);
  expect(await typesOf('so77')).toContain('order');
  expect(await typesOf('c1')).toSatisfy((types) => types.includes('order') && !types.includes('stocked'));

  const first = await search({ text: OPERATOR.name });
  const second = await search({ text: OPERATOR.name, before: first.before });
  const stocked = records.filter(({ type }) => type === 'stocked').map(({ seq }) => seq);
  const found = [...first.hits, ...second.hits].filter(({ record }) => record.type === 'stocked');
  expect([first.hits.length, second.before]).toEqual([BOUNDS.historyHits, null]);
  expect(found.map(({ record }) => record.seq)).toEqual(stocked.toReversed());
});
