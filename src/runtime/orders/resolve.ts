import type { ListLine, PickList } from '../../../adapters/files/pick-list.ts';
import { quoted, Remarks } from '../../../adapters/files/pick-list-problems.ts';
import { locationsCalled, whyNoLocation } from '../../../adapters/locations.ts';
import { count } from '../../../adapters/text.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { Slot } from '../../../safety/space/racks.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import type { Sliced } from '../../planning/built-in/slices.ts';
import { bayDirectory, cartonDirectory, cartonsByLocation, type Directory } from '../../planning/directory.ts';
import { groupedBy } from '../../planning/names.ts';
import { digitsOf, Skus } from './skus.ts';
import { bayOf, type Inventory } from './stock.ts';

export interface Resolved {
  picks: OrderedPick[];
  warnings: string[];
}

/** A column of numbers may have been saved with a number format, so that bay 4 reads "4.0". */
function withPlainNumbers({ matches, whyNot }: Directory): Directory {
  const plain = (name: string): string => (matches(name).length > 0 ? name : digitsOf(name));
  return { matches: (name) => matches(plain(name)), whyNot: (name, withHint) => whyNot(plain(name), withHint) };
}

/** Looks up the names on a list's lines, and notes what is wrong with them. */
class Resolver {
  readonly problems: Remarks;
  readonly warnings: Remarks;
  readonly #inventory: Inventory;
  readonly #cartons: Directory;
  readonly #bays: Directory;
  readonly #skus: Skus;
  readonly #inside: (slot: Slot) => string[];
  readonly #byId: Map<string, Carton>;
  readonly #bySku: Map<string, Carton[]>;
  /** The line that first names each carton. */
  readonly #named = new Map<string, number>();
  readonly #stock = new Map<string, { free: number; asked: number }>();

  constructor(name: string, inventory: Inventory) {
    const { cartons, departed = { ids: [], skus: [] } } = inventory;
    [this.problems, this.warnings] = [new Remarks(name), new Remarks(name)];
    this.#inventory = inventory;
    this.#cartons = withPlainNumbers(cartonDirectory([...cartons, ...departed.ids.map((id) => ({ id }))]));
    this.#bays = withPlainNumbers(bayDirectory(inventory));
    this.#inside = cartonsByLocation(inventory);
    this.#byId = new Map(cartons.map((carton) => [carton.id, carton]));
    this.#bySku = groupedBy(cartons, ({ sku }) => sku);
    this.#skus = new Skus(new Set([...this.#bySku.keys(), ...departed.skus]));
  }

  /** The same line by the name of the carton that stands in its location. */
  located({ location, ...written }: ListLine): ListLine {
    const { racks } = this.#inventory;
    if (location === undefined || written.flaw) return written;
    const flawed = (flaw: string): ListLine => ({ ...written, quantity: 1, flaw });
    const [slot, other] = locationsCalled(location, racks);
    if (!slot || other) return flawed(whyNoLocation(location, racks));
    if (written.quantity > 1) return flawed(`${slot.id} holds one carton, and the quantity is ${written.quantity}.`);
    const held = this.#inside(slot);
    const named = written.carton === undefined ? held : this.#cartons.matches(written.carton);
    const [carton, second] = held.filter((id) => named.includes(id));
    if (carton !== undefined && second === undefined) return { ...written, carton };
    const instead = written.carton === undefined ? '' : `, and not ${quoted(written.carton)}`;
    return flawed(`${slot.id} holds ${held.join(' and ') || 'no carton'}${instead}.`);
  }

  /** What later lines say bears on earlier ones: a carton that one names is no stock for another's SKU. */
  survey({ line, carton, sku }: ListLine): void {
    if (sku) this.#skus.note(sku);
    const [id, other] = carton ? this.#cartons.matches(carton) : [];
    if (id !== undefined && other === undefined && !this.#named.has(id)) this.#named.set(id, line);
  }

  pickOf(written: ListLine): OrderedPick {
    const { line, carton, sku = '' } = written;
    if (written.flaw) return this.#flawed(written, written.flaw);
    const [bay, other] = this.#bays.matches(written.bay);
    if (bay === undefined || other) return this.#flawed(written, this.#bays.whyNot(written.bay, !this.problems.isFull));
    return carton ? this.#byName({ ...written, bay }, carton) : this.#fromStock({ line, sku, bay }, written.quantity);
  }

  get #mayHint(): boolean {
    return !this.#inventory.isGuarded && !this.problems.isFull;
  }

