import { Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { InputError } from '../input-error.ts';
import type { Row } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS } from './pick-list-problems.ts';
import { cleanCell, piecesOf, type Source } from './pick-list-source.ts';
import { findHeader, rowsBelow, type Table, type TableRow } from './pick-list-table.ts';

const SEPARATORS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^\s*"?sep=([^\n"])"?[,;\t| ]*(?:\n|$)/i;

/** Ends with an InputError at a row that is not CSV. */
async function* rowsOf(name: string, text: string, separator: string): AsyncGenerator<TableRow> {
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

export function csvTables(name: string, given: string): Table[] {
  const [declaration = '', declared] = SEPARATOR_LINE.exec(given) ?? [];
  const text = declaration.replace(/[^\n]/g, '') + given.slice(declaration.length);
  return (declared ? [declared] : SEPARATORS).map((separator) => ({
    separator,
    rows: () => rowsOf(name, text, separator),
  }));
}

/** The rows of CSV or TSV, below whatever stands above its header. */
export async function* csvRows(source: Source, text: string): AsyncGenerator<Row> {
  const header = await findHeader(csvTables(source.name, text), source);
  if (header) yield* rowsBelow(header, source);
}
