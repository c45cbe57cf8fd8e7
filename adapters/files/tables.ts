import { InputError } from '../input-error.ts';
import { counted, megabytes } from './limits.ts';
import { csvTables } from './pick-list-csv.ts';
import { PICK_LIST_LIMITS as MAX } from './pick-list-problems.ts';
import { piecesOf } from './pick-list-source.ts';
import type { Table } from './pick-list-table.ts';
import { decodeText } from './text.ts';

/** The first bytes of .xlsx, and of .xls or an encrypted workbook. */
const [ZIP, COMPOUND_FILE] = ['504b0304', 'd0cf11e0'];
/** Around a list that was copied out of a chat or a wiki. */
const CODE_FENCE = /^```\w*$/gm;

async function checkLengths(name: string, text: string): Promise<void> {
  let line = 0;
  for await (const piece of piecesOf(text)) {
    for (const { length } of piece.replace(/\n$/, '').split('\n')) {
      if (++line > MAX.lines) throw new InputError(`${name}: has more than the limit of ${counted(MAX.lines)} lines.`);
      if (length > MAX.lineCharacters)
        throw new InputError(
          `${name}: line ${line}: it is longer than the limit of ${counted(MAX.lineCharacters)} characters.`,
        );
    }
  }
}

/** Throws for a file that is too large, or is a workbook which cannot be read. */
export function isWorkbook(bytes: Uint8Array, name: string): boolean {
  if (bytes.length > MAX.bytes) throw new InputError(`${name}: is larger than the limit of ${megabytes(MAX.bytes)}.`);
  const start = Buffer.from(bytes.subarray(0, 4)).toString('hex');
  if (start === COMPOUND_FILE)
    throw new InputError(`${name}: is an .xls workbook, or has a password. Save it as .xlsx or CSV, without one.`);
  return start === ZIP;
}

export async function tableText(bytes: Uint8Array, name: string): Promise<string> {
  const unfenced = decodeText(bytes, name).replace(CODE_FENCE, '');
  // Programs that descend from DOS end a file with Ctrl-Z.
  const text = unfenced.endsWith('\x1a') ? unfenced.slice(0, -1) : unfenced;
  await checkLengths(name, text);
  return text;
}

/** The visible sheets of a workbook, or a text as each separator divides it. */
export async function tablesIn(bytes: Uint8Array, name: string): Promise<Table[]> {
  if (!isWorkbook(bytes, name)) return csvTables(name, await tableText(bytes, name));
  return (await import('./pick-list-sheets.ts')).sheetTables(bytes, name);
}
