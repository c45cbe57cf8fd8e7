import { InputError } from '../../adapters/input-error.ts';
import type { Planner } from '../../adapters/ports/planner.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Bridge } from '../loop/bridge.ts';
import { checkedIdentity } from '../loop/by-hand.ts';
import type { Journal } from '../loop/journal.ts';
import { builtInPlanner } from '../planner/built-in.ts';
import { type Ledger, ledgerOf, loggedPicks, type ShiftState } from './ledger.ts';
import type { Orders } from './orders.ts';
import type { ShiftResult } from './results.ts';
import { type ShiftHooks, Stint } from './stint.ts';

export interface ShiftOptions extends ShiftHooks {
  /** Halts the shift, as `bridge.stop` and a latch do. If a pick is under way, the robot brakes. */
  signal?: AbortSignal;
  planner?: Planner;
  /** On resuming, also takes up the picks that failed. */
  retry?: boolean;
}

async function begin(journal: Journal, ledger: Ledger, orders: Orders, by: Identity): Promise<ShiftState> {
  const { digest, picks } = orders;
  const { name, sha256 } = await journal.log.addFile('picks.json', JSON.stringify(picks));
  const stored = { count: picks.length, picks: name, files: { [name]: sha256 } };
  journal.record({ type: 'shift', by, name: orders.name.slice(-200), digest, ...stored });
  return ledger.last as ShiftState;
}

/** Works checked orders to their end. If the log has the same list already, it goes on where that left off. */
export async function runShift(
  bridge: Bridge,
  orders: Orders,
  identity: Identity,
  { signal: cancel, planner = builtInPlanner, retry, ...hooks }: ShiftOptions = {},
): Promise<ShiftResult> {
  const by = checkedIdentity(identity);
  const { journal } = bridge.inside;
  const signal = AbortSignal.any([bridge.nextStop, ...(cancel ? [cancel] : [])]);
  const ledger = await ledgerOf(journal);
  if (ledger.isBusy) throw new InputError('A shift is being worked already.');
  ledger.isBusy = true;
  let isClosed = false;
  const stopListening = bridge.listen(({ type }) => {
    isClosed ||= type === 'close';
  });
  try {
    const earlier = orders.newShift ? undefined : ledger.shiftOf(orders.digest);
    const picks = earlier && !orders.resumes ? loggedPicks(journal, earlier) : orders.picks;
    if (earlier) journal.record({ type: 'shiftResume', shift: earlier.record.seq, worked: earlier.worked, by, retry });
    const shift = earlier ?? (await begin(journal, ledger, orders, by));
    const crew = { bridge, identity: by, planner, signal, isClosed: () => isClosed };
    const result = await new Stint(crew, hooks, shift, picks).work();
    await journal.log.sync().catch(() => {});
    return { ...result, resumed: earlier !== undefined };
  } finally {
    ledger.isBusy = false;
    stopListening();
  }
}