  #byName(written: ListLine, name: string): OrderedPick {
    const { line, sku, bay } = written;
    const [id, other] = this.#cartons.matches(name);
    if (id === undefined || other) return this.#flawed(written, this.#cartons.whyNot(name, this.#mayHint));
    const first = this.#named.get(id);
    if (first !== line) return this.#flawed(written, `${id} is on line ${first} already.`);
    const carton = this.#byId.get(id);
    if (sku && carton?.sku && !this.#skus.matches(sku).includes(carton.sku))
      return this.#flawed(written, `${id} has the SKU ${quoted(carton.sku)}, not ${quoted(sku)}.`);
    const standsIn = carton && bayOf(carton, this.#inventory)?.id;
    if (standsIn)
      this.warnings.add(line, `${id} stands in ${standsIn} already${standsIn === bay ? '' : ', and will be moved'}.`);
    if (this.#inventory.reserved?.has(id)) this.warnings.add(line, `${id} is on an unfinished list too.`);
    return { line, carton: id, bay };
  }

  /** A line that stock cannot fill has no lasting flaw, since more may have come in by its turn. */
  #fromStock(pick: OrderedPick & { sku: string }, quantity: number): OrderedPick {
    const { line, sku: written } = pick;
    const [sku, other] = this.#skus.matches(written);
    if (other) return this.#flawed(pick, this.#skus.whyNot(written, false));
    if (sku === undefined) {
      this.problems.add(line, this.#skus.whyNot(written, this.#mayHint));
      return pick;
    }
    const cartons = this.#bySku.get(sku) ?? [];
    const isFree = (carton: Carton): boolean =>
      !this.#named.has(carton.id) && !this.#inventory.reserved?.has(carton.id) && !bayOf(carton, this.#inventory);
    const stock = this.#stock.get(sku) ?? { free: cartons.filter(isFree).length, asked: 0 };
    if (stock.asked === 0 && sku.toLowerCase() !== written.toLowerCase())
      this.warnings.add(
        line,
        `the SKU ${quoted(written)} is taken for ${quoted(sku)}, as a spreadsheet would have changed it.`,
      );
    stock.asked += quantity;
    this.#stock.set(sku, stock);
    if (stock.asked > stock.free) {
      const taken = cartons.length - stock.free;
      const others = taken > 0 ? `, besides ${taken} in a bay, or named on another line or by an unfinished list` : '';
      const asked = `by this line the list asks for ${count(stock.asked, 'carton')} of the SKU ${quoted(sku)}`;
      this.problems.add(line, `${asked}, and the stock is ${stock.free}${others}.`);
    }
    return { ...pick, sku };
  }

  #flawed({ line, carton, sku, bay }: Omit<ListLine, 'quantity'>, flaw: string): OrderedPick {
    this.problems.add(line, flaw);
    return { line, ...(carton && { carton }), ...(sku && { sku }), bay, flaw };
  }
}

/** Throws an InputError that lists the lines at fault or, if `partial`, only warns of them. */
export function* resolveLines(list: PickList, inventory: Inventory, partial = false): Sliced<Resolved> {
  const resolver = new Resolver(list.name, inventory);
  const lines: ListLine[] = [];
  for (const written of list.lines) {
    const line = resolver.located(written);
    lines.push(line);
    yield resolver.survey(line);
  }
  const picks: OrderedPick[] = [];
  for (const line of lines) {
    const pick = resolver.pickOf(line);
    for (let unit = 0; unit < line.quantity; unit += 1) picks.push(pick);
    yield;
  }
  if (!partial) resolver.problems.throwIfAny();
  return { picks, warnings: [...list.warnings, ...resolver.warnings.list(), ...resolver.problems.list()] };
}
