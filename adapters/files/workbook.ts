import { setImmediate } from 'node:timers/promises';
import { format, isDateFormat } from 'numfmt';
import type { z } from 'zod';
import { InputError } from '../input-error.ts';
import { counted } from './limits.ts';
import { PICK_LIST_LIMITS as MAX, quoted } from './pick-list-problems.ts';
import { UNSAVED_FORMULA } from './pick-list-source.ts';
import { checkArchive } from './workbook-archive.ts';
import { cellsSchema, convertInThread, type PackedSheet, spansSchema, tooMuchText } from './workbook-thread.ts';

/** Excel keeps no more of a number. */
const DIGITS = 15;
/** How many cells are handled before other work gets a turn. */
const CELLS_AT_ONCE = 2000;

export interface SheetRow {
  number: number;
  cells: string[];
  /** By column, what a cell shows that is merged with one above it. */
  merged?: Map<number, string>;
  isHidden?: boolean;
}

export interface Sheet {
  name: string;
  isHidden: boolean;
  /** Those that hold anything, from the top. */
  rows(): AsyncGenerator<SheetRow>;
}

type Cell = z.infer<typeof cellsSchema>[number];
/** What is left of the size that the sheets may have as text. A far cell costs all the empty ones before it. */
type Spend = (characters: number) => void;

function textOf([, value, pattern, hasFormula]: Cell): string {
  if (value === null) return hasFormula ? UNSAVED_FORMULA : '';
  if (typeof value !== 'number') return String(value).replace(/\r\n?/g, '\n');
  // Other formats are left out, since they would round a quantity of 1.5 to 2.
  const isPadded = /^0[-0\\]+$/.test(pattern) && Number.isInteger(value);
  if (isPadded || (pattern !== '' && isDateFormat(pattern))) return format(pattern, value, { throws: false });
  return Math.abs(value) >= 1e15 ? value.toExponential() : String(Number(value.toPrecision(DIGITS)));
}

/** "B7" is column 1 of row 7. */
function placeOf(address: string): [column: number, row: number] {
  const [, letters, row] = /^([A-Z]{1,3})([1-9]\d*)$/.exec(address) ?? [];
  if (letters === undefined) throw new Error(`a cell has the address ${address}`);
  return [[...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1, Number(row)];
}

async function filledRows(sheet: PackedSheet, name: string, spend: Spend): Promise<(SheetRow | undefined)[]> {
  const rows: (SheetRow | undefined)[] = [];
  for (const piece of sheet.cells) {
    for (const cell of cellsSchema.parse(JSON.parse(piece))) {
      const [column, number] = placeOf(cell[0]);
      if (number > MAX.lines)
        throw new InputError(
          `${name}: the sheet ${quoted(sheet.name)} has a value in ${cell[0]}, past the limit of ${counted(MAX.lines)} lines.`,
        );
      rows[number] ??= { number, cells: [] };
      const { cells } = rows[number];
      const text = textOf(cell);
      spend(text.length + Math.max(0, column + 1 - cells.length));
      while (cells.length < column) cells.push('');
      cells[column] = text;
    }
    await setImmediate();
  }
  return rows;
}

async function markSpans({ spans }: PackedSheet, rows: (SheetRow | undefined)[], spend: Spend): Promise<void> {
  let handled = 0;
  for (const piece of spans) {
    for (const span of spansSchema.parse(JSON.parse(piece))) {
      const [from = '', to = from] = typeof span === 'string' ? span.split(':') : [];
      const [column, top] = typeof span === 'string' ? placeOf(from) : [undefined, span[0]];
      const bottom = typeof span === 'string' ? placeOf(to)[1] : span[1];
      const shown = column === undefined ? undefined : rows[top]?.cells[column];
      for (let number = top; number <= Math.min(bottom, rows.length); number++) {
        const row = rows[number];
        if (row && column === undefined) row.isHidden = true;
        if (row && column !== undefined && shown) row.merged = (row.merged ?? new Map()).set(column, shown);
        spend(1);
        if (++handled % CELLS_AT_ONCE === 0) await setImmediate();
      }
    }
  }
}

async function* inTurns(rows: readonly (SheetRow | undefined)[]): AsyncGenerator<SheetRow> {
  let handled = 0;
  for (const row of rows) {
    if (!row) continue;
    yield row;
    handled += row.cells.length;
    if (handled < CELLS_AT_ONCE) continue;
    handled = 0;
    await setImmediate();
  }
}

async function sheetsOf(bytes: Uint8Array, name: string): Promise<Sheet[]> {
  await checkArchive(bytes, name);
  let room: number = MAX.bytes;
  const spend: Spend = (characters) => {
    room -= characters;
    if (room < 0) throw tooMuchText(name);
  };
  const sheets: Sheet[] = [];
  for (const sheet of await convertInThread(bytes, name)) {
    const rows = await filledRows(sheet, name, spend);
    await markSpans(sheet, rows, spend);
    sheets.push({ name: sheet.name, isHidden: sheet.hidden !== 0, rows: () => inTurns(rows) });
  }
  return sheets;
}

/** The sheets of an .xlsx file, with each cell as text. A formula gives the value that was saved with it. */
export async function readWorkbook(bytes: Uint8Array, name: string): Promise<Sheet[]> {
  try {
    return await sheetsOf(bytes, name);
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    const why = quoted((cause as Error).message);
    throw new InputError(
      `${name}: is damaged, or is no .xlsx workbook that can be read (${why}). Open it, and save it as .xlsx or CSV.`,
      { cause },
    );
  }
}
