import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { parsePickList } from '../../../adapters/files/pick-list.ts';
import { PICK_LIST_LIMITS } from '../../../adapters/files/pick-list-problems.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { STYLE, workbook } from './workbooks.ts';

const parse = (bytes, options) => parsePickList(bytes, { name: 'list', ...options });
const read = (sheets, options) => parse(workbook(sheets), options);
const HEAD = ['sku', 'bay', 'quantity'];
const SECOND = ['AB-7', 4, 1];
const ROWS = [HEAD, ['00123', 'Süd', 2], SECOND];
const LINES = [
  { sku: '00123', bay: 'Süd', quantity: 2 },
  { sku: 'AB-7', bay: '4', quantity: 1 },
];

describe('a workbook', () => {
  test.each(
    Object.entries({
      'as it is': { Picks: ROWS },
      'between sheets of notes': { Notes: [['Read me']], Picks: ROWS, Empty: [], More: [['a', 'b']] },
      'with zeros that only its format shows': { Picks: [HEAD, [{ v: 123, s: STYLE.zeros }, 'Süd', 2], SECOND] },
      'with formulas': {
        Picks: [HEAD, [{ t: 'str', f: 'Z1', v: '00123' }, 'Süd', { f: '0.2*10', v: '1.9999999999999998' }], SECOND],
      },
      'with formulas that give nothing': { Picks: [...ROWS, [{ t: 'str', f: 'Z9', v: '' }]] },
      'with notes beside the table': {
        Picks: [HEAD, [...ROWS[1], null, 'two\nlines'], [...SECOND, { t: 'e', v: '#N/A' }]],
      },
    }),
  )('%s gives the lines of its CSV', async (_, sheets) => {
    expect(await read(sheets)).toEqual(await parse(Buffer.from('sku,bay,quantity\n00123,Süd,2\nAB-7,4,1')));
  });

  test('numbers its lines as its rows', async () => {
    const rows = [['Monday'], [], ...ROWS.flatMap((row) => [[null, ...row], []])];
    expect((await read({ Picks: rows })).lines).toEqual([
      { line: 5, ...LINES[0] },
      { line: 7, ...LINES[1] },
    ]);
  });

  test('gives a merged bay to each of its rows, before the default', async () => {
    const rows = [HEAD, ['7', 2, 1], ['8', null, 3], ['9', null, 1]];
    const { lines } = await read({ Picks: { rows, merges: ['B2:B3'] } }, { bay: '1' });
    expect(lines.map(({ bay }) => bay)).toEqual(['2', '2', '1']);
  });

  test('takes a line that is merged over two rows once', async () => {
    const rows = [
      ['sku', 'bay', 'note'],
      ['7', 2, 'a'],
      [null, null, 'b'],
    ];
    expect((await read({ Picks: { rows, merges: ['A2:A3', 'B2:B3'] } })).lines).toHaveLength(1);
  });

  test('keeps an error in a cell, so that no default takes its place', async () => {
    const { lines } = await read({ Picks: [HEAD, ['7', { t: 'e', v: '#N/A' }, 1]] }, { bay: '1' });
    expect(lines[0].bay).toBe('#N/A');
  });

  test('picks a hidden row, and says so', async () => {
    expect(await read({ Picks: { rows: ROWS, hiddenRows: [3] } })).toMatchObject({
      lines: LINES,
      warnings: [expect.stringMatching(/^list: line 3: the row is hidden/)],
    });
  });

  test('takes no date for a count', async () => {
    const { lines } = await read({
      Picks: [
        ['sku', 'bay', 'due'],
        ['7', 1, { v: 45000, s: STYLE.date }],
      ],
    });
    expect(lines).toEqual([{ line: 2, sku: '7', bay: '1', quantity: 1 }]);
  });

  test.each([
    [[HEAD, ['7', 1, null]], /line 2: the quantity is empty/],
    [{ rows: [HEAD, ['7', 1, 2], ['8', 1]], merges: ['C2:C3'] }, /line 3: the quantity is empty/],
    [[HEAD, ['7', 1, { t: 'e', v: '#REF!' }]], /line 2: the quantity "#REF!"/],
    [[HEAD, ['7', 1, { f: 'A9' }]], /line 2: the quantity "\(a formula with no saved value\)"/],
    [[HEAD, ['7', 1, { v: 1.5, s: STYLE.whole }]], /line 2: the quantity "1.5"/],
    [[HEAD, ['7', 1, { v: 45000, s: STYLE.date }]], /line 2: the quantity "3.15.(20)?23"/],
    [
      [
        ['sku', 'bay', 'Antal'],
        ['7', 1, 2],
      ],
      /line 2: the column "Antal" is not read/,
    ],
    [
      [
        ['sku', 'bay'],
        ['7', 1, 2],
      ],
      /line 2: column 3, with no heading/,
    ],
    [[], /holds no lines/],
  ])('%j is refused with its cause', async (sheet, cause) => {
    await expect(read({ Picks: sheet })).rejects.toThrow(cause);
  });
});

