import { createContext, Script } from 'node:vm';
import { errorCode, messageOf } from '../log/errors.ts';
import type { Finding } from '../log/findings.ts';
import { isKnownFormat, type StoredRecord } from '../log/record.ts';
import type { LogRecord } from '../log/records/record.ts';
import { AUDIT_LIMITS } from './limits.ts';
import type { AuditPass, PassContext } from './pass.ts';
import { Trail } from './trail.ts';
import { typed } from './typed.ts';

/** A readable line of the log. */
export interface Line {
  stored: StoredRecord;
  bytes: number;
}

const CALL = new Script('job()');

export const familiesOf = (passes: readonly AuditPass[]): string[] => [...new Set(passes.map(({ family }) => family))];

export function unchecked(family: string, seq: number | null, why: string): Finding {
  return { code: `${family}.unchecked`, seq, message: `The ${family} check could not go on: ${why}` };
}

/** Rebuilds the world from the records and shows each to the passes. A check that cannot finish is a finding. */
export class Replay {
  /** False once a record has been left out. */
  isWhole = true;
  readonly #context: PassContext;
  readonly #seconds: number;
  readonly #onRecord: ((record: LogRecord) => void) | undefined;
  readonly #sandbox = createContext({ job: () => this.#takeLines() });
  #passes: AuditPass[];
  #trail: Trail | undefined;
  #lines: Iterable<Line> = [];
  #seq = -1;

  constructor(
    passes: AuditPass[],
    context: PassContext,
    seconds: number = AUDIT_LIMITS.blockSeconds,
    onRecord?: (record: LogRecord) => void,
  ) {
    this.#onRecord = onRecord;
    this.#passes = passes;
    this.#context = context;
    this.#seconds = seconds;
  }

  /** How many records the passes have been given. */
  get records(): number {
    return this.#seq + 1;
  }

  /** Works through a block's records. A script's timeout is the one way to end geometry that runs for hours. */
  take(lines: Iterable<Line>): void {
    if (this.#passes.length === 0) return;
    this.#lines = lines;
    try {
      CALL.runInContext(this.#sandbox, { timeout: Math.ceil(1000 * this.#seconds) });
    } catch (error) {
      const isSlow = errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      this.#drop(this.#passes, this.#seq, isSlow ? `it took more than ${this.#seconds} s here.` : messageOf(error));
    }
    this.#lines = [];
  }

  finish(): void {
    const trail = this.#trail;
    for (const pass of this.#passes) {
      try {
        if (trail) pass.finish?.(trail);
      } catch (error) {
        this.#drop([pass], null, messageOf(error));
      }
    }
  }

  #takeLines(): void {
    for (const line of this.#lines) if (this.#passes.length > 0) this.#takeLine(line);
  }

  #takeLine({ stored, bytes }: Line): void {
    const { dir, findings } = this.#context;
    const { seq } = stored;
    // The scan has reported both of these, and judging on would only accuse sound records.
    if (seq !== ++this.#seq || (stored.type === 'run' && !isKnownFormat(stored.format))) {
      findings.note(`From record ${this.#seq} on, only integrity was checked: the state there cannot be rebuilt.`);
      this.#passes = [];
      this.isWhole = false;
      return;
    }
    const record = typed(stored, bytes);
    if (typeof record === 'string') {
      findings.add('authority.format', seq, `Record ${seq} does not fit the format, and was left out: ${record}.`);
      this.isWhole = false;
      return;
    }
    this.#onRecord?.(record);
    if (this.#trail) {
      this.#trail.turnTo(record.robot);
      for (const pass of this.#passes) {
        try {
          pass.record(record, this.#trail);
        } catch (error) {
          this.#drop([pass], seq, messageOf(error));
        }
      }
      this.#trail.apply(record);
    } else if (record.type === 'run') {
      this.#trail = new Trail(dir, record);
    } else {
      throw new RangeError('no run record has opened the log, so there is no site to judge by.');
    }
  }

  #drop(dropped: AuditPass[], seq: number | null, why: string): void {
    this.#passes = this.#passes.filter((pass) => !dropped.includes(pass));
    this.isWhole = false;
    for (const family of familiesOf(dropped)) {
      const { code, message } = unchecked(family, seq, why);
      this.#context.findings.add(code, seq, message);
    }
  }
}
