import { plainHeading, type Row } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS, quoted } from './pick-list-problems.ts';
import type { Source } from './pick-list-source.ts';

/** A number as people write a count: "2", "2,0", "1 200", "x2", "ca. 2", "2 pcs". One letter makes it a place: "2B". */
const NUMBER = /^(?:['x×*~]|\p{L}+[.:])? ?([-+]?\d+(?:[.,' ]\d+)*(?:e\+?\d+)?)(?![a-wyz]$)[\p{L}×.() ]*$/iu;
const GROUPED = /^\d{1,3}(?:[.,' ]\d{3})+(?=(?:[.,]0{1,2})?$)/;
const NUMBER_WORD = /^(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\b/i;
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

/** Whether the cell, read as the quantity, could ask for something other than one carton. */
function couldCount(cell: string, isHeadedAsCount: boolean): boolean {
  const text = cell.normalize('NFKC');
  const number = numberIn(text);
  if (number === 1) return false;
  return isHeadedAsCount || NUMBER_WORD.test(text) || (Number.isInteger(number) && number <= PICK_LIST_LIMITS.picks);
}

/** Finds the columns in which a count could be lost. It goes by their cells, since a heading can be anything. */
export class UnreadCounts {
  readonly #source: Source;
  readonly #headedAsCount = new Map<string, boolean>();
  readonly #refused = new Set<string | number>();
  readonly #warned = new Set<string | number>();

  constructor(source: Source) {
    this.#source = source;
  }

  note({ line, cells, unread = [] }: Row): void {
    const { columns, problems, warnings } = this.#source;
    if (columns.quantity === '' || !(cells.carton || cells.sku)) return;
    // A named carton is one carton, whatever stands beside it.
    const [told, remarks] = cells.carton ? [this.#warned, warnings] : [this.#refused, problems];
    for (const [column, text] of unread) {
      if (text === '' || told.has(column)) continue;
      const isHeadedAsCount = typeof column === 'string' && this.#isHeadedAsCount(column);
      if ((cells.carton && !isHeadedAsCount) || !couldCount(text, isHeadedAsCount)) continue;
      told.add(column);
      const name = typeof column === 'string' ? `the column ${quoted(column)}` : `column ${column}, with no heading,`;
      const found = `${name} is not read, and its ${quoted(text)} could be a quantity.`;
      remarks.add(line, cells.carton ? `${found} The line is the one carton that it names.` : `${found} ${REMEDY}`);
    }
  }

  #isHeadedAsCount(heading: string): boolean {
    const known = this.#headedAsCount.get(heading) ?? COUNT_HEADING.test(plainHeading(heading));
    this.#headedAsCount.set(heading, known);
    return known;
  }
}
