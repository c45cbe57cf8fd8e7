import { z } from 'zod';
import { LineStream } from '../../log/lines.ts';
import { readSideFile } from '../../log/reader.ts';
import { parseRecord } from '../../log/record.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { type OrderedPick, pickSchema } from '../../log/records/shift.ts';
import { Ledger } from '../../state/ledger.ts';
import { type Journal, typedRecord } from '../journal.ts';

const CONCERNS_A_SHIFT = /"type":"(?:shift\w*|pickStart|pickMiss|run|intent|effect|observation|result|collected)"/;
/** The envelope and the type come first in a record. */
const HEAD_BYTES = 200;

function loggedPicks(dir: string, { picks, files }: RecordOf<'shift'>): OrderedPick[] {
  return z.array(pickSchema).parse(JSON.parse(readSideFile(dir, picks, files[picks] ?? '').toString()));
}

/** The log is read once, and what is recorded meanwhile waits its turn. */
async function readLedger(journal: Journal): Promise<Ledger> {
  const { dir } = journal.log;
  const ledger = new Ledger((record) => loggedPicks(dir, record));
  const waiting: LogRecord[] = [];
  const stopWaiting = journal.listen((record) => waiting.push(record));
  let last = -1;
  try {
    await journal.log.sync();
    for await (const block of new LineStream(dir)) {
      while (block.advance()) {
        const line = block.line();
        const stored = CONCERNS_A_SHIFT.test(line.toString('latin1', 0, HEAD_BYTES)) && parseRecord(line);
        if (typeof stored !== 'object') continue;
        ledger.apply(typedRecord(stored, dir));
        last = stored.seq;
      }
    }
  } finally {
    stopWaiting();
  }
  for (const record of waiting) if (record.seq > last) ledger.apply(record);
  journal.listen((record) => ledger.apply(record));
  return ledger;
}

const ledgers = new WeakMap<Journal, Promise<Ledger>>();

export function ledgerOf(journal: Journal): Promise<Ledger> {
  const ledger = ledgers.get(journal) ?? readLedger(journal);
  ledgers.set(journal, ledger);
  // A read that failed is tried again by the next caller.
  ledger.catch(() => ledgers.delete(journal));
  return ledger;
}