describe('several sheets', () => {
  const week = { Monday: [HEAD, ['7', 1, 1]], Tuesday: ROWS };

  test('that each hold a list need one to be named', async () => {
    await expect(read(week)).rejects.toThrow(/the sheets "Monday", "Tuesday" each hold a list.*--sheet/);
    expect(await read(week, { sheet: 'tuesday' })).toMatchObject({ lines: LINES, warnings: [] });
    await expect(read(week, { sheet: 'Tusday' })).rejects.toThrow(/no sheet "Tusday"\. Did you mean "Tuesday"/);
    await expect(parse(Buffer.from('sku,bay\n7,1'), { sheet: 'Monday' })).rejects.toThrow(/is no workbook/);
  });

  test('are not passed over in silence if they name SKUs', async () => {
    const sheets = {
      Old: { rows: week.Monday, state: 'hidden' },
      Items: [
        ['sku', 'name'],
        ['7', 'a'],
      ],
      Picks: ROWS,
    };
    expect(await read(sheets)).toMatchObject({
      lines: LINES,
      warnings: [expect.stringMatching(/"Old" is passed over: it is hidden/), expect.stringMatching(/"Items".*"bay"/)],
    });
  });

  test('with no list are refused for the one that comes nearest', async () => {
    await expect(read({ Notes: [['a']], Picks: [['sku'], ['7']] })).rejects.toThrow(
      /line 1: in the sheet "Picks", no column is headed "bay"/,
    );
  });
});

describe('a file that is too large or damaged', () => {
  const bomb = () => workbook({ Picks: ROWS }, { 'xl/styles.xml': ' '.repeat(PICK_LIST_LIMITS.bytes) });

  test('is refused for what it would unpack to', async () => {
    await expect(parse(bomb())).rejects.toThrow(/^list: unpacks to more than the limit of 32 MB/);
  });

  test('is refused if it understates that', async () => {
    const bytes = bomb();
    // The size stands 22 bytes before the name in the central directory.
    bytes.writeUInt32LE(100, bytes.lastIndexOf('xl/styles.xml') - 22);
    await expect(parse(bytes)).rejects.toThrow(/^list: is damaged.*too many bytes/);
  });

  test('is refused for its parts, its tags, its rows, or its cells as text', async () => {
    const many = (length, make) => Array.from({ length }, (_, at) => make(at));
    const parts = Object.fromEntries(many(PICK_LIST_LIMITS.workbookParts, (at) => [`${at}`, '']));
    await expect(parse(workbook({ Picks: ROWS }, parts))).rejects.toThrow(/limit of 1,000 parts/);
    const tags = { 'xl/styles.xml': '<a/>'.repeat(PICK_LIST_LIMITS.workbookTags) };
    await expect(parse(workbook({ Picks: ROWS }, tags))).rejects.toThrow(/limit of 3,000,000 XML tags/);
    await expect(read({ Picks: [...ROWS, [{ r: 'A200001', v: 1 }]] })).rejects.toThrow(
      /A200001, past .* 200,000 lines/,
    );
    const repeated = [['x'.repeat(32_000)], ...many(1100, () => [{ t: 's', v: 0 }])];
    await expect(read({ Picks: repeated })).rejects.toThrow(/as text, its cells pass the limit of 32 MB/);
    await expect(read({ Picks: many(2100, (at) => [{ r: `XFD${at + 1}`, v: 1 }]) })).rejects.toThrow(/as text/);
  });

  test.each([
    ['cut short', workbook({ Picks: ROWS }).subarray(0, 600), /is damaged, or is no \.xlsx/],
    ['another archive', zipSync({ 'content.xml': strToU8('<a/>') }), /is damaged, or is no \.xlsx/],
    ['of broken XML', workbook({ Picks: ROWS }, { 'xl/worksheets/0.xml': '<worksheet><sheetData><row' }), /is damaged/],
    ['an old workbook', Buffer.from('d0cf11e0a1b11ae1', 'hex'), /\.xls workbook, or has a password/],
  ])('%s is refused', async (_, bytes, cause) => {
    const error = await parse(bytes).catch((thrown) => thrown);
    expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(cause)]);
  });
});
