import { InputError } from '../input-error.ts';
import { counted, LIMITS } from './limits.ts';
import { plainHeading } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS, quoted, Remarks } from './pick-list-problems.ts';
import { UNSAVED_FORMULA } from './pick-list-source.ts';
import { isBareTotal, type Table, type TableRow } from './pick-list-table.ts';
import { tablesIn } from './tables.ts';

/** One carton as a stock file gives it, in metres and kilograms. */
export interface StockLine {
  line: number;
  id: string;
  location: string;
  sku?: string;
  mass?: number;
  length?: number;
  width?: number;
  height?: number;
}

export interface Stock {
  name: string;
  lines: StockLine[];
  warnings: string[];
}

const LENGTHS: Record<string, number> = { '': 1, m: 1, cm: 0.01, mm: 0.001, in: 0.0254 };
const UNITS = {
  mass: { '': 1, kg: 1, g: 0.001, lb: 0.45359237, lbs: 0.45359237 } as Record<string, number>,
  length: LENGTHS,
  width: LENGTHS,
  height: LENGTHS,
};
/** A larger figure is in another unit than the one that it was read in. */
const LARGEST = { mass: 1000, length: 3, width: 3, height: 3 };

/** For a measure, the group is the unit that its heading names. */
const HEADINGS = {
  id: /^carton(?:id|no|nr|number)?$/,
  location: /^location(?:id|code)?$/,
  sku: /^sku(?:id|no|nr|number|code)?$/,
  mass: /^(?:mass|weight)(?:in)?(kg|g|lbs?)?$/,
  length: /^length(?:in(?=.))?(m|cm|mm|in)?$/,
  width: /^width(?:in(?=.))?(m|cm|mm|in)?$/,
  height: /^height(?:in(?=.))?(m|cm|mm|in)?$/,
  quantity: /^(?:qty|quantity)$/,
};

type Field = keyof typeof HEADINGS;
type Measure = keyof typeof UNITS;
const FIELDS = Object.keys(HEADINGS) as Field[];
const MEASURES = Object.keys(UNITS) as Measure[];

interface Header extends TableRow {
  table: Table;
  /** For each field, the columns that are headed so. */
  columns: Map<Field, number[]>;
}

function columnsOf({ cells }: TableRow): Header['columns'] {
  const plain = cells.map(plainHeading);
  const where = (field: Field): number[] => plain.flatMap((heading, at) => (HEADINGS[field].test(heading) ? [at] : []));
  return new Map(FIELDS.map((field) => [field, where(field)] as const).filter(([, found]) => found.length > 0));
}

const isWhole = (columns: Header['columns']): boolean => columns.has('id') && columns.has('location');

/** The first row that names a carton and a location, or else the one that names most. */
async function headerOf(table: Table): Promise<Header | undefined> {
  let [best, rows]: [Header | undefined, number] = [undefined, 0];
  for await (const row of table.rows()) {
    if (!row.cells.some(Boolean)) continue;
    const columns = columnsOf(row);
    if (!best || columns.size > best.columns.size || isWhole(columns)) best = { ...row, table, columns };
    if (isWhole(columns) || ++rows > PICK_LIST_LIMITS.titleRows) break;
  }
  return best;
}

async function headerAmong(tables: readonly Table[], name: string): Promise<Header> {
  const tried = await Promise.allSettled(tables.map(headerOf));
  const headers = tried.flatMap((each) => (each.status === 'fulfilled' && each.value ? [each.value] : []));
  const sheets = headers.flatMap(({ columns, table }) =>
    isWhole(columns) && table.sheet ? [quoted(table.sheet)] : [],
  );
  if (sheets.length > 1) throw new InputError(`${name}: the sheets ${sheets.join(', ')} each hold stock. Keep one.`);
  const rank = ({ columns, cells }: Header): number =>
    columns.size + (isWhole(columns) ? 9 : 0) - 1 / (1 + cells.length);
  const [header] = headers.sort((a, b) => rank(b) - rank(a));
  if (!header) throw tried.find((each) => each.status === 'rejected')?.reason ?? new InputError(`${name}: is empty.`);
  const { line, cells, columns } = header;
  const [, twice] = [...columns].find(([, found]) => found.length > 1) ?? [];
  const headings = (twice?.map((at) => cells[at] ?? '') ?? cells.filter(Boolean).slice(0, 12)).map(quoted);
  if (twice) throw new InputError(`${name}: line ${line}: ${headings.join(' and ')} head the same thing. Rename one.`);
  if (isWhole(columns)) return header;
  const lacking = columns.has('id') ? 'location' : 'carton';
  throw new InputError(`${name}: line ${line}: no column is headed "${lacking}". It has ${headings.join(', ')}.`);
}

