import { isContainer } from '../../../adapters/files/source.ts';
import { CARTON_FIELDS } from '../../../safety/schema/policy.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import type { Grant } from './grant.ts';

/** Stands where a name was taken out. */
export const WITHHELD = '(withheld)';

/** Their values come from no inventory, and must survive a carton that happens to be called the same. */
const STRUCTURAL = new Set(['type', 'time', 'prev', 'rule', 'verdict', 'outcome', 'status', 'kind', 'role']);

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Whole names only, the longest first: "C-1" is not found in "C-10", nor "1" in "0.1". */
function patternOf(names: Iterable<string>): RegExp {
  const choices = [...names].sort((a, b) => b.length - a.length).map(escaped);
  return new RegExp(`(?<![\\p{L}\\p{N}]|\\d\\.)(?:${choices.join('|')})(?![\\p{L}\\p{N}]|\\.\\d)`, 'gu');
}

/**
 * Takes what a grant withholds out of any plain data. It goes by the names of keys and by the text of values rather
 * than by the kind of record, so that a new record or message is covered without anyone thinking of it.
 */
export class Redactor {
  readonly #grant: Grant;
  readonly #hiddenIds = new Set<string>();
  readonly #hiddenKeys: Set<string>;
  readonly #shownNames = new Set<string>();
  readonly #pattern: RegExp | undefined;

  constructor(grant: Grant, cartons: Iterable<Carton>) {
    this.#grant = grant;
    this.#hiddenKeys = new Set(CARTON_FIELDS.filter((field) => !grant.fields.includes(field)));
    // A predicted weight is the inventory's mass in other units.
    if (this.#hiddenKeys.has('mass')) this.#hiddenKeys.add('weight');
    if (!grant.cameras.includes('detections')) this.#hiddenKeys.add('camera').add('seenRise');

    const names = new Set<string>();
    for (const carton of cartons) {
      const { id, sku } = carton;
      names.add(id);
      if (sku) names.add(sku);
      if (grant.shows?.(carton) === false) {
        this.#hiddenIds.add(id);
        continue;
      }
      this.#shownNames.add(id);
      if (sku && grant.fields.includes('sku')) this.#shownNames.add(sku);
    }
    this.#pattern = names.size > this.#shownNames.size ? patternOf(names) : undefined;
  }

  hides(id: unknown): boolean {
    return typeof id === 'string' && this.#hiddenIds.has(id);
  }

  redact<T>(value: T): T {
    return this.#walk(value) as T;
  }

  #walk(value: unknown): unknown {
    if (typeof value === 'string') return this.#text(value);
    if (Array.isArray(value)) return value.filter((item) => !this.#isLeftOut(item)).map((item) => this.#walk(item));
    if (!isContainer(value)) return value;
    const isAboutHidden = this.hides(value.id) || (isContainer(value.carton) && this.hides(value.carton.id));
    const isKept = ([key, item]: [string, unknown]): boolean =>
      // `camera` is also an ability, which is no secret.
      (!this.#hiddenKeys.has(key) || typeof item === 'boolean') &&
      !(isAboutHidden && (key === 'weight' || CARTON_FIELDS.some((field) => field === key)));
    const kept = Object.entries(value).filter(isKept);
    return Object.fromEntries(kept.map(([key, item]) => [this.#text(key), this.#field(key, item)]));
  }

  #field(key: string, item: unknown): unknown {
    if (STRUCTURAL.has(key) && typeof item === 'string') return item;
    return this.#walk(key === 'inView' && Array.isArray(item) ? item.filter((id) => !this.#isStranger(id)) : item);
  }

  #isLeftOut(item: unknown): boolean {
    if (!isContainer(item)) return this.hides(item);
    const isFromCamera = item.source === 'camera' || 'frames' in item;
    const isWeighing = typeof item.quantity === 'string' && item.quantity.startsWith('weight');
    return (
      this.hides(item.id) ||
      ('frames' in item && this.#isStranger(item.id)) ||
      (isFromCamera && !this.#grant.cameras.includes('detections')) ||
      // A check does not say which carton was weighed.
      (isWeighing && (this.#hiddenKeys.has('mass') || this.#hiddenIds.size > 0))
    );
  }

  /** The camera may report an id that the inventory does not have, and that no rule has therefore been asked about. */
  #isStranger(id: unknown): boolean {
    return this.#grant.shows !== undefined && !this.#shownNames.has(String(id));
  }

  #text(text: string): string {
    return this.#pattern ? text.replace(this.#pattern, (name) => (this.#shownNames.has(name) ? name : WITHHELD)) : text;
  }
}
