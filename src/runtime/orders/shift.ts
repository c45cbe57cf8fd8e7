import { InputError } from '../../../adapters/input-error.ts';
import type { Planner } from '../../../adapters/ports/planner.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { BodyOf } from '../../log/records/record.ts';
import { builtInPlanner } from '../../planning/built-in/built-in.ts';
import type { Ledger, ShiftState } from '../../state/ledger.ts';
import { checkedIdentity } from '../../state/permission.ts';
import type { Bridge } from '../bridge.ts';
import type { Journal } from '../journal.ts';
import type { ShiftHooks } from './hooks.ts';
import type { Orders } from './orders.ts';
import { hasPicks } from './recognise.ts';
import type { ShiftResult } from './results.ts';
import { ShiftRun } from './shift-run.ts';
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

/** Works checked orders to their end. If the log has the same list already, it goes on where that left off. */
export async function runShift(
  bridge: Bridge,
  orders: Orders,
  identity: Identity,
  { signal: cancel, planner = builtInPlanner, retry, request, ...hooks }: ShiftOptions = {},
): Promise<ShiftResult> {
  const by = checkedIdentity(identity);
  const { journal } = bridge;
  const signal = AbortSignal.any([bridge.nextStop, ...(cancel ? [cancel] : [])]);
  const { ledger } = journal;
  if (ledger.isBusy) throw new InputError('A shift is being worked already.');
  ledger.isBusy = true;
  let isClosed = false;
  const sheet = new TimeSheet(journal.world.robot);
  const stopListening = bridge.listen((record) => {
    isClosed ||= record.type === 'close';
    sheet.note(record);
  });
  try {
    const earlier = shiftToResume(ledger, orders);
    const opening: BodyOf<'shift' | 'shiftResume'> = earlier
      ? { type: 'shiftResume', shift: earlier.record.seq, worked: earlier.worked, by, ...(retry && { retry }) }
      : await openingOf(journal, orders, by);
    if (request) journal.record(request);
    const { seq } = journal.record(opening);
    const shift = earlier ?? ledger.get(seq);
    if (!shift) throw new InputError(`The picks of ${orders.name} cannot be read back from the log.`);
    const crew = { bridge, identity: by, planner, signal, isClosed: () => isClosed };
    const result = await new ShiftRun(crew, hooks, ledger, shift).work();
    await journal.log.sync().catch(() => {});
    return { ...result, resumed: earlier !== undefined, time: sheet.spent };
  } finally {
    ledger.isBusy = false;
    stopListening();
  }
}
