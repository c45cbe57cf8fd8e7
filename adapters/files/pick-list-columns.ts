import { InputError } from '../input-error.ts';
import { didYouMean } from '../text.ts';
import { quoted } from './pick-list-problems.ts';

export const FIELDS = ['carton', 'sku', 'bay', 'quantity', 'location'] as const;
export type Field = (typeof FIELDS)[number];

/** For a field, the heading of the column that holds it. An empty heading leaves the field unread. */
export type ColumnMap = Partial<Record<Field, string>>;

/** For a field, the columns that could hold it. */
export type Columns = Record<Field, number[]>;

/** The text of each field on one line of a list. */
export interface Row {
  line: number;
  cells: Partial<Record<Field, string>>;
  /** If it has no quantity: its other cells, each with its heading or else the number of its column. */
  unread?: [column: string | number, text: string][];
  /** What is wrong with its form, if that spoils no other line. */
  flaw?: string;
}

const OTHER_HEADINGS: Record<Field, RegExp> = {
  carton: /^carton(id|no|nr|number)$/,
  sku: /^sku(id|no|nr|number|code)$/,
  bay: /^(bay(id|no|nr|number)|(to|target|destination)bay)$/,
  quantity: /^(qty|(pick|order)(qty|quantity))$/,
  location: /^(location(id|code)|(from|source|pick)location)$/,
};

export function plainHeading(heading: string): string {
  const plain = heading.normalize('NFKC').toLowerCase();
  return plain.replace(/[^\p{L}\p{N}]/gu, '') || plain.trim();
}

/** Hides neither a typing slip in a field's name, nor one column given for two fields. */
export function checkColumnMap(map: ColumnMap): void {
  for (const field of Object.keys(map)) {
    if (!FIELDS.some((known) => known === field))
      throw new InputError(
        `A column cannot be mapped to ${quoted(field)}.${didYouMean(field, FIELDS)} The fields are ${FIELDS.join(', ')}.`,
      );
  }
  const headings = Object.values(map).filter(Boolean).map(plainHeading);
  if (new Set(headings).size < headings.length) throw new InputError('One column is mapped to two fields.');
}

export function columnsOf(headings: readonly string[], map: ColumnMap): Columns {
  const plain = headings.map(plainHeading);
  const mapped = FIELDS.flatMap((field) => (map[field] ? [plainHeading(map[field])] : []));
  const where = (fits: (heading: string) => boolean): number[] =>
    plain.flatMap((heading, index) => (heading !== '' && fits(heading) ? [index] : []));
  const find = (field: Field): number[] => {
    const given = map[field];
    if (given !== undefined) return where((heading) => heading === plainHeading(given));
    const exact = where((heading) => heading === field && !mapped.includes(heading));
    return exact.length > 0 ? exact : where((each) => OTHER_HEADINGS[field].test(each) && !mapped.includes(each));
  };
  return {
    carton: find('carton'),
    sku: find('sku'),
    bay: find('bay'),
    quantity: find('quantity'),
    location: find('location'),
  };
}

export function fieldsIn(columns: Columns): Field[] {
  return FIELDS.filter((field) => columns[field].length > 0);
}

export function twiceNamed(headings: readonly string[], columns: Columns): string | undefined {
  const field = FIELDS.find((each) => columns[each].length > 1);
  const names = field && columns[field].slice(0, 2).map((index) => quoted(headings[index] ?? ''));
  return names && `${names.join(' and ')} could both be the ${field}. Rename one.`;
}

/** Why a list with these headings cannot be read. */
export function lackingColumn(headings: readonly string[], map: ColumnMap, hasDefaultBay: boolean): string | undefined {
  const columns = columnsOf(headings, map);
  const named = headings.filter((heading) => heading.trim() !== '');
  const found = `It has ${named.slice(0, 12).map(quoted).join(', ') || 'no headings'}${named.length > 12 ? ' and more' : ''}.`;
  const unmet = FIELDS.find((field) => map[field] && columns[field].length === 0);
  if (unmet) return `there is no column ${quoted(map[unmet] ?? '')} for the ${unmet}. ${found}`;
  if (columns.carton.length + columns.sku.length + columns.location.length === 0)
    return `no column is headed "carton" or "sku". ${found} Add a header, or map a column (--column sku=HEADING).`;
  if (columns.bay.length === 0 && !hasDefaultBay)
    return `no column is headed "bay". ${found} Map a column (--column bay=HEADING), or give one bay for all lines (--bay).`;
  return undefined;
}
