import type { Carton } from '../../../safety/schema/site.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import { type Ledger, namedIn, openIn, type PickState, type ShiftState } from '../../state/ledger.ts';
import { bayOf, type Inventory } from './stock.ts';

const isDelivered = ({ ending, isCollected }: PickState): boolean => ending?.outcome === 'verified' || !!isCollected;

/** Says which carton serves which pick. A SKU gets its carton only at its turn, from the stock as it is then. */
export class Allotment {
  readonly #picks: readonly OrderedPick[];
  readonly #ledger: Ledger;
  readonly #shift: ShiftState;
  readonly #inventory: () => Inventory;
  readonly #named: Set<string>;
  /** Those that this run has set out for in vain. */
  readonly #tried = new Set<string>();
  /** By pick, the carton that a robot of a fleet has been given and is not yet bound to. */
  readonly promised = new Map<number, string>();

  constructor(ledger: Ledger, shift: ShiftState, inventory: () => Inventory) {
    this.#picks = shift.ordered;
    this.#ledger = ledger;
    this.#shift = shift;
    this.#inventory = inventory;
    this.#named = namedIn(shift.ordered);
  }

  /** The carton that it is bound to or names, if that is still there, or else the first of its SKU in stock. */
  cartonFor(index: number): string | undefined {
    const { carton: named, sku } = this.#picks[index] as OrderedPick;
    const inventory = this.#inventory();
    const { start, isInDoubt, isCollected } = this.#shift.picks.get(index) ?? {};
    if (isCollected) return undefined;
    const own = named ?? start?.carton ?? this.promised.get(index);
    if (inventory.cartons.some(({ id }) => id === own)) return own;
    return named !== undefined || isInDoubt ? undefined : this.#stockOf(sku, inventory)[0];
  }

  /** The carton that each of these picks would get if it were the next, where there is one. */
  preview(indices: readonly number[]): Map<number, Carton> {
    const inventory = this.#inventory();
    const byId = new Map(inventory.cartons.map((carton) => [carton.id, carton]));
    const skus = new Set(indices.map((index) => this.#picks[index]?.sku));
    const firsts = new Map(
      this.#free(inventory, ({ sku }) => skus.has(sku))
        .map((each) => [each.sku, each] as const)
        .reverse(),
    );
    return new Map(
      indices.flatMap((index) => {
        const [{ carton: named, sku }, state] = [this.#picks[index] as OrderedPick, this.#shift.picks.get(index)];
        const carton =
          byId.get(named ?? state?.start?.carton ?? '') ?? (named || state?.isInDoubt ? undefined : firsts.get(sku));
        return carton && !state?.isCollected ? [[index, carton]] : [];
      }),
    );
  }

  /** Another carton in place of one that stays where it was, if the later lines for that SKU can spare one. */
  spareFor(index: number, failed: string): string | undefined {
    const { carton: named, sku } = this.#picks[index] as OrderedPick;
    const inventory = this.#inventory();
    const carton = inventory.cartons.find(({ id }) => id === failed);
    if (named !== undefined || !carton || bayOf(carton, inventory) || inventory.load) return undefined;
    this.#tried.add(failed);
    const isWaiting = (pick: OrderedPick, other: number): boolean => {
      const { start, ending } = this.#shift.picks.get(other) ?? {};
      return pick.sku === sku && !pick.carton && !start && !ending;
    };
    const stock = this.#stockOf(sku, inventory);
    return stock.length > this.#picks.filter(isWaiting).length ? stock[0] : undefined;
  }

  /** The pick that a carton on the deck would serve. */
  pickFor(load: string): number | undefined {
    const { cartons, reserved } = this.#inventory();
    const { sku } = cartons.find(({ id }) => id === load) ?? {};
    const tests = [
      (_: OrderedPick, index: number) => this.#shift.picks.get(index)?.start?.carton === load,
      ({ carton }: OrderedPick) => carton === load,
      (pick: OrderedPick, index: number) => {
        const { start, ending } = this.#shift.picks.get(index) ?? {};
        return !pick.carton && pick.sku === sku && !start && !ending && !reserved?.has(load);
      },
    ];
    const isOpen = ({ flaw }: OrderedPick, index: number): boolean =>
      !flaw && !isDelivered(this.#shift.picks.get(index) ?? {});
    return tests
      .map((fits) => this.#picks.findIndex((pick, index) => isOpen(pick, index) && fits(pick, index)))
      .find((index) => index >= 0);
  }

  /** Of the cartons in a bay, those that no list has any more business with. One that was set aside there stays. */
  collectable(cartons: readonly string[], bay: string): string[] {
    const named = namedIn(openIn(this.#shift));
    const shown = new Set(this.#inventory().cartons.map(({ id }) => id));
    return cartons.filter((id) => shown.has(id) && !named.has(id) && !this.#ledger.isAwaited(id, bay));
  }

  /** The cartons that picks name or are bound to, but for the picks that have delivered. */
  #claimed(): Set<string | undefined> {
    const claimed = new Set<string | undefined>([...this.#named, ...this.promised.values()]);
    const picks = [...this.#shift.picks.values()];
    for (const { start } of picks.filter(isDelivered)) claimed.delete(start?.carton);
    for (const pick of picks) if (!isDelivered(pick)) claimed.add(pick.start?.carton);
    return claimed;
  }

  #free(inventory: Inventory, isWanted: (carton: Carton) => boolean): Carton[] {
    const bound = this.#claimed();
    const isTaken = (id: string): boolean =>
      bound.has(id) || inventory.reserved?.has(id) || this.#tried.has(id) || inventory.spokenFor?.has(id) === true;
    return inventory.cartons.filter((carton) => isWanted(carton) && !bayOf(carton, inventory) && !isTaken(carton.id));
  }

  #stockOf(sku: string | undefined, inventory: Inventory): string[] {
    return this.#free(inventory, (carton) => carton.sku === sku)
      .map(({ id }) => id)
      .sort((a, b) => Number(b === inventory.load) - Number(a === inventory.load));
  }
}