/** The number in metres or kilograms, or what is wrong with it. */
function measureIn(text: string, field: Measure, headed: string): number | string {
  const [, digits, written] = /^\+?(\d*[.,]?\d+(?:e[-+]?\d+)?)\.? ?([a-z]*)$/i.exec(text.normalize('NFKC')) ?? [];
  const unit = written?.toLowerCase() || headed;
  const scale = Object.hasOwn(UNITS[field], unit) ? UNITS[field][unit] : undefined;
  const what = `the ${field} ${quoted(text)}`;
  if (digits === undefined || scale === undefined)
    return `${what} is not a number${field === 'mass' ? ' of kilograms' : ' of metres'}.`;
  // In metres or kilograms, a thousand times as much could not be meant.
  if (scale < 0.1 && /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits))
    return `${what} could hold a decimal mark or a thousands mark. Write it without either.`;
  const value = Number((Number(digits.replace(',', '.')) * scale).toPrecision(12));
  if (value > LARGEST[field])
    return `${what} is too large. Name its unit in the heading, as in "${field} (${field === 'mass' ? 'g' : 'mm'})".`;
  return value > 0 ? value : `${what} must be above 0. Leave it empty if it is not known.`;
}

/** The carton on a row, what is wrong with the row, or nothing for one that holds no carton. */
function lineOf({ line, cells, merged }: TableRow, header: Header): StockLine | string | undefined {
  const { columns, table } = header;
  const cell = (field: Field): string => {
    const at = columns.get(field)?.[0] ?? -1;
    return cells[at] || (merged?.get(at) ?? '');
  };
  const [id, location, sku] = [cell('id'), cell('location'), cell('sku')];
  if (table.separator !== undefined && cells.slice(header.cells.length).some(Boolean))
    return `it has ${cells.length} cells, and the header has ${header.cells.length}. Put a cell that holds ${quoted(table.separator)} in quotation marks.`;
  if (FIELDS.some((field) => cell(field).includes('\n')))
    return 'a cell runs over several lines. Look for a line break or a stray quotation mark.';
  if (FIELDS.some((field) => cell(field) === UNSAVED_FORMULA)) return `it has ${UNSAVED_FORMULA.slice(1, -1)}.`;
  if (!id) return sku ? 'it has a SKU, and names no carton.' : undefined;
  if (!location) return `it gives ${quoted(id)} no location.`;
  if (!/^(?:1(?:[.,]0+)?)?$/.test(cell('quantity')))
    return `its quantity is ${quoted(cell('quantity'))}, and a line is one carton. Give each a line, or rename that column.`;
  const read: StockLine = { line, id, location, ...(sku && { sku }) };
  for (const field of MEASURES.filter(cell)) {
    const headed = HEADINGS[field].exec(plainHeading(header.cells[columns.get(field)?.[0] ?? 0] ?? ''))?.[1] ?? '';
    const value = measureIn(cell(field), field, headed);
    if (typeof value === 'string') return value;
    read[field] = value;
  }
  return read;
}

const isRemark = ({ cells }: TableRow): boolean =>
  /^(#|\/\/) /.test(cells[0] ?? '') || isBareTotal(cells.find(Boolean) ?? '');

/** Reads a stock file in .xlsx, CSV or TSV. Throws an InputError that lists the lines at fault. */
export async function parseStock(bytes: Uint8Array, name: string): Promise<Stock> {
  const header = await headerAmong(await tablesIn(bytes, name), name);
  const [problems, warnings] = [new Remarks(name), new Remarks(name)];
  const lines: StockLine[] = [];
  for await (const row of header.table.rows()) {
    if (row.line === header.line || !row.cells.some(Boolean)) continue;
    const columns = columnsOf(row);
    if (isWhole(columns)) {
      if (
        String([...columns]) !== String([...header.columns]) ||
        row.cells.map(plainHeading).join() !== header.cells.map(plainHeading).join()
      )
        problems.add(row.line, `it is a header, with other columns than that on line ${header.line}.`);
      continue;
    }
    const read = isRemark(row) ? undefined : lineOf(row, header);
    if (row.line < header.line) {
      if (typeof read === 'object') warnings.add(row.line, 'passed over, as it stands above the header.');
    } else if (typeof read === 'string') problems.add(row.line, read);
    else if (read && lines.push(read) > LIMITS.items)
      throw new InputError(`${name}: has more than the limit of ${counted(LIMITS.items)} cartons.`);
  }
  problems.throwIfAny();
  return { name, lines, warnings: warnings.list() };
}
