import { InputError } from '../input-error.ts';
import { type Columns, columnsOf, FIELDS, fieldsIn, lackingColumn, type Row, twiceNamed } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS, quoted } from './pick-list-problems.ts';
import type { Source } from './pick-list-source.ts';

const TOTAL = /^(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt)\b/i;

export interface TableRow {
  /** The one on which it begins. */
  line: number;
  cells: string[];
  /** By column, what a cell shows that is merged with one above it. */
  merged?: Map<number, string>;
  isHidden?: boolean;
}

/** A sheet, or a text as one separator divides it. */
export interface Table {
  separator?: string;
  sheet?: string;
  rows(): AsyncIterable<TableRow>;
}

export interface Header extends TableRow {
  table: Table;
  columns: Columns;
}

export const namesGoods = ({ carton, sku, location }: Columns): boolean =>
  carton.length + sku.length + location.length > 0;

/** Of the first rows of all readings of one table, the one that names the most fields. Title rows name fewer. */
export async function findHeader(tables: readonly Table[], source: Source): Promise<Header | undefined> {
  const rank = ({ columns, cells }: Header): number =>
    fieldsIn(columns).length +
    (columns.carton.length + columns.sku.length > 0 ? FIELDS.length : 0) -
    1 / (1 + cells.length);
  let best: Header | undefined;
  let failure: unknown;
  for (const table of tables) {
    let rows = 0;
    try {
      for await (const row of table.rows()) {
        if (row.cells.every((cell) => cell === '')) continue;
        const header = { ...row, table, columns: columnsOf(row.cells, source.columns) };
        const isSame = best?.table === table && fieldsIn(best.columns).join() === fieldsIn(header.columns).join();
        // A row of data that repeats the header, or holds a heading, must not take its place.
        const isData = isSame && (best?.cells.filter(Boolean).length ?? 0) > 1;
        if (!best || (rank(header) > rank(best) && !isData)) best = header;
        if (++rows > PICK_LIST_LIMITS.titleRows) break;
      }
    } catch (error) {
      failure ??= error;
    }
  }
  if (!best && failure) throw failure;
  return best;
}

/** Why no list can be read under this header. */
export function headerFlaw({ cells, columns }: Header, source: Source): string | undefined {
  return lackingColumn(cells, source.columns, source.hasDefaultBay) ?? twiceNamed(cells, columns);
}

/** Whether a stray quotation mark has drawn the rows below it into one cell. */
function swallowsRows({ cells }: TableRow, { cells: headings, table: { separator } }: Header): boolean {
  const last = cells.findIndex((cell) => cell.includes('\n'));
  if (last < 0 || separator === undefined) return false;
  // The row that a stray mark ends in goes on after the cell.
  const below = cells.slice(last).join(separator).split('\n').slice(1);
  return below.every((text) => text === '' || text.split(separator).length >= headings.length);
}

export const isBareTotal = (text: string): boolean => TOTAL.test(text) && /^[ :.=]*$/.test(text.replace(TOTAL, ''));

/** A line for the customer "Total Care", or for the SKU "SUM-X", is no total. */
function isTotal(first: string, { carton, sku, bay }: Row['cells']): boolean {
  if (bay || !TOTAL.test(first) || /\d/.test(first)) return false;
  const goods = carton || sku;
  return !goods || isBareTotal(first) || (goods === first && /^[ :]/.test(first.replace(TOTAL, '')));
}

const shown = ({ cells }: TableRow, { table }: Header): string =>
  quoted(cells.filter(Boolean).join(table.separator ?? ', '));
const otherHeader = (first: number): string =>
  `it is a header, with other columns than that on line ${first}. Split the list.`;

