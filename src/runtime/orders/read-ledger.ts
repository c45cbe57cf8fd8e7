import { z } from 'zod';
import { readRecords, readSideFile } from '../../log/reader.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { type OrderedPick, pickSchema } from '../../log/records/shift.ts';
import { Ledger } from '../../state/ledger.ts';
import { type Journal, typedRecord } from '../journal.ts';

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
    for await (const stored of readRecords(dir, { allowTorn: true })) {
      ledger.apply(typedRecord(stored, dir));
      last = stored.seq;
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
