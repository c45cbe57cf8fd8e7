import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parsePickList, readPickList } from '../../../adapters/files/pick-list.ts';
import { PICK_LIST_LIMITS } from '../../../adapters/files/pick-list-problems.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { hasShared, sharedPath } from '../../support/files.ts';

const read = (content, options = {}) => parsePickList(Buffer.from(content), { name: 'list', ...options });
const withoutNumbers = ({ lines }) => lines.map(({ line: _line, ...rest }) => rest);

const CLEAN = 'sku,bay,quantity\n00123,Süd,2\nAB-7,4,1\n';
const LINES = [
  { sku: '00123', bay: 'Süd', quantity: 2 },
  { sku: 'AB-7', bay: '4', quantity: 1 },
];
const JSON_LINES = ['{"sku":"00123","bay":"Süd","quantity":2}', '{"SKU":" AB-7 ","Bay":4,"note":[]}'];

describe('a pick list', () => {
  test.each(
    Object.entries({
      'as it is': CLEAN,
      'with semicolons': CLEAN.replaceAll(',', ';'),
      'with tabs': CLEAN.replaceAll(',', '\t'),
      'with bars': CLEAN.replaceAll(',', '|'),
      'with a sep= line': `sep=^\n${CLEAN.replaceAll(',', '^')}`,
      'with a byte-order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
      'with CR, and Ctrl-Z at its end': `${CLEAN.replaceAll('\n', '\r')}\x1a`,
      'in UTF-16': Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le'),
      'in Windows-1252': Buffer.from(CLEAN, 'latin1'),
      'with other headings': 'SKU No.,To Bay,QTY\n00123,Süd,2\nAB-7,4,1',
      'with stray spaces': ' sku , bay ,quantity\n "00123" , Süd\u00a0, 2 \nAB-7\u200b,4,1\n',
      'with titles and empty rows': `Picks; 12" cartons\nBay,4\nSKU\n,,\n\n${CLEAN.replaceAll('\n', '\n,,\n\n')}`,
      'with extra columns': ',note,sku,bay,quantity,\n0,"a, b\nc",00123,Süd,2,\n1,5" tape,AB-7,4,1\n',
      'with empty cells between tabs': 'note\tsku\tx\tbay\tquantity\n\t00123\t\tSüd\t2\n\tAB-7\t\t4\t1\n',
      'with SKUs guarded as text': 'sku,bay,quantity\n="00123",Süd,2\nAB-7,\'4,1\n',
      'with formatted quantities': 'sku;bay;quantity\n00123;Süd;2,00\nAB-7;4;1E+00\n',
      'with a repeated header and a total': `${CLEAN.replace('AB', 'sku,bay,quantity\nAB')}Total,,3\n`,
      'in a code fence': `\`\`\`csv\n${CLEAN}\`\`\`\n`,
      'as JSON Lines': `# today\n${JSON_LINES.join('\n\n')}`,
      'as a JSON array with an object on each line': `[\n${JSON_LINES.join(',\n')}\n]\n`,
    }),
  )('%s gives the same lines', async (_, content) => {
    expect(withoutNumbers(await read(content))).toEqual(LINES);
  });

  test('counts lines as an editor does', async () => {
    const { lines } = await read('sep=;\nTitle\n\ncarton;bay;note\nC-1;1;"two\nlines"\n\nC-2;1\n');
    expect(lines.map(({ line }) => line)).toEqual([5, 8]);
  });

  test('takes mapped columns before those of the same name, and a default bay for empty cells', async () => {
    const options = { columns: { sku: 'item no', carton: '', quantity: 'PCS' }, bay: '9' };
    const list = await read('Item No.,sku,carton,pcs,bay\n7,x,y,3,\n8,x,y,1,2\n', options);
    expect(withoutNumbers(list)).toEqual([
      { sku: '7', bay: '9', quantity: 3 },
      { sku: '8', bay: '2', quantity: 1 },
    ]);
  });

  test.each([
    ['carton,bay,PCS\nC-1,1,5', /line 2: the column "PCS" is not read.*the one carton that it names/],
    ['7,1,2\nsku,bay,quantity\n8,1,1', /line 1: passed over, as it stands above the header: "7,1,2"/],
    ['sku,bay,note\n1,1\n,,call first', /line 3: passed over.*call first/],
  ])('%j is read with a warning', async (content, warning) => {
    expect(await read(content)).toMatchObject({ lines: [{ quantity: 1 }], warnings: [expect.stringMatching(warning)] });
  });

  test.each([
    ['', /holds no lines/],
    ['carton,bay\n', /holds no lines/],
    ['C-1,4\n', /line 1: no column is headed "carton" or "sku". It has "C-1", "4"/],
    ['carton\nC-1', /line 1: no column is headed "bay"/],
    ['carton,bay,Bay\nC-1,1,2', /line 1: "bay" and "Bay" could both be the bay/],
    ['sku,bay,quantity\n1,1,2,5', /line 2: it has 4 cells, and the header has 3/],
    ['sku;bay;quantity\n1;1;1.000', /line 2: .*decimal mark or a thousands mark/],
    [
      'sku,bay,quantity\n1,1,0\n1,1,1.5\n1,1,-1\n1,1,0x2',
      /line 2: .*\n.*line 3: .*\n.*line 4: .*\n.*line 5: the quantity/,
    ],
    ['carton,bay,quantity\nC-1,1,2', /line 2: it names the one carton/],
    ['carton,bay\nC-1,\n,2', /line 2: it names no bay.*\n.*line 3: it names no carton/],
    ['carton,bay\nC-1,1\n"C-2,1\nC-3,1', /line 3: a quotation mark opens a cell, and none closes it/],
    ['carton,bay,note\nC-1,1,"top\nC-2,1,\nC-3,1,12"\n', /line 2: a quotation mark .* takes in the lines below/],
    ['{"sku":"1","bay":1}\n{"sku":', /line 2: it is not one whole JSON object/],
    ['{"sku":12345678901234567890,"bay":1}', /line 1: the sku has more digits/],
    ['{"sku":["1"],"bay":1}', /line 1: the sku is neither/],
    ['[{"sku":"1","bay":1}]', /is not JSON Lines/],
    ['PK\x03\x04\0\0', /is damaged, or is no \.xlsx workbook/],
    ['order,sku,bay,qty\nA,7,1,2\nTotal,7,1,2', /line 3: it begins with "Total", like a row of sums/],
    ['sku,bay,quantity\n1,1,', /line 2: the quantity is empty/],
    ['{"sku":"1","bay":1,"qty":null}', /line 1: the quantity is empty/],
    ['sku,bay,qty\n7,1,2\nsku,qty,bay\n8,3,1', /line 3: it is a header, with other columns than that on line 1/],
    ['sku,bay\n7,1\nsku,bay,qty\n8,1,3', /line 3: it is a header, with other columns than that on line 1/],
    [`carton,bay\n${'C-1,\n'.repeat(30)}`, /line 21: .*\nlist: and 10 more\.$/],
  ])('%j is refused with its cause', async (content, cause) => {
    await expect(read(content)).rejects.toThrow(cause);
  });

  test('is refused if a mapping fits nothing', async () => {
    await expect(read(CLEAN, { columns: { quantity: 'PCS' } })).rejects.toThrow(/no column "PCS" for the quantity/);
    await expect(read(CLEAN, { columns: { quantiy: 'x' } })).rejects.toThrow(/Did you mean "quantity"/);
    await expect(read(CLEAN, { columns: { sku: 'bay', bay: 'Bay' } })).rejects.toThrow(/two fields/);
  });

  test('is refused just past each limit', async () => {
    const { bytes, lines, lineCharacters, cellCharacters, picks } = PICK_LIST_LIMITS;
    const wide = (length) => `sku,bay,note\n${'1,1,'.padEnd(length, 'x')}`;
    expect((await read(wide(lineCharacters))).lines).toHaveLength(1);
    await expect(read(wide(lineCharacters + 1))).rejects.toThrow(/line 2: .*limit of 20,000 characters/);
    await expect(read(Buffer.alloc(bytes + 1))).rejects.toThrow(/limit of 32 MB/);
    await expect(read('\n'.repeat(lines + 1))).rejects.toThrow(/limit of 200,000 lines/);
    await expect(read(`sku,bay\n${'1'.repeat(cellCharacters + 1)},1`)).rejects.toThrow(/more than 200 characters/);
    await expect(read(`sku,bay,qty\n1,1,${picks}\n1,1,1`)).rejects.toThrow(/line 3: .*limit of 100,000 cartons/);
  });

  test.skipIf(!hasShared)('of a real warehouse loads unchanged', async () => {
    const path = sharedPath('data', 'pick-list', 'df_lines.csv');
    const { lines, warnings } = await readPickList(path, { columns: { quantity: 'PCS' }, bay: '1' });
    expect(lines).toHaveLength(5000);
    expect(lines[0]).toEqual({ line: 2, sku: '399573', location: 'A1119504', bay: '1', quantity: 1 });
    expect(new Set(lines.map(({ sku }) => sku)).size).toBe(1050);
    expect(lines.filter(({ quantity }) => quantity > 1)).toHaveLength(224);
    expect(warnings).toEqual([]);
  });
});

