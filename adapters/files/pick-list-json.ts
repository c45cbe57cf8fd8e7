import { InputError } from '../input-error.ts';
import { columnsOf, fieldsIn, lackingColumn, type Row, twiceNamed, unreadCount } from './pick-list-columns.ts';
import { PICK_LIST_LIMITS } from './pick-list-problems.ts';
import { cleanCell, piecesOf, type Source } from './pick-list-source.ts';

const MOST_KEYS = PICK_LIST_LIMITS.lineCharacters / 20;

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

/** The row, or what is wrong with it. */
function rowOf(line: number, object: Record<string, unknown>, source: Source): Row | string {
  const keys = Object.keys(object);
  const columns = columnsOf(keys, source.columns);
  const twice = twiceNamed(keys, columns);
  if (twice) return twice;
  const cells: Row['cells'] = {};
  for (const field of fieldsIn(columns)) {
    const value = object[keys[columns[field][0] as number] as string] ?? '';
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      return `the ${field} has more digits than a JSON number keeps. Put it in quotation marks.`;
    if (typeof value !== 'string' && typeof value !== 'number') return `the ${field} is neither text nor a number.`;
    cells[field] = cleanCell(String(value));
  }
  return { line, cells };
}

/** The rows of JSON Lines. Its keys are taken as a table's headings are, and a line may leave any out. */
export async function* jsonRows(source: Source): AsyncGenerator<Row> {
  const keys = new Set<string>();
  let line = 0;
  let first: number | undefined;
  for await (const piece of piecesOf(source.text)) {
    for (const text of piece.replace(/\n$/, '').split('\n').map(cleanCell)) {
      line += 1;
      if (/^(?:[[\]]?$|#|\/\/)/.test(text)) continue;
      const object = objectOn(text);
      const row = typeof object === 'string' ? object : rowOf(line, object, source);
      if (typeof row === 'string') source.problems.add(line, row);
      else yield row;
      if (typeof object === 'string') continue;
      first ??= line;
      for (const key of Object.keys(object)) if (keys.size < MOST_KEYS) keys.add(key);
    }
  }
  if (first === undefined) {
    const how = `Write one object on each line; for an array, jq -c '.[]' does that.`;
    throw new InputError(
      [...source.problems.list().slice(0, 1), `${source.name}: is not JSON Lines. ${how}`].join('\n'),
    );
  }
  const lack = lackingColumn([...keys], source.columns, source.hasDefaultBay);
  if (lack) throw new InputError(`${source.name}: line ${first}: ${lack}`);
  const unread = unreadCount([...keys], source.columns);
  if (unread) source.warnings.add(first, unread);
}
