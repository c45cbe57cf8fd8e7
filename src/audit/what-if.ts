import { actionIn } from '../../adapters/ports/action-in.ts';
import { judge } from '../../safety/judge.ts';
import type { Action } from '../../safety/schema/action.ts';
import type { Policy } from '../../safety/schema/policy.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { Verdict, Violation } from '../../safety/schema/verdict.ts';
import type { LogRecord } from '../log/records/record.ts';
import { requestOf } from './authority/decisions.ts';
import type { AuditPass } from './pass.ts';
import type { Trail } from './trail.ts';

export interface ChangedVerdict {
  /** The decision. */
  seq: number;
  proposal: number;
  action: Action['type'] | null;
  was: Verdict;
  would: Verdict;
  /** Under the other policy. */
  violations: Violation[];
}

/** What another policy would have changed. */
export interface PolicyAnswer {
  decisions: number;
  changed: number;
  /** The first of them. */
  changes: ChangedVerdict[];
}

const MAX_CHANGES = 1000;
const MAX_VIOLATIONS = 10;

/** Judges each decision under another policy, in the state in which it was really made. It makes no finding. */
export class WhatIf implements AuditPass {
  readonly family = 'authority';
  readonly answer: PolicyAnswer = { decisions: 0, changed: 0, changes: [] };
  readonly #policy: Policy;
  // The authority indexes a site once, and knows it by identity.
  #sites: { logged: Site; other: Site } | undefined;

  constructor(policy: Policy) {
    this.#policy = policy;
  }

  record(record: LogRecord, trail: Trail): void {
    const step = trail.stepOf(record);
    if (record.type !== 'decision' || !step) return;
    const { world } = trail;
    const { site } = world;
    if (this.#sites?.logged !== site) this.#sites = { logged: site, other: { ...site, policy: this.#policy } };
    const { verdict, violations } = judge(this.#sites.other, requestOf(record, step, world));
    this.answer.decisions += 1;
    if (verdict === record.verdict || ++this.answer.changed > MAX_CHANGES) return;
    this.answer.changes.push({
      seq: record.seq,
      proposal: record.proposal,
      action: actionIn(step.proposal.action)?.type ?? null,
      was: record.verdict,
      would: verdict,
      violations: violations.slice(0, MAX_VIOLATIONS),
    });
  }
}
