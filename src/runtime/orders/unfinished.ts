import { InputError } from '../../../adapters/input-error.ts';
import { openIn, type ShiftState, verifiedIn } from '../../state/ledger.ts';
import type { Bridge } from '../bridge.ts';
import { type Orders, ordersToResume } from './orders.ts';

/** A shift that has open picks, and is not being worked. */
export interface UnfinishedShift {
  /** The seq of its record. */
  shift: number;
  name: string;
  by: string;
  startedAt: string;
  picks: number;
  verified: number;
  open: number;
  /** Why its last run ended early. Absent after a crash, and if it ran to its last line. */
  halted?: string;
}

export function summaryOf(shift: ShiftState): UnfinishedShift {
  const { record, halted } = shift;
  const { seq, name, by, time, count } = record;
  const picks = { picks: count, verified: verifiedIn(shift), open: openIn(shift).length };
  return { shift: seq, name, by: by.name, startedAt: time, ...picks, ...(halted !== undefined && { halted }) };
}

/** The one that was last worked comes first. */
export async function unfinishedShifts({ journal }: Bridge): Promise<UnfinishedShift[]> {
  return journal.ledger.resumable.map(summaryOf);
}

/** The orders of a shift from the log alone, for `runShift` to resume. */
export async function loggedOrders({ journal }: Bridge, seq: number): Promise<Orders> {
  const shift = journal.ledger.get(seq);
  if (!shift || shift.order) throw new InputError(`Record ${seq} begins no shift that can be resumed.`);
  return ordersToResume(shift);
}
