import type { ListLine } from '../../../adapters/files/pick-list.ts';
import { InputError } from '../../../adapters/input-error.ts';
import type { Ending } from '../../../adapters/ports/planner.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import { openIn, type PickState, type ShiftState } from '../../state/ledger.ts';
import type { Bridge } from '../bridge.ts';
import type { Journal } from '../journal.ts';
import { digestOf } from './recognise.ts';
import { resolveLines } from './resolve.ts';
import { resultOf } from './results.ts';
import { inventoryOf } from './stock.ts';

export interface NewOrder {
  reference: string;
  priority: number;
  lines: Omit<ListLine, 'line'>[];
}

/** The order cannot be taken as things stand, though there is nothing wrong with its form. */
export class OrderClashError extends Error {}

/** Records an order, unless its reference is known. Two must not be accepted at once. */
export async function acceptOrder(
  bridge: Bridge,
  { reference, priority, lines }: NewOrder,
  by: Identity,
): Promise<void> {
  const { journal } = bridge;
  const { ledger } = journal;
  const list = { name: 'lines', lines: lines.map((line, index) => ({ ...line, line: index + 1 })), warnings: [] };
  const digest = await inSlices(digestOf(list));
  const known = ledger.referenced(reference);
  if (known && known.digest !== digest)
    throw new OrderClashError('An order with other lines has this reference already.');
  if (known) return;
  const { picks } = await inSlices(resolveLines(list, inventoryOf(bridge, by, ledger.reserved())));
  const reserved = ledger.reserved();
  const twice = picks.find(({ carton }) => carton !== undefined && reserved.has(carton));
  if (twice) throw new OrderClashError(`Line ${twice.line}: ${twice.carton} is on an open order or list already.`);
  if (journal.log.fault) throw new InputError(journal.log.fault.message);
  journal.record({ type: 'order', by, reference, priority, digest, picks });
}

function cancelled({ start, isInDoubt }: PickState, by: string): Ending {
  if (!isInDoubt) return { outcome: 'refused', reason: `cancelled by ${by}` };
  return { outcome: 'unknown', reason: `cancelled by ${by}, after the robot had set out for ${start?.carton}` };
}

/** Writes the result of each pick that has ended, and of each that a cancellation has left. It is safe to repeat. */
export function recordResults(journal: Journal, shift: ShiftState, isBeingWorked: boolean): void {
  const { record, ordered, picks, order } = shift;
  const by = isBeingWorked ? undefined : order?.cancelledBy;
  for (const [pick, wanted] of ordered.entries()) {
    const state = picks.get(pick) ?? {};
    const ending = state.ending ?? (by === undefined ? undefined : cancelled(state, by));
    if (!ending || state.isReported) continue;
    const { line, carton, bay, outcome, reason, task } = resultOf(pick, wanted, state, ending);
    const result = { line, carton, bay, outcome, reason, ...(task !== undefined && { task }) };
    journal.record({ type: 'orderResult', order: record.seq, reference: record.name, pick, ...result });
  }
}

/** The open orders in the order of their turns: that of the load, then by priority, then the oldest. */
export function ordersInLine({ ledger, world }: Journal): ShiftState[] {
  const { load } = world;
  const hasLoad = ({ picks }: ShiftState): number =>
    Number(load !== undefined && [...picks.values()].some(({ start, ending }) => start?.carton === load.id && !ending));
  const priority = ({ order }: ShiftState): number => order?.priority ?? 0;
  return ledger.shifts
    .filter((shift) => shift.order && openIn(shift).length > 0)
    .sort((a, b) => hasLoad(b) - hasLoad(a) || priority(b) - priority(a) || a.record.seq - b.record.seq);
}