describe('fuzzing', () => {
  const runs = { seed: 9, numRuns: Number(process.env.PICKBRIDGE_FUZZ_RUNS ?? 300) };

  test('a damaged list gives sound lines or an InputError', async () => {
    const piece = fc.oneof(
      fc.constantFrom(...'",;\t|\n\r {}[]:\\#\0\uFEFF', 'sep=', 'sku', 'carton', '__proto__', '9e99', '="', '```'),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const edits = fc.array(fc.tuple(fc.nat(90), fc.nat(3), piece), { maxLength: 6 });
    const sample = fc.constantFrom(CLEAN, `sep=,\n${CLEAN}`, JSON_LINES.join('\n'));
    const encoding = fc.constantFrom('utf8', 'utf16le', 'latin1');
    const holds = async (text, changes, saved) => {
      const damaged = changes.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text);
      const list = await read(Buffer.from(damaged, saved)).catch(
        (error) => void expect(error).toBeInstanceOf(InputError),
      );
      for (const { carton, sku, bay, quantity } of list?.lines ?? [])
        expect(Boolean((carton || sku) && bay) && Number.isSafeInteger(quantity) && quantity > 0).toBe(true);
    };
    await fc.assert(fc.asyncProperty(sample, edits, encoding, holds), runs);
  });

  test('whatever a note holds, the lines around it come back as they were written', async () => {
    const note = fc.string({ unit: fc.constantFrom(...'ab1 ",;\t|é'), maxLength: 12 });
    const row = fc.record({
      sku: fc.stringMatching(/^\d[\dA-Z]{0,7}$/),
      quantity: fc.integer({ min: 1, max: 99 }),
      note,
    });
    const holds = async (rows, separator) => {
      const table = rows.map(({ sku, quantity, note }) => [`"${note.replaceAll('"', '""')}"`, sku, 4, quantity]);
      const text = [['note', 'sku', 'bay', 'quantity'], ...table].map((cells) => cells.join(separator)).join('\n');
      const expected = rows.map(({ sku, quantity }, index) => ({ line: index + 2, sku, bay: '4', quantity }));
      expect((await read(text)).lines).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(fc.array(row, { minLength: 1 }), fc.constantFrom(...',;\t|'), holds), runs);
  });
});
