import { InputError } from '../input-error.ts';
import { readBytes } from './bytes.ts';
import { counted, megabytes } from './limits.ts';
import { type ColumnMap, checkColumnMap, FIELDS, type Row } from './pick-list-columns.ts';
import { jsonRows } from './pick-list-json.ts';
import { PICK_LIST_LIMITS as MOST, quoted, Remarks } from './pick-list-problems.ts';
import { piecesOf, type Source } from './pick-list-source.ts';
import { tableRows } from './pick-list-table.ts';
import { decodeText } from './text.ts';

export interface PickListOptions {
  /** What messages and the log call the list. */
  name?: string;
  columns?: ColumnMap;
  /** For the lines that name none. */
  bay?: string;
}

/** One line as it was written. It has a carton, a SKU or both, and no name has been looked up yet. */
export interface ListLine {
  line: number;
  carton?: string;
  sku?: string;
  bay: string;
  quantity: number;
}

export interface PickList {
  name: string;
  lines: ListLine[];
  warnings: string[];
}

/** The first bytes of .xlsx and .ods, and of .xls. */
const WORKBOOK = /^(504b0304|d0cf11e0)/;
/** After any blank lines and comments. */
const JSON_START = /^(?:[^\S\n]*(?:(?:#|\/\/).*|\[[^\S\n]*)?\n)*[^\S\n]*(?:\[[^\S\n]*)?\{\s*["'}]/;
const SNIFFED_CHARACTERS = 4096;
/** Around a list that was copied out of a chat or a wiki. */
const CODE_FENCE = /^```\w*$/gm;

function quantityOf(text: string): number | string {
  if (text === '') return 1;
  const plain = text.normalize('NFKC');
  if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(plain))
    return `the quantity ${quoted(text)} could hold a decimal mark or a thousands mark. Write it without either.`;
  const count = /^\+?\d+(?:[.,]\d*)?(?:e\+?\d+)?$/i.test(plain) ? Number(plain.replace(',', '.')) : 0;
  return Number.isInteger(count) && count >= 1
    ? count
    : `the quantity ${quoted(text)} is not a whole number of cartons, from 1 up.`;
}

/** The line, or what is wrong with it. */
function lineOf({ line, cells }: Row, defaultBay: string | undefined): ListLine | string {
  const long = FIELDS.find((field) => (cells[field]?.length ?? 0) > MOST.cellCharacters);
  if (long) return `the ${long} has more than ${MOST.cellCharacters} characters.`;
  const broken = FIELDS.find((field) => cells[field]?.includes('\n'));
  if (broken) return `the ${broken} runs over several lines. Look for a stray quotation mark.`;
  const { carton, sku } = cells;
  const bay = cells.bay || defaultBay;
  const quantity = quantityOf(cells.quantity ?? '');
  if (!carton && !sku) return 'it names no carton and no SKU.';
  if (!bay) return 'it names no bay. Fill it in, or give a bay for such lines (--bay).';
  if (typeof quantity === 'string') return quantity;
  if (carton && quantity > 1)
    return `it names the one carton ${quoted(carton)}, with a quantity of ${quantity}. Order several by SKU alone.`;
  return { line, ...(carton && { carton }), ...(sku && { sku }), bay, quantity };
}

async function checkLengths({ name, text }: Source): Promise<void> {
  let line = 0;
  for await (const piece of piecesOf(text)) {
    for (const { length } of piece.replace(/\n$/, '').split('\n')) {
      if (++line > MOST.lines)
        throw new InputError(`${name}: has more than the limit of ${counted(MOST.lines)} lines.`);
      if (length > MOST.lineCharacters)
        throw new InputError(
          `${name}: line ${line}: it is longer than the limit of ${counted(MOST.lineCharacters)} characters.`,
        );
    }
  }
}

function textOf(bytes: Uint8Array, name: string): string {
  if (bytes.length > MOST.bytes) throw new InputError(`${name}: is larger than the limit of ${megabytes(MOST.bytes)}.`);
  if (WORKBOOK.test(Buffer.from(bytes.subarray(0, 4)).toString('hex')))
    throw new InputError(`${name}: is a workbook or an archive, not text. Save the sheet as CSV.`);
  const text = decodeText(bytes, name).replace(CODE_FENCE, '');
  // Programs that descend from DOS end a file with Ctrl-Z.
  return text.endsWith('\x1a') ? text.slice(0, -1) : text;
}

/** Reads CSV, TSV or JSON Lines, told apart by their content. Throws an InputError that lists the lines at fault. */
export async function parsePickList(bytes: Uint8Array, options: PickListOptions = {}): Promise<PickList> {
  const { name = 'pick list', columns = {} } = options;
  const bay = options.bay?.trim();
  checkColumnMap(columns);
  const [problems, warnings] = [new Remarks(name), new Remarks(name)];
  const source: Source = { name, text: textOf(bytes, name), columns, hasDefaultBay: Boolean(bay), problems, warnings };
  await checkLengths(source);

  const lines: ListLine[] = [];
  let picks = 0;
  const isJson = JSON_START.test(source.text.slice(0, SNIFFED_CHARACTERS));
  for await (const row of isJson ? jsonRows(source) : tableRows(source)) {
    const line = lineOf(row, bay);
    if (typeof line === 'string') {
      problems.add(row.line, line);
      continue;
    }
    if (row.cells.quantity === '' && !line.carton) warnings.add(row.line, 'the quantity is empty, and is taken as 1.');
    lines.push(line);
    picks += line.quantity;
    if (picks > MOST.picks)
      throw new InputError(
        `${name}: line ${row.line}: the list passes the limit of ${counted(MOST.picks)} cartons here.`,
      );
  }
  problems.throwIfAny();
  if (lines.length === 0) throw new InputError(`${name}: holds no lines to pick.`);
  return { name, lines, warnings: warnings.list() };
}

export async function readPickList(path: string, options: PickListOptions = {}): Promise<PickList> {
  return parsePickList(readBytes(path, MOST.bytes), { name: path, ...options });
}
