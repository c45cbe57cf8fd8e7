import { plainHeading, type Row } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS, quoted } from './pick-list-problems.ts';
import { type Source, UNSAVED_FORMULA } from './pick-list-source.ts';

/** A number as people write a count: "2", "2,0", "1 200", "x2", "ca. 2", "2 pcs". One letter makes it a place: "2B". */
const NUMBER = /^(?:['x×*~]|\p{L}+[.:])? ?([-+]?\d+(?:[.,' ]\d+)*(?:e\+?\d+)?)(?![a-wyz]$)[\p{L}×.() ]*$/iu;
const GROUPED = /^\d{1,3}(?:[.,' ]\d{3})+(?=(?:[.,]0{1,2})?$)/;
const NUMBER_WORD = /^(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b/i;
const FORMULA_ERROR = /^#(?:N\/A|[A-Z/0]+[!?])$/;
/** Under these, even a cell that is no number may stand for a count. */
const COUNT_HEADING =
  /qty|^q.{0,3}n.{0,3}t|^(pcs|pieces|units|count|amount|cartons|cases|menge|anzahl|cantidad|aantal)$/;

const REMEDY =
  'If it counts cartons, map it as the quantity (--column quantity=HEADING). ' +
  'If each line is one carton, leave the quantity unread (--column quantity=).';

function numberIn(text: string): number {
  const [, digits] = NUMBER.exec(text) ?? [];
  if (digits === undefined) return Number.NaN;
  return Number(GROUPED.exec(digits)?.[0].replace(/\D/g, '') ?? digits.replace(',', '.'));
}

/** Whether the cell, by itself, could stand for a count. A formula that failed could stand for anything. */
function couldCount(text: string, number: number): boolean {
  if (Number.isInteger(number)) return number <= PICK_LIST_LIMITS.picks;
  return NUMBER_WORD.test(text) || FORMULA_ERROR.test(text) || text === UNSAVED_FORMULA;
}

interface Column {
  isHeadedAsCount: boolean;
  /** Once it has a 1, any other cell may be a count that was spoilt: "1.5", "about 2". */
  hasOne?: boolean;
  /** The first cell that is not 1. */
  other?: { line: number; text: string };
  isRefused?: boolean;
  isWarnedOf?: boolean;
}

function unreadIn(heading: string | number, text: string): string {
  const name = typeof heading === 'string' ? `the column ${quoted(heading)}` : `column ${heading}, with no heading,`;
  return `${name} is not read, and its ${quoted(text)} could be a quantity.`;
}

/** Finds the columns in which a count could be lost. It goes by their cells, since a heading can be anything. */
export class UnreadCounts {
  readonly #source: Source;
  readonly #columns = new Map<string | number, Column>();

  constructor(source: Source) {
    this.#source = source;
  }

  note({ line, cells, unread = [] }: Row): void {
    const { columns, problems, warnings } = this.#source;
    if (columns.quantity === '') return;
    for (const [heading, cell] of unread) {
      const column = this.#column(heading);
      if (cell === '' || column.isRefused) continue;
      const text = cell.normalize('NFKC');
      const number = numberIn(text);
      if (cells.carton) {
        // A named carton is one carton, whatever stands beside it.
        if (!column.isHeadedAsCount || column.isWarnedOf || number === 1) continue;
        column.isWarnedOf = true;
        warnings.add(line, `${unreadIn(heading, cell)} The line is the one carton that it names.`);
        continue;
      }
      const isCount = number !== 1 && (column.isHeadedAsCount || couldCount(text, number));
      if (number === 1) column.hasOne = true;
      else if (isCount || !column.other) column.other = { line, text: cell };
      if (!column.other || !(isCount || column.hasOne)) continue;
      column.isRefused = true;
      problems.add(column.other.line, `${unreadIn(heading, column.other.text)} ${REMEDY}`);
    }
  }

  #column(heading: string | number): Column {
    const column = this.#columns.get(heading) ?? { isHeadedAsCount: COUNT_HEADING.test(plainHeading(String(heading))) };
    this.#columns.set(heading, column);
    return column;
  }
}
