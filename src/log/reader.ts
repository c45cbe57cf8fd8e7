import { Attribution } from './attribution.ts';
import { LogReadError } from './errors.ts';
import { LineStream } from './lines.ts';
import { parseRecord, type StoredRecord } from './record.ts';

export { LogReadError } from './errors.ts';
export type { StoredRecord } from './record.ts';
export { readSideFile } from './side-files.ts';

/** Reads the lines of a log in order, and gives the records of any known format as format 2 has them. */
export class RecordReader {
  readonly #attribution = new Attribution();

  /** The record on the next line, or the reason why there is none. */
  read(line: Buffer): StoredRecord | string {
    const record = parseRecord(line);
    return typeof record === 'string' ? record : this.#attribution.upgrade(record);
  }
}

export interface ReadOptions {
  /** Ends quietly at a last line that has no newline yet, as when a writer is at work. */
  allowTorn?: boolean;
}

/** Every record in order, in flat memory. It checks envelopes and numbering; hashes and signatures are the audit's. */
export async function* readRecords(dir: string, { allowTorn = false }: ReadOptions = {}): AsyncGenerator<StoredRecord> {
  const lines = new LineStream(dir);
  const reader = new RecordReader();
  let seq = 0;
  for await (const block of lines) {
    for (; block.advance(); seq++) {
      const record = reader.read(block.line());
      if (typeof record === 'string' || record.seq !== seq) {
        const cause = typeof record === 'string' ? record : `record ${record.seq} stands in its place`;
        throw new LogReadError('corrupt', `Record ${seq} of the log in ${dir} cannot be read: ${cause}.`);
      }
      yield record;
    }
  }
  if (lines.torn.length > 0 && !allowTorn) {
    throw new LogReadError('incomplete', `The log in ${dir} ends in the middle of record ${seq}.`);
  }
}