function rowOf(row: TableRow, header: Header, source: Source): Row | undefined {
  const { line, cells, merged } = row;
  const { separator } = header.table;
  const first = cells.find((cell) => cell !== '');
  if (first === undefined) return undefined;
  const fields = fieldsIn(header.columns);
  const read = fields.map((field) => header.columns[field][0] as number);
  const own: Row['cells'] = Object.fromEntries(fields.map((field, at) => [field, cells[read[at] as number] ?? '']));

  const named = /\d/.test(own.carton || own.sku || own.location || '') ? undefined : columnsOf(cells, source.columns);
  if (named && fields.every((field, at) => named[field][0] === read[at])) return undefined;
  if (named && namesGoods(named) && fieldsIn(named).length > 1) {
    // No option accepts this, since the lines below it would be read by the wrong headings.
    source.problems.add(line, otherHeader(header.line));
    return undefined;
  }
  // A location alone may head a group of lines.
  const isBlank = fields.every(
    (field) => own[field] === '' || (field === 'location' && !/\d\D+\d/.test(own[field] ?? '')),
  );
  if (/^(#|\/\/) /.test(cells[0] ?? '') || isTotal(first, own) || isBlank) {
    source.warnings.add(line, `passed over, as it orders nothing: ${shown(row, header)}.`);
    return undefined;
  }
  if (swallowsRows(row, header)) {
    source.problems.add(
      line,
      'a quotation mark opens a cell that takes in the lines below it. Close it, or remove it.',
    );
    return undefined;
  }
  if (separator !== undefined && cells.slice(header.cells.length).some((cell) => cell !== '')) {
    const flaw = `it has ${cells.length} cells, and the header has ${header.cells.length}. Put a cell that holds ${quoted(separator)} in quotation marks.`;
    return { line, cells: own, flaw };
  }

  if (isBareTotal(first) && !read.includes(cells.indexOf(first))) {
    const flaw = `it begins with ${quoted(first)}, like a row of sums, yet has a bay. Remove the row, or else that word.`;
    return { line, cells: own, flaw };
  }

  if (row.isHidden) source.warnings.add(line, 'the row is hidden or filtered out, and is picked like any other.');
  // One quantity over several rows could be for each, or for all.
  for (const [at, field] of fields.entries()) {
    if (field !== 'quantity') own[field] ||= merged?.get(read[at] as number) ?? '';
  }
  if (own.quantity !== undefined) return { line, cells: own };
  const unread = cells.flatMap((text, at): [string | number, string][] =>
    text === '' || read.includes(at) ? [] : [[header.cells[at] || at + 1, text]],
  );
  return { line, cells: own, unread };
}

/** What stands above the header is left out, so it must be no list, such as one that was sorted with its header. */
function checkTitles(rows: readonly TableRow[], header: Header, source: Source): void {
  const isLineUnder = (columns: Columns, { cells }: TableRow): boolean => {
    const [carton, sku, bay, quantity, location] = FIELDS.map(
      (field) => columns[field].map((at) => cells[at] ?? '')[0],
    );
    return /\d/.test(carton || sku || location || '') && bay !== '' && (!quantity || /^\d/.test(quantity));
  };
  for (const [at, row] of rows.entries()) {
    const [columns, next] = [columnsOf(row.cells, source.columns), rows[at + 1]];
    if (next && isLineUnder(columns, next)) {
      source.problems.add(header.line, otherHeader(row.line));
      return;
    }
    if (row.cells.filter(Boolean).length > 1 && isLineUnder(header.columns, row))
      source.warnings.add(row.line, `passed over, as it stands above the header: ${shown(row, header)}.`);
  }
}

export async function* rowsBelow(header: Header, source: Source): AsyncGenerator<Row> {
  const flaw = headerFlaw(header, source);
  if (flaw) throw new InputError(`${source.name}: line ${header.line}: ${flaw}`);
  const above: TableRow[] = [];
  for await (const each of header.table.rows()) {
    if (each.line < header.line && each.cells.some(Boolean)) above.push(each);
    if (each.line === header.line) checkTitles(above, header, source);
    const row = each.line > header.line ? rowOf(each, header, source) : undefined;
    if (row) yield row;
  }
}
