// Prints a stock file as JSON. stocking.ts runs it as a process, since a site loads at once and a workbook cannot.
import { InputError } from '../input-error.ts';
import { readBytes } from './bytes.ts';
import { PICK_LIST_LIMITS } from './pick-list-problems.ts';
import { parseStock } from './stock-file.ts';

const path = process.argv[2] ?? '';
try {
  process.stdout.write(JSON.stringify(await parseStock(readBytes(path, PICK_LIST_LIMITS.bytes), path)));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  process.stdout.write(JSON.stringify({ error: error.message }));
}
