import type { LineBlock } from './lines.ts';
import type { StoredRecord } from './record.ts';

const FIELD_PATTERNS = new Map([
  ['seq', '(0|[1-9]\\d*)'],
  ['prev', '"(\\w{64})"'],
  ['time', '"([\\w:.+-]*)"'],
  ['type', '"([\\w.-]*)"'],
]);
const HEAD_BYTES = 200;
const CLOSING_BRACE = 0x7d;
/** A line may name side files only if it has one of these: the key itself, or a letter of it in an escape. */
const SIGNS_OF_FILES = ['files"', '\\u006', '\\u007'].map((sign) => Buffer.from(sign));

/**
 * Reads the envelope off the start of a line without parsing the rest. It learns the order of the fields from a parsed
 * record, and declines every line that it is not sure of, which the caller then parses.
 */
export class Skimmer {
  private layout = '';
  private pattern: RegExp | undefined;
  private groups = { seq: 0, prev: 0, type: 0 };
  private block: LineBlock | undefined;
  /** Where each sign next occurs in the block. */
  private signs: number[] = [];
  private nextSign = 0;

  learn(record: StoredRecord): void {
    const fields = Object.keys(record).slice(0, FIELD_PATTERNS.size);
    if (!fields.every((field) => FIELD_PATTERNS.has(field)) || fields.join() === this.layout) return;
    this.layout = fields.join();
    this.pattern = new RegExp(
      `^\\{${fields.map((field) => `"${field}": ?${FIELD_PATTERNS.get(field)}`).join(', ?')}[,}]`,
    );
    const group = (field: string): number => fields.indexOf(field) + 1;
    this.groups = { seq: group('seq'), prev: group('prev'), type: group('type') };
  }

  /** The type of the block's current line, if it has this `seq` and `prev` and names no side file. */
  typeOf(block: LineBlock, seq: number, prev: string): string | undefined {
    const { bytes, start, end } = block;
    if (!this.pattern || bytes[end - 1] !== CLOSING_BRACE || this.mayNameFiles(block)) return undefined;
    const head = this.pattern.exec(bytes.toString('latin1', start, Math.min(end, start + HEAD_BYTES)));
    const { groups } = this;
    return head && head[groups.prev] === prev && Number(head[groups.seq]) === seq ? head[groups.type] : undefined;
  }

  private mayNameFiles(block: LineBlock): boolean {
    const isNew = block !== this.block;
    if (isNew || this.nextSign < block.start) {
      this.block = block;
      this.signs = SIGNS_OF_FILES.map((sign, index) => {
        const known = isNew ? -1 : (this.signs[index] ?? -1);
        const at = known >= block.start ? known : block.bytes.indexOf(sign, block.start);
        return at < 0 ? block.bytes.length : at;
      });
      this.nextSign = Math.min(...this.signs);
    }
    return this.nextSign < block.end;
  }
}
