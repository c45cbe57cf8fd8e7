import type { Findings } from '../log/findings.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Trail } from './trail.ts';

export interface PassContext {
  dir: string;
  findings: Findings;
}

/** A check that sees each sound record once, in order, and must keep its memory flat. */
export interface AuditPass {
  /** The first part of its codes, such as `custody`. */
  family: string;
  /** The trail stands as it did just before the record. */
  record(record: LogRecord, trail: Trail): void;
  finish?(trail: Trail): void;
}

export type PassFactory = (context: PassContext) => AuditPass;
