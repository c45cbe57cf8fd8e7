import { Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { InputError } from '../input-error.ts';
import {
  type Columns,
  columnsOf,
  fieldsIn,
  lackingColumn,
  type Row,
  twiceNamed,
  unreadCount,
} from './pick-list-columns.ts';
import { PICK_LIST_LIMITS, quoted } from './pick-list-problems.ts';
import { cleanCell, piecesOf, type Source } from './pick-list-source.ts';

const SEPARATORS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^\s*"?sep=([^\n"])"?[,;\t| ]*(?:\n|$)/i;
const TOTAL = /^(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt)\b/i;

interface TableRow {
  /** The one on which it begins. */
  line: number;
  cells: string[];
}

interface Header extends TableRow {
  separator: string;
  columns: Columns;
}

/** Ends with an InputError at a row that is not CSV. */
async function* rowsOf({ name, text }: Source, separator: string): AsyncGenerator<TableRow> {
  // The parser drops the rows that it still holds when it fails, so they are taken from it as they come.
  const ready: TableRow[] = [];
  let line = 1;
  const parser = parse({
    delimiter: separator,
    record_delimiter: '\n',
    relax_quotes: true,
    relax_column_count: true,
    ltrim: true,
    max_record_size: 4 * PICK_LIST_LIMITS.lineCharacters,
    on_record: (cells: string[], { lines }) => {
      ready.push({ line, cells: cells.map(cleanCell) });
      line = lines + 1;
      return cells;
    },
  });
  // It would keep the quotes of a quoted cell that spaces follow.
  const afterQuote = new RegExp(`"[ \\u00a0]+(?=\\u{${separator.codePointAt(0)?.toString(16)}}|$)`, 'gmu');
  const pieces = Readable.from(piecesOf(text)).map((piece: string) => piece.replace(afterQuote, '"'));
  try {
    for await (const _ of pieces.pipe(parser)) yield* ready.splice(0);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    yield* ready;
    throw new InputError(`${name}: line ${line}: a quotation mark opens a cell, and none closes it.`, { cause: error });
  } finally {
    pieces.destroy();
  }
}

/** Of all first rows under all separators, the one that names the most fields. Title rows name fewer. */
async function findHeader(source: Source, separators: readonly string[]): Promise<Header> {
  const rank = ({ columns, cells }: Header): number =>
    fieldsIn(columns).length + (columns.carton.length + columns.sku.length > 0 ? 4 : 0) - 1 / (1 + cells.length);
  let best: Header | undefined;
  let failure: unknown;
  for (const separator of separators) {
    let rows = 0;
    try {
      for await (const row of rowsOf(source, separator)) {
        if (row.cells.every((cell) => cell === '')) continue;
        const header = { ...row, separator, columns: columnsOf(row.cells, source.columns) };
        const isSame =
          best?.separator === separator && fieldsIn(best.columns).join() === fieldsIn(header.columns).join();
        // A row of data that repeats the header, or holds a heading, must not take its place.
        const isData = isSame && (best?.cells.filter(Boolean).length ?? 0) > 1;
        if (!best || (rank(header) > rank(best) && !isData)) best = header;
        if (++rows > PICK_LIST_LIMITS.titleRows) break;
      }
    } catch (error) {
      failure ??= error;
    }
  }
  const lack = best && lackingColumn(best.cells, source.columns, source.hasDefaultBay);
  if (!best) throw failure ?? new InputError(`${source.name}: holds no lines to pick.`);
  const flaw = lack ?? twiceNamed(best.cells, best.columns);
  if (flaw) throw new InputError(`${source.name}: line ${best.line}: ${flaw}`);
  return best;
}

/** Whether a stray quotation mark has drawn the rows below it into one cell. */
function swallowsRows({ cells }: TableRow, { cells: headings, separator }: Header): boolean {
  const isRow = (text: string): boolean => text.split(separator).length >= headings.length;
  const last = cells.findIndex((cell) => cell.includes('\n'));
  if (last < 0) return false;
  // The row that a stray mark ends in goes on after the cell.
  const below = cells.slice(last).join(separator).split('\n').slice(1);
  return below.every((text) => text === '' || isRow(text));
}

function rowOf(row: TableRow, header: Header, { problems, warnings, columns: map }: Source): Row | undefined {
  const { line, cells } = row;
  const first = cells.find((cell) => cell !== '');
  if (first === undefined) return undefined;
  const fields = fieldsIn(header.columns);
  const isHeader = ([a, b]: [Columns, Columns]): boolean => fields.every((field) => a[field][0] === b[field][0]);
  const own = Object.fromEntries(fields.map((field) => [field, cells[header.columns[field][0] as number] ?? '']));
  if (!/\d/.test(own.carton ?? own.sku ?? '') && isHeader([columnsOf(cells, map), header.columns])) return undefined;

  const isNote = /^(#|\/\/) /.test(cells[0] ?? '') || (TOTAL.test(first) && !/\d/.test(first) && !own.bay);
  if (isNote || fields.every((field) => own[field] === '')) {
    warnings.add(line, `passed over, as it orders nothing: ${quoted(cells.filter(Boolean).join(header.separator))}.`);
  } else if (cells.slice(header.cells.length).some((cell) => cell !== '')) {
    problems.add(
      line,
      `it has ${cells.length} cells, and the header has ${header.cells.length}. Put a cell that holds ${quoted(header.separator)} in quotation marks.`,
    );
  } else if (swallowsRows(row, header)) {
    problems.add(line, 'a quotation mark opens a cell that takes in the lines below it. Close it, or remove it.');
  } else {
    return { line, cells: own };
  }
  return undefined;
}

/** The rows of CSV or TSV, below whatever stands above its header. */
export async function* tableRows(given: Source): AsyncGenerator<Row> {
  const [declaration = '', declared] = SEPARATOR_LINE.exec(given.text) ?? [];
  const source = { ...given, text: declaration.replace(/[^\n]/g, '') + given.text.slice(declaration.length) };
  const header = await findHeader(source, declared ? [declared] : SEPARATORS);
  const unread = unreadCount(header.cells, source.columns);
  if (unread) source.warnings.add(header.line, unread);
  for await (const each of rowsOf(source, header.separator)) {
    const row = each.line > header.line ? rowOf(each, header, source) : undefined;
    if (row) yield row;
  }
}
