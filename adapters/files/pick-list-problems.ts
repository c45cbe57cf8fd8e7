import { InputError } from '../input-error.ts';
import { printable, truncated } from '../text.ts';
import { counted } from './limits.ts';

/** Each is far above real use. docs/sites.md lists them. */
export const PICK_LIST_LIMITS = {
  /** Of a workbook also once it is unpacked, and of its cells as text. */
  bytes: 32 * 1024 * 1024,
  /** Empty ones included. */
  lines: 200_000,
  lineCharacters: 20_000,
  /** Of a carton, a SKU, a bay or a quantity. */
  cellCharacters: 200,
  /** The sum of all quantities. */
  picks: 100_000,
  /** The header stands within this many rows of the start. */
  titleRows: 100,
  /** Files in a workbook's archive. */
  workbookParts: 1000,
  /** A cell takes four to six. */
  workbookTags: 3_000_000,
  /** What the thread that converts a workbook may take. */
  workbookMegabytes: 2048,
  workbookSeconds: 60,
} as const;

const MAX_TOLD = 20;
const MAX_QUOTED = 60;

/** Someone's text inside a message: short, and on one line. */
export function quoted(text: string): string {
  return printable(JSON.stringify(truncated(text, MAX_QUOTED)));
}

/** What there is to say about the lines of a list. It tells the first few, and counts the rest. */
export class Remarks {
  readonly #name: string;
  readonly #told: string[] = [];
  #count = 0;

  constructor(name: string) {
    this.#name = printable(name);
  }

  /** Whether the next remark is only counted. */
  get isFull(): boolean {
    return this.#count >= MAX_TOLD;
  }

  add(line: number | undefined, text: string): void {
    const place = line === undefined ? this.#name : `${this.#name}: line ${line}`;
    if (!this.isFull) this.#told.push(`${place}: ${printable(text)}`);
    this.#count += 1;
  }

  list(): string[] {
    const untold = this.#count - this.#told.length;
    return untold > 0 ? [...this.#told, `${this.#name}: and ${counted(untold)} more.`] : [...this.#told];
  }

  throwIfAny(): void {
    if (this.#count > 0) throw new InputError(this.list().join('\n'));
  }
}
