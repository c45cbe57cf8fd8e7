import { coversStep, type TaskApproval, zonesToCover } from '../../../safety/rules/task-approval.ts';
import type { Findings } from '../../log/findings.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import type { AuditPass } from '../pass.ts';
import type { Trail } from '../trail.ts';

/** Holds each approval that nobody gave in person against the approval of its task. */
export class TaskApprovalCheck implements AuditPass {
  readonly family = 'authority';
  readonly #findings: Findings;
  #given: (TaskApproval & { intent: number; record: RecordOf<'approval'> }) | undefined;

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  record(record: LogRecord, trail: Trail): void {
    if (record.type !== 'approval') return;
    const { task } = trail;
    const { proposal, decision } = trail.stepOf(record) ?? {};
    const reasons = decision?.violations ?? [];
    const isOfTask = task !== undefined && proposal?.task === task.seq;
    if (record.under === undefined) {
      if (record.forTask && isOfTask)
        this.#given = { task, zones: zonesToCover(reasons), at: record.at, intent: task.seq, record };
      return;
    }
    const given = this.#given;
    const isCovered =
      isOfTask &&
      given?.intent === task.seq &&
      given.record.seq === record.under &&
      JSON.stringify(given.record.by) === JSON.stringify(record.by) &&
      coversStep(given, record.action, reasons, record.at);
    const message = `The approval rests on record ${record.under}, which does not cover this step.`;
    if (!isCovered) this.#findings.add('authority.approval', record.seq, message);
  }
}
