import { createHash } from 'node:crypto';
import type { PickList } from '../../adapters/files/pick-list.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Carton } from '../../safety/schema/site.ts';
import type { Bridge } from '../loop/bridge.ts';
import { checkedIdentity } from '../loop/by-hand.ts';
import { inSlices, type Sliced } from '../planner/slices.ts';
import type { OrderedPick } from '../records/shift.ts';
import { count } from '../report/describe.ts';
import { type ShiftState, verifiedIn } from './ledger.ts';
import { ledgerOf } from './read-ledger.ts';
import { type Resolved, resolveLines } from './resolve.ts';
import { inventoryOf } from './stock.ts';

export interface CheckOptions {
  /** Accepts a list with lines that cannot be worked. They become warnings, and end as `refused`. */
  partial?: boolean;
  /** Works the list from its start, even if the log has it already. */
  newShift?: boolean;
  /** Cartons that will be stocked by the time they are wanted. */
  expected?: readonly Carton[];
}

/** A pick list that has been checked against the warehouse. */
export interface Orders extends Resolved {
  name: string;
  digest: string;
  newShift: boolean;
  /** If the log has this list already: its shift's seq, and how many picks are verified. */
  resumes?: { shift: number; verified: number };
}

/** The same however the list was saved. */
function* digestOf({ lines }: PickList): Sliced<string> {
  const hash = createHash('sha256');
  for (const { carton, sku, bay, quantity, flaw } of lines) {
    // A line that could not be read must not pass for one that asks for one carton.
    hash.update(JSON.stringify([carton, sku, bay, flaw ? null : quantity]));
    yield;
  }
  return hash.digest('hex');
}

/** They were checked when the shift began. Now its cartons are gone from stock, by its own doing. */
export function ordersToResume(shift: ShiftState): Orders {
  const { name, digest, seq } = shift.record;
  const resumes = { shift: seq, verified: verifiedIn(shift) };
  return { name, digest, newShift: false, picks: [...shift.ordered], warnings: [], resumes };
}

/** An edited list is a new one to the log, and its SKU lines would be filled again from other cartons. */
function refuseAnEdit(name: string, picks: readonly OrderedPick[], last: ShiftState | undefined): void {
  if (!last || verifiedIn(last) === last.record.count) return;
  const keyOf = ({ sku, bay }: Pick<OrderedPick, 'sku' | 'bay'>): string => JSON.stringify([sku, bay]);
  const wanted = new Set(picks.filter(({ carton }) => !carton).map(keyOf));
  const filled = [...last.picks.values()].flatMap(({ start, ending, isInDoubt }) =>
    start?.sku !== undefined && (isInDoubt || ending?.outcome === 'verified') ? [keyOf(start)] : [],
  );
  const again = filled.filter((key) => wanted.has(key)).length;
  if (again === 0 || 2 * again < filled.length) return;
  throw new InputError(
    `${name}: looks like an edited copy of the unfinished list in record ${last.record.seq}, and would repeat ` +
      `${count(again, 'pick')} of it. Give that list as it was, take out the lines that are done, or pick it all (--new-shift).`,
  );
}

/** Checks a whole list, and moves nothing. Throws an InputError that lists the lines at fault. */
export async function checkOrders(
  bridge: Bridge,
  list: PickList,
  identity: Identity,
  { partial, newShift = false, expected = [] }: CheckOptions = {},
): Promise<Orders> {
  const who = checkedIdentity(identity);
  const { journal } = bridge.inside;
  const ledger = await ledgerOf(journal);
  const known = { name: list.name, digest: await inSlices(digestOf(list)), newShift };
  const earlier = newShift ? undefined : ledger.shiftOf(known.digest);
  if (earlier) return { ...ordersToResume(earlier), name: list.name, warnings: list.warnings };
  const inventory = inventoryOf(bridge, who);
  const coming = expected.filter(({ id }) => !journal.world.cartons.has(id));
  const resolved = await inSlices(
    resolveLines(list, { ...inventory, cartons: [...inventory.cartons, ...coming] }, partial),
  );
  if (!newShift) refuseAnEdit(list.name, resolved.picks, ledger.last);
  return { ...known, ...resolved };
}
