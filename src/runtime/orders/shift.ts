import { InputError } from '../../../adapters/input-error.ts';
import type { Planner } from '../../../adapters/ports/planner.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { BodyOf } from '../../log/records/record.ts';
import { builtInPlanner } from '../../planning/built-in/built-in.ts';
import type { Ledger, ShiftState } from '../../state/ledger.ts';
import { checkedIdentity } from '../../state/permission.ts';
import type { Bridge } from '../bridge.ts';
import { Fleet } from '../fleet/fleet.ts';
import type { Journal } from '../journal.ts';
import { FleetShift } from './fleet-shift.ts';
import type { ShiftHooks } from './hooks.ts';
import type { Orders } from './orders.ts';
import { hasPicks } from './recognise.ts';
import type { ShiftResult } from './results.ts';
import { ShiftBook } from './shift-book.ts';
import { workAlone } from './shift-run.ts';
import { TimeSheet } from './time-sheet.ts';

export interface ShiftOptions extends ShiftHooks {
  /** Halts the shift, as `bridge.stop` and a latch do. If a pick is under way, the robot brakes. */
  signal?: AbortSignal;
  planner?: Planner;
  /** On resuming, also takes up the picks that failed. */
  retry?: boolean;
  /** The API request that the shift answers, which is logged just before it. */
  request?: BodyOf<'request'>;
}

async function openingOf({ log }: Journal, { name, digest, picks }: Orders, by: Identity): Promise<BodyOf<'shift'>> {
  const file = await log.addFile('picks.json', JSON.stringify(picks));
  const stored = { count: picks.length, picks: file.name, files: { [file.name]: file.sha256 } };
  return { type: 'shift', by, name: name.slice(-200), digest, ...stored };
}

/** The same list may have been begun since these orders were checked. */
function shiftToResume(ledger: Ledger, { newShift, resumes, digest, picks }: Orders): ShiftState | undefined {
  if (newShift) return undefined;
  if (resumes) return ledger.get(resumes.shift);
  return ledger.lists.find((shift) => shift.record.digest === digest || hasPicks(shift, picks));
}

/** A fleet works one list at a time, and else each of its robots one order. */
function requireFree({ inHand }: Ledger, workers: Bridge | Fleet, earlier: ShiftState | undefined): void {
  const isBusy = [...inHand].some(
    ([other, shift]) =>
      other === workers || other instanceof Fleet || workers instanceof Fleet || (earlier ? shift === earlier : !shift),
  );
  if (isBusy) throw new InputError('A shift is being worked already.');
}

/** Works checked orders to their end. If the log has the same list already, it goes on where that left off. */
export async function runShift(
  workers: Bridge | Fleet,
  orders: Orders,
  identity: Identity,
  { signal: cancel, planner = builtInPlanner, retry, request, ...hooks }: ShiftOptions = {},
): Promise<ShiftResult> {
  const by = checkedIdentity(identity);
  const bridges = workers instanceof Fleet ? workers.robots : [workers];
  const [{ journal }] = bridges as [Bridge];
  const signal = AbortSignal.any([workers.nextStop, ...(cancel ? [cancel] : [])]);
  const { ledger } = journal;
  const earlier = shiftToResume(ledger, orders);
  requireFree(ledger, workers, earlier);
  ledger.inHand.set(workers, earlier);
  let isClosed = false;
  const sheet = new TimeSheet(journal.world.site);
  const stopListening = workers.listen((record) => {
    isClosed ||= record.type === 'close';
    sheet.note(record);
  });
  try {
    const opening: BodyOf<'shift' | 'shiftResume'> = earlier
      ? { type: 'shiftResume', shift: earlier.record.seq, worked: earlier.worked, by, ...(retry && { retry }) }
      : await openingOf(journal, orders, by);
    if (request) journal.record(request);
    const { seq } = journal.record(opening);
    const shift = earlier ?? ledger.get(seq);
    if (!shift) throw new InputError(`The picks of ${orders.name} cannot be read back from the log.`);
    ledger.inHand.set(workers, shift);
    const book = new ShiftBook(bridges[0] as Bridge, by, shift, hooks, () => isClosed);
    const crew = { identity: by, planner, signal };
    const result = await (workers instanceof Fleet
      ? new FleetShift(workers, crew, book).work()
      : workAlone({ ...crew, bridge: workers }, book));
    await journal.log.sync().catch(() => {});
    return { ...result, resumed: earlier !== undefined, time: sheet.spent };
  } finally {
    ledger.inHand.delete(workers);
    stopListening();
  }
}
