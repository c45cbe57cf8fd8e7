import { createHash } from 'node:crypto';
import type { PickList } from '../../../adapters/files/pick-list.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { count } from '../../../adapters/text.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import type { Sliced } from '../../planning/built-in/slices.ts';
import { type Ledger, type ShiftState, verifiedIn } from '../../state/ledger.ts';
import { resolveLines } from './resolve.ts';
import type { Inventory } from './stock.ts';

/** Of the lines as they are written, so the same however the list was saved. */
export function* digestOf({ lines }: PickList): Sliced<string> {
  const hash = createHash('sha256');
  for (const { carton, sku, location, bay, quantity, flaw } of lines) {
    // A line that could not be read must not pass for one that asks for one carton.
    hash.update(JSON.stringify([carton, sku, bay, flaw ? null : quantity, ...(location ? [location] : [])]));
    yield;
  }
  return hash.digest('hex');
}

/** What a pick asks for. The bay of a flawed one may be as it was written, so it is left out. */
function keyOf({ carton, sku, bay, flaw }: Omit<OrderedPick, 'line'>): string {
  return JSON.stringify(flaw ? [carton, sku] : [carton, sku, bay]);
}

/** How many picks two lists have in common, in whatever order. */
function sharedBy(one: readonly OrderedPick[], other: readonly OrderedPick[]): number {
  const unmatched = new Map<string, number>();
  for (const key of one.map(keyOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  let shared = 0;
  for (const key of other.map(keyOf)) {
    const left = unmatched.get(key) ?? 0;
    if (left > 0) shared += 1;
    unmatched.set(key, left - 1);
  }
  return shared;
}

export function hasPicks({ ordered }: ShiftState, picks: readonly OrderedPick[]): boolean {
  return ordered.length === picks.length && sharedBy(ordered, picks) === picks.length;
}

/** The cartons that a shift delivered may have left since, and their names must resolve as they did. */
function asBefore(inventory: Inventory, { ordered }: ShiftState): Inventory {
  const sound = ordered.filter(({ flaw }) => !flaw);
  const ids = new Set(sound.flatMap(({ carton }) => carton ?? []));
  for (const { id } of inventory.cartons) ids.delete(id);
  return { ...inventory, departed: { ids: [...ids], skus: sound.flatMap(({ sku }) => sku ?? []) } };
}

/** The last worked shift whose lines are written as those of the list, or resolve to the same picks. */
export function* shiftOf(
  list: PickList,
  digest: string,
  inventory: Inventory,
  ledger: Ledger,
): Sliced<ShiftState | undefined> {
  const size = list.lines.reduce((sum, { quantity }) => sum + quantity, 0);
  for (const shift of ledger.lists) {
    if (shift.record.digest === digest) return shift;
    if (shift.ordered.length !== size) continue;
    const { picks } = yield* resolveLines(list, asBefore(inventory, shift), true);
    if (hasPicks(shift, picks)) return shift;
  }
  return undefined;
}

/** An edited list is a new one to the log, and its SKU lines would be filled again from other cartons. */
export function* refuseAnEdit(name: string, picks: readonly OrderedPick[], ledger: Ledger): Sliced<void> {
  const wanted = new Set(picks.filter(({ carton }) => !carton).map(({ sku, bay }) => keyOf({ sku, bay })));
  const { last, unfinished } = ledger;
  for (const shift of new Set(last ? [last, ...unfinished] : [])) {
    yield;
    const { record, ordered } = shift;
    if (verifiedIn(shift) === record.count) continue;
    const filled = [...shift.picks.values()].flatMap(({ start, ending, isInDoubt }) =>
      start?.sku !== undefined && (isInDoubt || ending?.outcome === 'verified') ? [start] : [],
    );
    const again = filled.filter(({ sku, bay }) => wanted.has(keyOf({ sku, bay }))).length;
    if (again === 0 || 2 * again < filled.length) continue;
    // A list may stay unfinished for good, and must not bar each later one that orders a SKU which it has picked.
    if (shift !== last && 2 * sharedBy(ordered, picks) < Math.max(ordered.length, picks.length)) continue;
    throw new InputError(
      `${name}: looks like an edited copy of the unfinished list in record ${record.seq}, and would repeat ` +
        `${count(again, 'pick')} of it. Give that list as it was, take out the lines that are done, or pick it all (--new-shift).`,
    );
  }
}
