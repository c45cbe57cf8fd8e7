import { describe, expect, test } from 'vitest';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { inSlices } from '../../src/planning/built-in/slices.ts';
import { resolveLines } from '../../src/runtime/orders/resolve.ts';
import { hall } from '../support/bridge.ts';
import { listOf } from './support.ts';

const SKUS = { 'C-1': '007', 'C-2': '007', 'C-3': '042', 'C-4': '42', 'C-5': 'ab-1', 'C-6': '399573', 'D-6': '5' };
const { site } = hall({
  cartons: [
    ...Object.entries(SKUS).map(([id, sku], index) => ({ id, sku, pose: [1 + index, 0.5, 0] })),
    { id: 'C-9', sku: '007', pose: [1, 4.5, 0] },
  ],
});
const resolve = async (rows, partial = false, inventory = site) =>
  inSlices(resolveLines(await listOf(`carton,sku,bay,quantity\n${rows}`), inventory, partial));

describe('the lines of a list', () => {
  test('find ids as intents do, and give a pick for each carton', async () => {
    expect(
      await resolve('carton c1,,Bay One\n3.0,042,1.0\n,007,1,1\n,AB-1,1,1\n,"399,573",1,1\n,42,1,1'),
    ).toMatchObject({
      picks: [
        { line: 2, carton: 'C-1', bay: 'bay-1' },
        { line: 3, carton: 'C-3', bay: 'bay-1' },
        { line: 4, sku: '007' },
        { sku: 'ab-1' },
        { sku: '399573' },
        { sku: '42' },
      ],
    });
    expect((await resolve(',007,1,2')).picks).toEqual(Array(2).fill({ line: 2, sku: '007', bay: 'bay-1' }));
  });

  test('find a SKU in exponent form that shows all its digits', async () => {
    expect((await resolve(',3.99573E+05,1,1')).picks).toMatchObject([{ sku: '399573' }]);
    await expect(resolve(',3.9957E+05,1,1')).rejects.toThrow(/a spreadsheet has rounded/);
  });

  test('get back the zeros that a spreadsheet dropped, with a warning', async () => {
    expect(await resolve(',7,1,1')).toEqual({
      picks: [{ line: 2, sku: '007', bay: 'bay-1' }],
      warnings: [expect.stringMatching(/line 2: the SKU "7" is taken for "007"/)],
    });
  });

  test('may name a carton in a bay, with a warning', async () => {
    expect((await resolve('C-9,,1')).warnings).toEqual(['list: line 2: C-9 stands in bay-1 already.']);
  });

  test.each([
    ['C-1,,1\nC-77,,1\nC-2,,bay 7', /line 3: There is no carton "C-77".*\n.*line 4: There is no bay "bay 7"/],
    ['6,,1', /line 2: "6" could mean C-6 or D-6/],
    ['C-1,,1\nc1,,1', /line 3: C-1 is on line 2 already/],
    ['C-1,42,1', /line 2: C-1 has the SKU "007", not "42"/],
    [',05,1,1', /line 2: no carton has the SKU "05"/],
    [',42,1,1\n,7,1,1', /line 2: the SKU "42" could mean 42 or 042, as this list has lost its leading zeros/],
    [',4.00E+05,1,1', /line 2: a spreadsheet has rounded/],
    [',007,1,1\n,007,1,2', /^list: line 3: .* 3 cartons of the SKU "007", and the stock is 2, besides 1 in a bay/],
    [',007,1,2\nC-2,,1', /^list: line 2: .*the stock is 1, besides 2/],
  ])('%j are refused', async (rows, cause) => {
    await expect(resolve(rows)).rejects.toThrow(cause);
  });

  test('are accepted in part on request', async () => {
    const { picks, warnings } = await resolve('C-77,,1\n,007,1,3', true);
    expect(picks.map(({ flaw }) => flaw)).toEqual([expect.stringMatching(/no carton/), ...Array(3).fill(undefined)]);
    expect(warnings).toHaveLength(2);
  });

  test('that cannot be read are refused picks, and only if the check is partial too', async () => {
    const list = await parsePickList(Buffer.from('sku,bay,quantity\n007,1,\n007,1,2'), { name: 'list', partial: true });
    await expect(inSlices(resolveLines(list, site))).rejects.toThrow(/^list: line 2: the quantity is empty.*$/);
    const { picks } = await inSlices(resolveLines(list, site, true));
    expect(picks.map(({ flaw }) => flaw)).toEqual([expect.stringMatching(/empty/), undefined, undefined]);
  });

  test('get one line for each fault, whatever an id holds', async () => {
    const cartons = [{ ...site.cartons[0], id: 'C-1\nok' }];
    const { message } = await resolve('C-1 oc,,1\nC-1 ok,42,1', false, { ...site, cartons }).catch((error) => error);
    expect(message.split('\n')).toEqual([
      'list: line 2: There is no carton "C-1 oc". Did you mean "C-1\\nok"?',
      'list: line 3: C-1\\u000aok has the SKU "007", not "42".',
    ]);
  });

  test('get no hint at a name where the policy withholds cartons', async () => {
    await expect(resolve('C-77,,1\n,008,1,1', false, { ...site, isGuarded: true })).rejects.toThrow(
      /^list: line 2: There is no carton "C-77".\nlist: line 3: no carton has the SKU "008".$/,
    );
  });
});
