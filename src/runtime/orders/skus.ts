import { quoted } from '../../../adapters/files/pick-list-problems.ts';
import { didYouMean } from '../../../adapters/text.ts';
import { groupedBy } from '../../planning/names.ts';

const EXPONENT = /^\d(?:[.,]\d+)?e\+?\d+$/i;
/** Digits as a number format shows them: "399573.0", "399,573". */
const FORMATTED = /^(?:(\d+)[.,]0{1,2}|([1-9]\d{0,2}(?:[,.' \u00a0\u202f]\d{3})+))$/;

const folded = (sku: string): string => sku.normalize('NFKC').toLowerCase();
const withoutZeros = (sku: string): string | undefined => /^0+(\d+)$/.exec(sku)?.[1];

/** Finds the site's SKUs by what a list calls them. A SKU is text, so "0123" never finds "123". */
export class Skus {
  readonly #known: Set<string>;
  readonly #byCase: Map<string, string[]>;
  /** Those with leading zeros, by what a spreadsheet leaves of them. */
  readonly #byNumber: Map<string, string[]>;
  #hasLostZeros = false;

  constructor(known: Set<string>) {
    this.#known = known;
    this.#byCase = groupedBy(this.#known, folded);
    this.#byNumber = groupedBy(this.#known, withoutZeros);
  }

  /** Once one SKU of a list has lost its zeros, any other may have too. So each is to be noted before any is matched. */
  note(written: string): void {
    this.#hasLostZeros ||= this.#asWritten(written).length === 0 && this.#padded(written).length > 0;
  }

  matches(written: string): string[] {
    const found = this.#asWritten(written);
    return this.#hasLostZeros ? [...found, ...this.#padded(written)] : found;
  }

  whyNot(written: string, withHint: boolean): string {
    const found = this.matches(written);
    if (found.length > 1) {
      const cause = this.#padded(written).length > 0 ? ', as this list has lost its leading zeros' : '';
      return `the SKU ${quoted(written)} could mean ${found.slice(0, 5).join(' or ')}${cause}. Save the column as text, in full.`;
    }
    if (EXPONENT.test(written))
      return `a spreadsheet has rounded the SKU to ${quoted(written)}. Save the column as text, in full.`;
    return `no carton has the SKU ${quoted(written)}.${withHint ? didYouMean(written, this.#known) : ''}`;
  }

  #asWritten(written: string): string[] {
    if (this.#known.has(written)) return [written];
    return this.#byCase.get(folded(written)) ?? this.#byCase.get(digitsOf(written)) ?? [];
  }

  #padded(written: string): string[] {
    return this.#byNumber.get(digitsOf(written)) ?? [];
  }
}

export function digitsOf(written: string): string {
  const [, first, rest = '', power] = /^([1-9])[.,](\d+)e\+?(\d+)$/i.exec(written) ?? [];
  // "3.99573E+05" still shows every digit.
  if (rest.length === Number(power)) return `${first}${rest}`;
  const [, whole, grouped] = FORMATTED.exec(written) ?? [];
  return whole ?? grouped?.replace(/\D/g, '') ?? written;
}
