import type { RobotStatus } from '../../adapters/ports/executor.ts';
import { approvalFlaws } from '../../safety/rules/approval.ts';
import { actionSchema } from '../../safety/schema/action.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import { NotAllowedError, operator } from '../state/permission.ts';
import type { Journal } from './journal.ts';
import type { Approver, Escalation } from './loop.ts';

export interface Pending extends Omit<Escalation, 'signal'> {
  expiresAt: Date;
}

/** The action that waits for a second person. It waits only so long, and never past a stop. */
export class Approvals {
  readonly #journal: Journal;
  readonly #robot: RobotStatus;
  readonly #approver: Approver | undefined;
  #onChange: (() => void) | undefined;
  #waiting: { pending: Pending; settle: (by?: Identity) => void } | undefined;

  constructor(journal: Journal, robot: RobotStatus, approver: Approver | undefined) {
    this.#journal = journal;
    this.#robot = robot;
    this.#approver = approver;
  }

  get pending(): Pending | undefined {
    return this.#waiting?.pending;
  }

  /** Says that someone may call `approve`. Without that or an approver, an escalation is refused at once. */
  attend(onChange: () => void): void {
    this.#onChange = onChange;
  }

  readonly ask: Approver = async ({ signal, ...escalation }) => {
    if (!this.#approver && !this.#onChange) return undefined;
    const { waitFor } = this.#journal.world.site.policy.approval;
    const unwanted = new AbortController();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.#refuse(`nobody answered within ${waitFor} s`), 1000 * waitFor);
      const settle = (by?: Identity): void => {
        if (unwanted.signal.aborted) return;
        unwanted.abort();
        clearTimeout(timer);
        this.#waiting = undefined;
        this.#onChange?.();
        resolve(by);
      };
      signal.addEventListener('abort', () => settle(), { signal: unwanted.signal });
      this.#waiting = { pending: { ...escalation, expiresAt: new Date(Date.now() + 1000 * waitFor) }, settle };
      this.#onChange?.();
      const approver = this.#approver;
      if (approver) (async () => approver({ ...escalation, signal: unwanted.signal }))().then(settle, () => settle());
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
  approve(by: Identity): void {
    const objection = this.objectionTo(by);
    if (objection) throw new NotAllowedError(`${by.name} cannot approve this: ${objection}.`);
    this.#waiting?.settle(by);
  }

  decline(identity: Identity): void {
    const by = operator(this.#journal.world, identity, 'decline an action');
    this.#refuse(`declined by ${by.name}`, by);
  }

  #refuse(reason: string, by?: Identity): void {
    if (!this.#waiting) return;
    this.#journal.record({ type: 'decline', proposal: this.#waiting.pending.proposal, ...(by && { by }), reason });
    this.#waiting.settle();
  }
}
