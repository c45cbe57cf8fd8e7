import type { RobotStatus } from '../../adapters/ports/executor.ts';
import { type Task, taskOf } from '../../adapters/ports/task.ts';
import { approvalFlaws } from '../../safety/rules/approval.ts';
import { coversStep, type TaskApproval, zonesToCover } from '../../safety/rules/task-approval.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { NotAllowedError, operator } from '../state/permission.ts';
import type { Journal } from './journal.ts';
import type { Approver, Consent, Escalation } from './loop.ts';

export interface Pending extends Omit<Escalation, 'signal'> {
  expiresAt: Date;
  /** The task that the action is a step of. */
  task?: Task & { seq: number };
  /** The zones that an approval of that whole task would cover. */
  zones: string[];
}

/** The action that waits for a second person. It waits only so long, and never past a stop. */
export class Approvals {
  readonly #journal: Journal;
  readonly #robot: RobotStatus;
  readonly #approver: Approver | undefined;
  #onChange: (() => void) | undefined;
  #task: Pending['task'];
  #forTask: (TaskApproval & Pick<RecordOf<'approval'>, 'seq' | 'by'>) | undefined;
  #waiting: { pending: Pending; settle: (consent?: Consent) => void } | undefined;

  constructor(journal: Journal, robot: RobotStatus, approver: Approver | undefined) {
    this.#journal = journal;
    this.#robot = robot;
    this.#approver = approver;
    journal.listen((record) => this.#note(record));
  }

  get pending(): Pending | undefined {
    return this.#waiting?.pending;
  }

  /** Says that someone may call `approve`. Without that or an approver, an escalation is refused at once. */
  attend(onChange: () => void): void {
    this.#onChange = onChange;
  }

  readonly ask = async ({ signal, ...escalation }: Escalation): Promise<Consent | undefined> => {
    const given = this.#forTask;
    if (given && coversStep(given, actionSchema.parse(escalation.action), escalation.reasons, this.#robot.now()))
      return { by: given.by, under: given.seq };
    if (!this.#approver && !this.#onChange) return undefined;
    const { waitFor } = this.#journal.world.site.policy.approval;
    const unwanted = new AbortController();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#refuse(`nobody answered within ${waitFor} s`), 1000 * waitFor);
      const settle = (consent?: Consent): void => {
        if (unwanted.signal.aborted) return;
        unwanted.abort();
        clearTimeout(timer);
        this.#waiting = undefined;
        this.#onChange?.();
        resolve(consent);
      };
      signal.addEventListener('abort', () => settle(), { signal: unwanted.signal });
      const [task, expiresAt] = [this.#task, new Date(Date.now() + 1000 * waitFor)];
      const zones = task ? zonesToCover(escalation.reasons) : [];
      this.#waiting = { pending: { ...escalation, expiresAt, ...(task && { task }), zones }, settle };
      this.#onChange?.();
      const approver = this.#approver;
      if (approver)
        (async () => approver({ ...escalation, signal: unwanted.signal }))().then(
          (by) => settle(by && { by }),
          () => settle(),
        );
    });
  };

  /** Why an approval of the pending action by this identity would not count, by the authority's own rule. */
  objectionTo(by: Identity): string | undefined {
    const { pending } = this;
    if (!pending) return 'no action waits for an approval';
    const { world } = this.#journal;
    const { now, readings } = this.#robot.snapshot();
    const action = actionSchema.parse(pending.action);
    const given = {
      site: world.site,
      robot: world.robot,
      state: world.state(readings),
      identity: pending.proposer,
      action,
      now,
    };
    const approval = { by, proposer: pending.proposer.name, robot: world.robot.id, action, covers: [], at: now };
    const lacking = approvalFlaws(given, approval).map(({ limit }) => limit);
    return lacking.length > 0 ? `an approval must come ${lacking.join(', and ')}` : undefined;
  }

  /** An approval that would not count is turned away here, so that the action can still get one that does. */
  approve(by: Identity, { forTask = false }: { forTask?: boolean } = {}): void {
    const isTooWide = forTask && this.pending?.zones.length === 0;
    const objection =
      this.objectionTo(by) ?? (isTooWide && "only a task's entry into a zone can be approved for the whole task");
    if (objection) throw new NotAllowedError(`${by.name} cannot approve this: ${objection}.`);
    this.#waiting?.settle({ by, ...(forTask && { forTask }) });
  }

  decline(identity: Identity): void {
    const by = operator(this.#journal.world, identity, 'decline an action');
    this.#refuse(`declined by ${by.name}`, by);
  }

  #refuse(reason: string, by?: Identity): void {
    if (!this.#waiting) return;
    this.#journal.record({ type: 'decline', proposal: this.#waiting.pending.proposal, ...(by && { by }), reason });
    this.#waiting.settle({ declined: reason });
  }

  #note(record: LogRecord): void {
    const task = this.#task;
    if (record.type === 'approval' && record.forTask && task)
      this.#forTask = { task, zones: record.covers, at: record.at, seq: record.seq, by: record.by };
    if (record.type !== 'intent' && record.type !== 'result') return;
    this.#task = record.type === 'intent' ? { ...taskOf(record), seq: record.seq } : undefined;
    this.#forTask = undefined;
  }
}
