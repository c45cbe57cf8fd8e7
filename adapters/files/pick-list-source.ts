import { setImmediate } from 'node:timers/promises';
import type { ColumnMap } from './pick-list-columns.ts';
import type { Remarks } from './pick-list-problems.ts';

/** A list that is being read, whatever its format. */
export interface Source {
  name: string;
  columns: ColumnMap;
  hasDefaultBay: boolean;
  /** Any of these refuses the whole list. */
  problems: Remarks;
  warnings: Remarks;
}

/** The text of a workbook's cell whose formula was never calculated. */
export const UNSAVED_FORMULA = '(a formula with no saved value)';

const PIECE_CHARACTERS = 8192;

/** Whole lines, a few at a time. A robot may be driving meanwhile, and its monitor gets a turn between them. */
export async function* piecesOf(text: string): AsyncGenerator<string> {
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start + PIECE_CHARACTERS) + 1 || text.length;
    yield text.slice(start, end);
    start = end;
    await setImmediate();
  }
}

/** A cell without stray spaces, and without the marks that keep a spreadsheet from taking it for a number. */
export function cleanCell(cell: string): string {
  const bare = cell.replace(/[\u200b\u200e\u200f\u2060\ufeff]/g, '').trim();
  return (/^="(.*)"$/.exec(bare)?.[1] ?? bare.replace(/^'(?=\d+$)/, '')).trim();
}
