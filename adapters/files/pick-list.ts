import { InputError } from '../input-error.ts';
import { printable } from '../text.ts';
import { readBytes } from './bytes.ts';
import { counted } from './limits.ts';
import { type ColumnMap, checkColumnMap, FIELDS, type Row } from './pick-list-columns.ts';
import { UnreadCounts } from './pick-list-counts.ts';
import { csvRows } from './pick-list-csv.ts';
import { jsonRows } from './pick-list-json.ts';
import { PICK_LIST_LIMITS as MAX, quoted, Remarks } from './pick-list-problems.ts';
import type { Source } from './pick-list-source.ts';
import { isWorkbook, tableText } from './tables.ts';

export interface PickListOptions {
  /** What messages and the log call the list. */
  name?: string;
  columns?: ColumnMap;
  /** For the lines that name none. */
  bay?: string;
  /** Of a workbook. Default: the one that holds a list. */
  sheet?: string;
  /** Keeps a line that cannot be read, with its `flaw`, rather than refuse the list. */
  partial?: boolean;
}

/** One line as it was written. Unless it is flawed it has a carton, a SKU or a location. No name has been looked up yet. */
export interface ListLine {
  line: number;
  carton?: string;
  sku?: string;
  /** Where in a rack to take it from. */
  location?: string;
  bay: string;
  quantity: number;
  /** Why it cannot be read. It then stands for one pick, which is refused. */
  flaw?: string;
}

export interface PickList {
  name: string;
  lines: ListLine[];
  warnings: string[];
}

/** After any blank lines and comments. */
const JSON_START = /^(?:[^\S\n]*(?:(?:#|\/\/).*|\[[^\S\n]*)?\n)*[^\S\n]*(?:\[[^\S\n]*)?\{\s*["'}]/;
const SNIFFED_CHARACTERS = 4096;

function quantityOf(text: string): number | string {
  if (text === '') return 'the quantity is empty. Write how many cartons of the SKU to pick.';
  const plain = text.normalize('NFKC');
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(plain))
    return `the quantity ${quoted(text)} could hold a decimal mark or a thousands mark. Write it without either.`;
  const count = /^\+?\d+(?:[.,]\d*)?(?:e\+?\d+)?$/i.test(plain) ? Number(plain.replace(',', '.')) : 0;
  return Number.isInteger(count) && count >= 1
    ? count
    : `the quantity ${quoted(text)} is not a whole number of cartons, from 1 up.`;
}

/** The line, or what is wrong with it. */
function lineOf({ line, cells, flaw }: Row, defaultBay: string | undefined): ListLine | string {
  if (flaw) return flaw;
  const long = FIELDS.find((field) => (cells[field]?.length ?? 0) > MAX.cellCharacters);
  if (long) return `the ${long} has more than ${MAX.cellCharacters} characters.`;
  const { carton, sku, location } = cells;
  const bay = cells.bay || defaultBay;
  const isOne = cells.quantity === undefined || ((carton || (location && !sku)) && cells.quantity === '');
  const quantity = isOne ? 1 : quantityOf(cells.quantity ?? '');
  if (!carton && !sku && !location) return 'it names no carton and no SKU.';
  if (!bay) return 'it names no bay. Fill it in, or give a bay for such lines (--bay).';
  if (typeof quantity === 'string') return quantity;
  if (carton && quantity > 1)
    return `it names the one carton ${quoted(carton)}, with a quantity of ${quantity}. Order several by SKU alone.`;
  return { line, ...(carton && { carton }), ...(sku && { sku }), ...(location && { location }), bay, quantity };
}

function flawedLine({ line, cells }: Row, defaultBay: string | undefined, flaw: string): ListLine {
  const [carton, sku, bay = ''] = [cells.carton, cells.sku, cells.bay || defaultBay].map((cell) =>
    cell?.slice(0, MAX.cellCharacters),
  );
  return { line, ...(carton && { carton }), ...(sku && { sku }), bay, quantity: 1, flaw };
}

/** Templates put such rows below the header, to say what each column takes: "Required", "Float", "pcs". */
function describesColumns({ cells, flaw }: Row): boolean {
  return !flaw && Boolean(cells.quantity) && !/\p{N}/u.test(Object.values(cells).join());
}

async function* rowsIn(bytes: Uint8Array, source: Source, sheet: string | undefined): AsyncGenerator<Row> {
  const { name } = source;
  // Loaded only now, so that no other command starts slower for it.
  if (isWorkbook(bytes, name)) return yield* (await import('./pick-list-sheets.ts')).sheetRows(source, bytes, sheet);
  if (sheet) throw new InputError(`${name}: is no workbook, so it has no sheet ${quoted(sheet)}.`);
  const text = await tableText(bytes, name);
  yield* JSON_START.test(text.slice(0, SNIFFED_CHARACTERS)) ? jsonRows(source, text) : csvRows(source, text);
}

/** Reads .xlsx, CSV, TSV or JSON Lines, told apart by their content. Throws an InputError that lists the lines at fault. */
export async function parsePickList(bytes: Uint8Array, options: PickListOptions = {}): Promise<PickList> {
  const { name = 'pick list', columns = {}, sheet, partial } = options;
  const bay = options.bay?.trim();
  checkColumnMap(columns);
  const [problems, warnings] = [new Remarks(name), new Remarks(name)];
  const source: Source = { name: printable(name), columns, hasDefaultBay: Boolean(bay), problems, warnings };
  const unreadCounts = new UnreadCounts(source);

  const lines: ListLine[] = [];
  let picks = 0;
  for await (const row of rowsIn(bytes, source, sheet)) {
    const read = lineOf(row, bay);
    const broken = FIELDS.find((field) => row.cells[field]?.includes('\n'));
    if (broken) {
      // It may have taken in other lines, so it is more than one line that cannot be read.
      problems.add(row.line, `the ${broken} runs over several lines. Look for a line break or a stray quotation mark.`);
    } else if (typeof read !== 'string') {
      unreadCounts.note(row);
      lines.push(read);
      picks += read.quantity;
    } else if (!partial) {
      problems.add(row.line, read);
    } else if (lines.length === 0 && describesColumns(row)) {
      warnings.add(row.line, `passed over: ${read}`);
    } else {
      lines.push(flawedLine(row, bay, read));
      picks += 1;
    }
    if (picks > MAX.picks)
      throw new InputError(
        `${source.name}: line ${row.line}: the list passes the limit of ${counted(MAX.picks)} cartons here.`,
      );
  }
  problems.throwIfAny();
  if (lines.length === 0)
    throw new InputError([`${source.name}: holds no lines to pick.`, ...warnings.list()].join('\n'));
  return { name, lines, warnings: warnings.list() };
}

export async function readPickList(path: string, options: PickListOptions = {}): Promise<PickList> {
  return parsePickList(readBytes(path, MAX.bytes), { name: path, ...options });
}
