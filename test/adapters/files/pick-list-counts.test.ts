import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePickList, readPickList } from '../../../adapters/files/pick-list.ts';
import { hasShared, sharedPath } from '../../support/files.ts';

const read = (content, options = {}) => parsePickList(Buffer.from(content), { name: 'list', ...options });
const quantities = async (content, options) => (await read(content, options)).lines.map(({ quantity }) => quantity);

describe('a column that is not read', () => {
  const LIST = 'Order,Lineitem quantity,sku,bay\nA-1,2,720113,1\nA-1,1,710104,1\n';

  test.each([false, true])('is named with both remedies, if it could hold a count (partial: %s)', async (partial) => {
    await expect(read(LIST, { partial })).rejects.toThrow(
      /^list: line 2: the column "Lineitem quantity" is not read, and its "2" .*\(--column quantity=HEADING\).*\(--column quantity=\)\.$/,
    );
  });

  test('can be mapped, or left out', async () => {
    expect(await quantities(LIST, { columns: { quantity: 'Lineitem quantity' } })).toEqual([2, 1]);
    expect(await quantities(LIST, { columns: { quantity: '' } })).toEqual([1, 1]);
  });

  test.each([
    '2',
    '0',
    '-2',
    '2.0',
    '2,00',
    '0002',
    '1.000',
    '1,200',
    '1 200',
    '2E+00',
    '２',
    'x2',
    '2x',
    '2 ×',
    '2 pcs',
    '2Stk.',
    '2箱',
    'ca. 2',
    'Two',
    '#REF!',
    '100000',
  ])('refuses the list for the cell %j', async (cell) => {
    await expect(read(`sku;bay;Z\n7;1;\n8;1;n/a\n9;1;${cell}`)).rejects.toThrow(/^list: line 4: the column "Z"/);
  });

  test.each([
    '',
    '1',
    '1.0',
    '1 pc',
    'A-2',
    'A11',
    '2B',
    '12.99',
    '100001',
    '12/11/2018',
    '2018-12-11',
    '12.11.2018',
    '12:30',
    'call 2 first',
  ])('is ignored for the cell %j', async (cell) => {
    expect(await read(`sku;bay;Z\n7;1;${cell}`)).toMatchObject({ lines: [{ quantity: 1 }], warnings: [] });
  });

  test.each([
    ['sku,bay,PCS\n7,1,a few', /line 2: the column "PCS"/],
    ['sku,bay,n\n7,1,about 2\n8,1,1', /^list: line 2: the column "n" is not read, and its "about 2"/],
    ['sku,bay,n\n7,1,1\n8,1,1.5', /^list: line 3: the column "n"/],
    ['sku,,bay\n7,3,1', /line 2: column 2, with no heading, is not read/],
    ['line,sku,bay,n\n1,7,1,3\n2,8,1,4', /^.*line 2: the column "n".*\n.*line 3: the column "line".*$/],
    ['carton,sku,bay,n\nC-1,,1,3\n,8,1,4', /^list: line 3: the column "n"/],
    ['{"sku":"7","bay":1,"qty":2}\n{"sku":"8","bay":1,"n":3}', /^list: line 2: the column "n"/],
    ['{"sku":"7","bay":1,"item":{"n":3}}', /line 1: the column "item.n"/],
  ])('is found in %j', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  test('is no matter beside a quantity, or for named cartons', async () => {
    expect(await quantities('order,sku,qty,bay\n5001,7,2,1')).toEqual([2]);
    expect(await read('order,carton,bay\n5001,C-1,1')).toMatchObject({ lines: [{ quantity: 1 }], warnings: [] });
  });

  test('never loses a count, whatever its heading', async () => {
    const heading = fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('Qty', 'Antal', '数量', '#', 'Total'));
    const counts = fc.array(fc.integer({ min: 1, max: 12 }), { minLength: 1 });
    const holds = async (name, wanted) => {
      const text = `sku,"${name.replaceAll('"', '""')}",bay\n${wanted.map((count) => `7,${count},1\n`).join('')}`;
      const outcome = await quantities(text).catch((error) => error.message);
      expect(outcome).toEqual(typeof outcome === 'string' ? expect.stringContaining('could be a quantity') : wanted);
    };
    await fc.assert(fc.asyncProperty(heading, counts, holds), { seed: 13, numRuns: 300 });
  });

  test.skipIf(!hasShared)('is named in the list of a real warehouse', async () => {
    await expect(readPickList(sharedPath('data', 'pick-list', 'df_lines.csv'), { bay: '1' })).rejects.toThrow(
      /the column "PCS" is not read/,
    );
  });
});

test('a named carton needs no quantity', async () => {
  expect(await read('carton,sku,quantity,bay\nC-1,7,,1')).toMatchObject({ lines: [{ quantity: 1 }], warnings: [] });
});

test('a line that only begins like a total is picked', async () => {
  const text = 'name,sku,qty\nTotal Care,7,2\n,SUM-X,3\nTotal:,2,5\n,Total cartons,5\nGrand total,,5';
  expect(await quantities(text, { bay: '1' })).toEqual([2, 3]);
});

describe('in part', () => {
  test('rows that describe the columns are warnings', async () => {
    const text = 'about,sku,qty,bay\nRequired,Yes,No,Yes\nKind,Link,Float,Link\n,720113,2.0,1\n,710104,1.0,1\n';
    await expect(read(text)).rejects.toThrow(/line 2: the quantity "No".*\n.*line 3: the quantity "Float"/);
    expect(await read(text, { partial: true })).toEqual({
      name: 'list',
      lines: [
        { line: 4, sku: '720113', bay: '1', quantity: 2 },
        { line: 5, sku: '710104', bay: '1', quantity: 1 },
      ],
      warnings: [expect.stringMatching(/line 2: passed over/), expect.stringMatching(/line 3: passed over/)],
    });
  });

  test.each([
    ['sku,bay,qty\n7,1,\n8,1,2', /quantity is empty/],
    ['sku,bay,qty\n7,1,1.5\n8,1,2', /not a whole number/],
    ['sku,bay,qty\n7,,1\n8,1,2', /names no bay/],
    ['sku,bay,qty\n7,1,2,5\n8,1,2', /has 4 cells/],
    ['\n{"sku":"7","bay":\n{"sku":"8","bay":1,"qty":2}', /not one whole JSON object/],
  ])('a line of %j that cannot be read is kept with its flaw', async (text, flaw) => {
    expect((await read(text, { partial: true })).lines).toMatchObject([
      { line: 2, quantity: 1, flaw: expect.stringMatching(flaw) },
      { line: 3, sku: '8', quantity: 2 },
    ]);
  });

  test.each([
    'sku,bay,note\n7,1,"top\n8,1,\n9,1,12"\n6,1,',
    'sku,bay\n"7\n8",1\n9,1',
    'sku,bay,qty\n7,1,2\nsku,qty,bay\n8,3,1',
  ])('a fault in %j that could spoil other lines still refuses it', async (text) => {
    await expect(read(text, { partial: true })).rejects.toThrow(/^list: line [23]: /);
  });
});
