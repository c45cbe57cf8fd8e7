import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { Outcome } from '../../../adapters/ports/planner.ts';
import { BLOCK_LEAVES } from '../../log/merkle.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { spelling } from '../../planning/names.ts';
import { summaryOf } from '../../runtime/orders/unfinished.ts';
import { BOUNDS, type Hit } from '../contract.ts';
import { Refused } from '../refused.ts';
import { loggedProgress, permittedPick } from '../shift-job.ts';
import { atMost, type Call, type Handlers } from './handler.ts';

const search = atMost(BOUNDS.searches, 'searches');

/** The steps of a task, and the readings of a step, are found through their receipt. */
const TOLD = new Set<LogRecord['type']>([
  'run',
  'intent',
  'approval',
  'decline',
  'latch',
  'reset',
  'service',
  'stocked',
  'collected',
  'reconcile',
  'restore',
  'twinControl',
  'shift',
  'shiftResume',
  'order',
  'orderCancel',
  'orderResult',
]);

function namesIn(record: LogRecord): unknown[] {
  const person = 'identity' in record ? record.identity : 'by' in record ? record.by : undefined;
  const { carton, bay, reference, name, target } = {
    ...record,
    ...('action' in record && actionIn(record.action)),
  } as Record<string, unknown>;
  const ordered = record.type === 'order' ? record.picks.map((pick) => pick.carton) : [];
  return [
    person?.name,
    record.type === 'stocked' ? record.carton.id : carton,
    bay,
    reference,
    name,
    target,
    ...ordered,
  ];
}

/** By whole words, so that "c104" finds C-104 and "ada" Ada Okafor, and "C-1" does not find C-104. */
function concerns(record: LogRecord, words: string): boolean {
  if (!TOLD.has(record.type) && !(record.type === 'proposal' && record.task === undefined)) return false;
  const isNamed = (name: unknown): boolean => typeof name === 'string' && ` ${spelling(name)} `.includes(` ${words} `);
  return words === '' || namesIn(record).some(isNamed);
}

/** Backwards, a block at a time, since the log is read and checked by blocks. */
async function searched({
  hub,
  station,
  identity,
  query,
}: Call<'searchHistory'>): Promise<{ hits: Hit[]; before: number | null }> {
  const words = spelling(query.text ?? '');
  const start = Math.min(query.before ?? Infinity, hub.records.head + 1);
  const outcomes = new Map<number, Outcome>();
  const hits: Hit[] = [];
  let before = start;
  while (before > 0 && start - before < BOUNDS.historySearched && hits.length < BOUNDS.historyHits) {
    const first = BLOCK_LEAVES * Math.floor((before - 1) / BLOCK_LEAVES);
    const found: LogRecord[] = [];
    for await (const stored of hub.records.after(first - 1)) {
      if (stored.seq >= before) break;
      const record = station.record(identity, stored);
      if (record?.type === 'result') outcomes.set(record.task, record.outcome);
      if (record?.type === 'outcome') outcomes.set(record.proposal, record.outcome);
      if (record && concerns(record, words)) found.unshift(record);
      if (stored.seq === before - 1) break;
    }
    hits.push(...found.map((record) => ({ record, outcome: outcomes.get(record.seq) })));
    before = first;
  }
  const last = hits.length > BOUNDS.historyHits ? hits[BOUNDS.historyHits - 1]?.record.seq : undefined;
  return { hits: hits.slice(0, BOUNDS.historyHits), before: last ?? (before > 0 ? before : null) };
}

export const historyHandlers = {
  searchHistory: (call) => search(call.hub, () => searched(call)),
  pastShifts: ({ hub, station, identity }) => ({
    shifts: station.view(identity).redact(hub.journal.ledger.lists.map(summaryOf)),
  }),
  pastShift({ hub, station, identity, params: { seq }, query }) {
    const shift = hub.journal.ledger.get(seq);
    if (!shift || shift.order)
      throw new Refused('not-found', `Record ${seq} begins no shift that is kept.`, 'params.seq');
    const view = station.view(identity);
    const progress = loggedProgress(shift.ordered, shift, query);
    const results = progress.results.map((result) => permittedPick(result, view, false));
    return { ...view.redact(summaryOf(shift)), progress: { ...progress, halted: view.redact(shift.halted), results } };
  },
} satisfies Partial<Handlers>;
