import { InputError } from '../input-error.ts';
import { didYouMean } from '../text.ts';
import type { Row } from './pick-list-columns.ts';
import { quoted } from './pick-list-problems.ts';
import { cleanCell, type Source } from './pick-list-source.ts';
import {
  findHeader,
  type Header,
  headerFlaw,
  namesGoods,
  rowsBelow,
  type Table,
  type TableRow,
} from './pick-list-table.ts';
import { readWorkbook, type Sheet } from './workbook.ts';

const MAX_NAMED = 12;

interface Headed {
  sheet: Sheet;
  header: Header;
}

async function* cleanRows(sheet: Sheet): AsyncGenerator<TableRow> {
  for await (const { number, cells, merged, isHidden } of sheet.rows()) {
    const shown = merged && new Map([...merged].map(([column, text]) => [column, cleanCell(text)]));
    yield { line: number, cells: cells.map(cleanCell), merged: shown, isHidden };
  }
}

export async function sheetTables(bytes: Uint8Array, name: string): Promise<Table[]> {
  const sheets = (await readWorkbook(bytes, name)).filter(({ isHidden }) => !isHidden);
  return sheets.map((sheet) => ({ sheet: sheet.name, rows: () => cleanRows(sheet) }));
}

function namesOf(sheets: readonly Sheet[]): string {
  const names = sheets.slice(0, MAX_NAMED).map(({ name }) => quoted(name));
  return `${names.join(', ')}${sheets.length > MAX_NAMED ? ' and more' : ''}`;
}

function sheetNamed(wanted: string, sheets: readonly Sheet[], source: Source): Sheet {
  // Excel keeps no two sheets whose names differ only in case.
  const folded = (name: string): string => name.normalize().trim().toLowerCase();
  const sheet = sheets.find(({ name }) => folded(name) === folded(wanted));
  if (sheet) return sheet;
  const names = sheets.map(({ name }) => name);
  const hint = didYouMean(wanted, names) || ` It has ${namesOf(sheets)}.`;
  throw new InputError(`${source.name}: has no sheet ${quoted(wanted)}.${hint}`);
}

/** The one sheet that holds a list. Failing that, the one that comes nearest, so that its fault can be told. */
function listAmong(headed: readonly Headed[], source: Source): Headed | undefined {
  const ofGoods = headed.filter(({ header }) => namesGoods(header.columns));
  const lists = ofGoods.filter(({ sheet, header }) => !sheet.isHidden && !headerFlaw(header, source));
  if (lists.length > 1) {
    const names = namesOf(lists.map(({ sheet }) => sheet));
    throw new InputError(`${source.name}: the sheets ${names} each hold a list. Name the sheet to work (--sheet).`);
  }
  const chosen = [...lists, ...ofGoods, ...headed].find(({ sheet }) => !sheet.isHidden);
  for (const { sheet, header } of ofGoods.filter((other) => other !== chosen)) {
    const why = sheet.isHidden ? 'it is hidden.' : headerFlaw(header, source);
    source.warnings.add(undefined, `the sheet ${quoted(sheet.name)} is passed over: ${why}`);
  }
  return chosen;
}

/** The rows of the list in an .xlsx workbook. A line's number is that of its row. */
export async function* sheetRows(source: Source, bytes: Uint8Array, wanted: string | undefined): AsyncGenerator<Row> {
  const sheets = await readWorkbook(bytes, source.name);
  const headed: Headed[] = [];
  for (const sheet of wanted ? [sheetNamed(wanted, sheets, source)] : sheets) {
    const header = await findHeader([{ rows: () => cleanRows(sheet) }], source);
    if (header) headed.push({ sheet, header });
  }
  const chosen = wanted ? headed[0] : listAmong(headed, source);
  if (!chosen) return;
  const flaw = headerFlaw(chosen.header, source);
  if (flaw && sheets.length > 1) {
    const place = `line ${chosen.header.line}: in the sheet ${quoted(chosen.sheet.name)}`;
    throw new InputError(`${source.name}: ${place}, ${flaw}`);
  }
  yield* rowsBelow(chosen.header, source);
}
