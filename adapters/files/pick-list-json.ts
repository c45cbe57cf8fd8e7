import { InputError } from '../input-error.ts';
import { printable } from '../text.ts';
import { columnsOf, fieldsIn, lackingColumn, type Row, twiceNamed } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS } from './pick-list-problems.ts';
import { cleanCell, piecesOf, type Source } from './pick-list-source.ts';
import { isContainer } from './source.ts';

const MAX_KEYS = PICK_LIST_LIMITS.lineCharacters / 20;

function objectOn(text: string): Record<string, unknown> | string {
  try {
    // The lines of an array that has one object on each end with a comma.
    const value: unknown = JSON.parse(text.replace(/,$/, ''));
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
    return isObject ? (value as Record<string, unknown>) : 'it is not a JSON object.';
  } catch (error) {
    return `it is not one whole JSON object (${(error as Error).message}).`;
  }
}

/** A count may stand one level down, as in {"item": {"count": 2}}. */
function cellsUnder(key: string, value: unknown): [string, string][] {
  const isRecord = isContainer(value) && !Array.isArray(value);
  const named = isRecord ? Object.entries(value).map(([inner, each]) => [`${key}.${inner}`, each]) : [[key, value]];
  return named.flatMap(([name, each]): [string, string][] =>
    typeof each === 'string' || typeof each === 'number' ? [[String(name), cleanCell(String(each))]] : [],
  );
}

function rowOf(line: number, object: Record<string, unknown>, source: Source): Row {
  const keys = Object.keys(object);
  const columns = columnsOf(keys, source.columns);
  const cells: Row['cells'] = {};
  const flawed = (flaw: string): Row => ({ line, cells, flaw });
  const twice = twiceNamed(keys, columns);
  if (twice) return flawed(twice);
  for (const field of fieldsIn(columns)) {
    const value = object[keys[columns[field][0] as number] as string] ?? '';
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      return flawed(`the ${field} has more digits than a JSON number keeps. Put it in quotation marks.`);
    if (typeof value !== 'string' && typeof value !== 'number')
      return flawed(`the ${field} is neither text nor a number.`);
    cells[field] = cleanCell(String(value));
  }
  if (cells.quantity !== undefined) return { line, cells };
  const read = Object.values(columns).flat();
  return { line, cells, unread: keys.flatMap((key, at) => (read.includes(at) ? [] : cellsUnder(key, object[key]))) };
}

/** The rows of JSON Lines. Its keys are taken as a table's headings are, and a line may leave any out. */
export async function* jsonRows(source: Source, whole: string): AsyncGenerator<Row> {
  const keys = new Set<string>();
  let line = 0;
  let first: number | undefined;
  let firstFlaw: string | undefined;
  for await (const piece of piecesOf(whole)) {
    for (const text of piece.replace(/\n$/, '').split('\n').map(cleanCell)) {
      line += 1;
      if (/^(?:[[\]]?$|#|\/\/)/.test(text)) continue;
      const object = objectOn(text);
      if (typeof object === 'string') {
        firstFlaw ??= printable(`${source.name}: line ${line}: ${object}`);
        yield { line, cells: {}, flaw: object };
        continue;
      }
      yield rowOf(line, object, source);
      first ??= line;
      for (const key of Object.keys(object)) if (keys.size < MAX_KEYS) keys.add(key);
    }
  }
  if (first === undefined) {
    const how = `Write one object on each line; for an array, jq -c '.[]' does that.`;
    throw new InputError([firstFlaw, `${source.name}: is not JSON Lines. ${how}`].filter(Boolean).join('\n'));
  }
  const lack = lackingColumn([...keys], source.columns, source.hasDefaultBay);
  if (lack) throw new InputError(`${source.name}: line ${first}: ${lack}`);
}
