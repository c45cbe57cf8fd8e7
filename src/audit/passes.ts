import { messageOf } from '../log/errors.ts';
import type { Findings } from '../log/findings.ts';
import { LOG_FORMAT, type StoredRecord } from '../log/record.ts';

export interface PassContext {
  dir: string;
  findings: Findings;
}

/** A check that sees each readable record once, in the order stored, and must keep its memory flat. */
export interface AuditPass {
  /** The first part of its codes, such as `custody`. */
  family: string;
  record(record: StoredRecord): void;
  finish?(): void | Promise<void>;
}

export type PassFactory = (context: PassContext) => AuditPass;

/** What a full audit runs beyond integrity. */
export const PASSES: readonly PassFactory[] = [];

/** Feeds records to passes. A pass that throws is a finding, since a check that did not finish must not pass. */
export class PassRunner {
  readonly families: string[];
  private passes: AuditPass[];
  private readonly findings: Findings;

  constructor(factories: readonly PassFactory[], context: PassContext) {
    this.passes = factories.map((start) => start(context));
    this.families = [...new Set(this.passes.map(({ family }) => family))];
    this.findings = context.findings;
  }

  record(record: StoredRecord): void {
    // The scan reports a format that it does not know, and judging such records would only accuse them falsely.
    if (record.type === 'run' && record.format !== LOG_FORMAT) this.passes = [];
    for (const pass of this.passes) {
      try {
        pass.record(record);
      } catch (error) {
        this.drop(pass, record.seq, error);
      }
    }
  }

  async finish(): Promise<void> {
    for (const pass of this.passes) {
      try {
        await pass.finish?.();
      } catch (error) {
        this.drop(pass, null, error);
      }
    }
  }

  private drop(pass: AuditPass, seq: number | null, error: unknown): void {
    this.passes = this.passes.filter((other) => other !== pass);
    this.findings.add(`${pass.family}.unchecked`, seq, `The ${pass.family} check could not go on: ${messageOf(error)}`);
  }
}
