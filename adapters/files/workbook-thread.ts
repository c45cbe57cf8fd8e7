import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { z } from 'zod';
import { InputError } from '../input-error.ts';
import { counted, megabytes } from './limits.ts';
import { PICK_LIST_LIMITS as MAX } from './pick-list-problems.ts';

const sheetSchema = z.object({
  name: z.string(),
  hidden: z.number().default(0),
  /** These two are JSON in pieces, since taking in a large object would hold up the thread that gets it. */
  cells: z.array(z.string()),
  spans: z.array(z.string()),
});

/** A cell's address, its value, its number format, and whether it has a formula. */
export const cellsSchema = z.array(
  z.tuple([z.string(), z.union([z.string(), z.number(), z.boolean()]).nullable(), z.string(), z.boolean()]),
);
/** A merged range such as "A1:A3", or the first and last of some hidden rows. */
export const spansSchema = z.array(z.union([z.string(), z.tuple([z.number(), z.number()])]));

export type PackedSheet = z.infer<typeof sheetSchema>;

interface Assignment {
  bytes: Uint8Array;
  characters: number;
}

/**
 * The thread runs the text of this function, so it needs no file of its own. It can use nothing outside itself, and
 * may name no inner function, which a compiler would wrap in a helper. It answers null if the cells hold too much.
 */
async function convert(
  { convertBinary }: typeof import('@borgar/xlsx-convert'),
  { parentPort, workerData }: typeof import('node:worker_threads'),
): Promise<void> {
  const { bytes, characters }: Assignment = workerData;
  const options = { cellFormulas: true, skipMerged: false, skipStyledEmptyCells: true, reportUnsupported: false };
  const { sheets, styles } = await convertBinary(Buffer.from(bytes), 'list.xlsx', options);
  let room = characters;
  const packed: PackedSheet[] = [];
  for (const sheet of sheets) {
    const cells = Object.entries(sheet.cells).flatMap(([address, { v = null, s = 0, f }]) => {
      const format = typeof v === 'number' ? (styles?.[s]?.numberFormat ?? '') : '';
      room -= String(v ?? '').length + Math.max(0, format.length - 64);
      return v === '' || (v === null && f === undefined) ? [] : [[address, v, format, f !== undefined]];
    });
    if (room < 0) return parentPort?.postMessage(null);
    const hidden = (sheet.rows ?? []).filter(({ size }) => size === 0).map(({ start, end }) => [start, end]);
    const [cellPieces = [], spanPieces = []] = [cells, [...(sheet.merges ?? []), ...hidden]].map((items) =>
      Array.from({ length: Math.ceil(items.length / 1000) }, (_, at) =>
        JSON.stringify(items.slice(at * 1000, (at + 1) * 1000)),
      ),
    );
    packed.push({ name: sheet.name, hidden: sheet.hidden ?? 0, cells: cellPieces, spans: spanPieces });
  }
  parentPort?.postMessage(packed);
}

export const tooMuchText = (name: string): InputError =>
  new InputError(`${name}: as text, its cells pass the limit of ${megabytes(MAX.bytes)}.`);

/** Converting takes seconds in one piece. A robot may be driving meanwhile, and a stop must not wait for it. */
export async function convertInThread(bytes: Uint8Array, name: string): Promise<PackedSheet[]> {
  const converter = JSON.stringify(import.meta.resolve('@borgar/xlsx-convert'));
  const script = `import(${converter}).then((loaded) => (${convert})(loaded, require('node:worker_threads')))`;
  const worker = new Worker(script, {
    eval: true,
    execArgv: [],
    workerData: { bytes, characters: MAX.bytes } satisfies Assignment,
    resourceLimits: { maxOldGenerationSizeMb: MAX.workbookMegabytes },
  });
  try {
    const [answer] = await once(worker, 'message', { signal: AbortSignal.timeout(MAX.workbookSeconds * 1000) });
    if (answer === null) throw tooMuchText(name);
    return z.array(sheetSchema).parse(answer);
  } catch (cause) {
    const limits: Record<string, string> = {
      ABORT_ERR: `${MAX.workbookSeconds} s`,
      ERR_WORKER_OUT_OF_MEMORY: `${counted(MAX.workbookMegabytes)} MB of memory`,
    };
    const limit = limits[(cause as NodeJS.ErrnoException).code ?? ''];
    if (!limit) throw cause;
    throw new InputError(`${name}: takes more than the limit of ${limit} to read. Save the sheet as CSV.`, { cause });
  } finally {
    await worker.terminate();
  }
}
