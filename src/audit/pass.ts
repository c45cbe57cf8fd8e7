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

/** Runs a check that follows one robot's work once for each robot. */
export class ForEachRobot implements AuditPass {
  readonly family: string;
  /** Any one of them. */
  readonly sample: AuditPass;
  readonly #start: () => AuditPass;
  readonly #passes = new Map<string, AuditPass>();

  constructor(start: () => AuditPass) {
    this.#start = start;
    this.sample = start();
    this.family = this.sample.family;
  }

  record(record: LogRecord, trail: Trail): void {
    const { robot } = trail.world.run;
    let pass = this.#passes.get(robot);
    if (!pass) {
      pass = this.#start();
      this.#passes.set(robot, pass);
    }
    // A run that brings a new robot in is none of this one's business.
    if (record.type !== 'run' || record.robot === robot) pass.record(record, trail);
  }
}
