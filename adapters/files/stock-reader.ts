// Prints a stock file as JSON. stocking.ts runs it as a process, since a site loads at once and a workbook cannot.
import { InputError } from '../input-error.ts';
import { readStock } from './stock-file.ts';

const answer = await readStock(process.argv[2] ?? '').catch((error: unknown) => {
  if (error instanceof InputError) return { error: error.message };
  throw error;
});
process.stdout.write(JSON.stringify(answer));
