import type { PickList } from '../../../adapters/files/pick-list.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import { inSlices } from '../../planning/built-in/slices.ts';
import { type ShiftState, verifiedIn } from '../../state/ledger.ts';
import { checkedIdentity } from '../../state/permission.ts';
import type { Bridge } from '../bridge.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { digestOf, refuseAnEdit, shiftOf } from './recognise.ts';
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

/** They were checked when the shift began. Now its cartons are gone from stock, by its own doing. */
export function ordersToResume(shift: ShiftState): Orders {
  const { name, digest, seq } = shift.record;
  const resumes = { shift: seq, verified: verifiedIn(shift) };
  return { name, digest, newShift: false, picks: [...shift.ordered], warnings: [], resumes };
}

/** A warehouse system's own locations mean nothing on a site without racks. */
function withoutLocations(list: PickList): PickList {
  return {
    ...list,
    lines: list.lines.map(({ location, ...line }) => (line.carton || line.sku ? line : { ...line, location })),
  };
}

/** Checks a whole list, and moves nothing. Throws an InputError that lists the lines at fault. */
export async function checkOrders(
  workers: Bridge | Fleet,
  given: PickList,
  identity: Identity,
  { partial, newShift = false, expected = [] }: CheckOptions = {},
): Promise<Orders> {
  const who = checkedIdentity(identity);
  const bridge = 'robots' in workers ? (workers.robots[0] as Bridge) : workers;
  const list = bridge.site.racks ? given : withoutLocations(given);
  const { journal } = bridge;
  const { ledger } = journal;
  const inventory = inventoryOf(bridge, who, ledger.reserved());
  const coming = expected.filter(({ id }) => !journal.world.cartons.has(id));
  const stock = { ...inventory, cartons: [...inventory.cartons, ...coming] };
  const { name, warnings } = list;
  const digest = await inSlices(digestOf(list));
  const earlier = newShift ? undefined : await inSlices(shiftOf(list, digest, stock, ledger));
  if (earlier) return { ...ordersToResume(earlier), name, warnings };
  const resolved = await inSlices(resolveLines(list, stock, partial));
  if (!newShift) await inSlices(refuseAnEdit(name, resolved.picks, ledger));
  return { name, digest, newShift, ...resolved };
}
