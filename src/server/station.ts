import type { GroundingView } from '../../adapters/ports/grounding.ts';
import { type Task, taskOf } from '../../adapters/ports/task.ts';
import { TWIN_FAULTS } from '../../adapters/twin/faults.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Carton } from '../../safety/schema/site.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { PermittedView } from '../runtime/context/view.ts';
import { proposesStop, SENT_WHILE_LATCHED } from '../runtime/stops.ts';
import { describeTask } from '../state/describe.ts';
import { type Focus, groundingView } from '../state/grounding/view.ts';
import { type ApprovalView, type Job, type LatchView, PACE, type TwinView } from './contract.ts';
import type { Session } from './identity/sessions.ts';
import { type Asked, Jobs, type JobWork } from './jobs.ts';
import type { RecordStore } from './record-store.ts';
import { Refused } from './refused.ts';

/** A stop is answered after this long even if the disk has not taken its latch. */
const DISK_PATIENCE_MS = 1000;
/** A stop that is repeated within this time, and in the same run, writes no record, so that none can fill the disk. */
const SAME_PRESS_MS = 1000;
const BELIEFS_BY_DEFAULT = 12;
const VIOLATIONS_LISTED = 5;

export interface StationParts {
  records: RecordStore;
  onJobs(): void;
  /** All of its work has been ended. */
  onEnded(reason: string): void;
}

/** Work for a paused twin would start whenever someone resumes it. */
export function requireRunning({ twin }: Bridge): void {
  if (twin?.tempo.paused) throw new Refused('conflict', 'The twin is paused. Resume it, and send this again.');
}

/** One robot as its clients see it, whatever they are connected by. All that leaves here has passed a permitted view. */
export class Station {
  readonly id: string;
  readonly bridge: Bridge;
  readonly jobs: Jobs;
  /** Goes up whenever all work is ended, so that a request which is still being read can tell. */
  halts = 0;
  readonly #parts: StationParts;

  constructor(bridge: Bridge, parts: StationParts) {
    this.id = bridge.robot.id;
    this.bridge = bridge;
    this.jobs = new Jobs(parts.onJobs);
    this.#parts = parts;
  }

  /** What the robot is working on. */
  get task(): Task | undefined {
    return this.#parts.records.taskOf(this.id);
  }

  /** Takes each of its robot's records. */
  note(record: LogRecord): void {
    this.jobs.note(record);
    if (record.type === 'reset') this.#endWork(SENT_WHILE_LATCHED);
  }

  submit(asked: Asked, session: Session, work: JobWork): Job {
    if (!proposesStop(asked)) requireRunning(this.bridge);
    return this.jobs.submit({ ...asked, ...(this.bridge.site.fleet && { robot: this.id }) }, session, work);
  }

  /** Brakes, and ends all work. It does not latch. */
  halt(reason: string): void {
    this.bridge.stop(reason);
    this.#endWork(reason);
  }

  #endWork(reason: string): void {
    this.jobs.cancelAll(reason);
    this.halts += 1;
    this.#parts.onEnded(reason);
  }

  /** Resolves to whether the latch is on disk. */
  async emergencyStop(identity: Identity, why?: string): Promise<boolean> {
    const { world, log } = this.bridge.journal;
    this.halt('emergency stop');
    const isRepeated = world.latches.some(
      ({ seq, by, time }) =>
        seq > world.run.seq && by?.name === identity.name && Math.abs(Date.now() - Date.parse(time)) < SAME_PRESS_MS,
    );
    const written = isRepeated ? log.sync() : this.bridge.emergencyStop(identity, why);
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, DISK_PATIENCE_MS, false);
      written
        .then(
          () => resolve(true),
          () => resolve(false),
        )
        .finally(() => clearTimeout(timer));
    });
  }

  /** What an identity may see now: by its role, and by the task that the robot is working on. */
  view({ role }: Identity): PermittedView {
    return this.#view(role, this.task);
  }

  grounding(identity: Identity, { carton = this.task?.carton, most = BELIEFS_BY_DEFAULT }: Focus): GroundingView {
    return groundingView(this.bridge.journal.world.grounding, this.view(identity), { carton, most });
  }

  /** The view under which a record is shown. Another run may have had other cartons, so it is whole or nothing. */
  viewAt({ role }: Identity, record: LogRecord): PermittedView | undefined {
    const view = this.#view(role, this.#parts.records.taskAt(record));
    return view.isWhole || record.seq >= this.#parts.records.firstOfRun ? view : undefined;
  }

  record(identity: Identity, record: LogRecord): LogRecord | undefined {
    return this.viewAt(identity, record)?.record(record);
  }

  /** The very list that `state` holds. */
  cartons(identity: Identity): readonly Carton[] {
    return this.view(identity).state(this.bridge.journal.world.state({})).cartons;
  }

  latches(identity: Identity): LatchView[] {
    const view = this.view(identity);
    return this.bridge
      .latches()
      .map(({ seq, cause, reason, time }) => ({ seq, cause, reason: view.redact(reason), time }));
  }

  job({ name, role }: Identity, job: Job): Job {
    const { kind, report } = job;
    const task = kind === 'intent' ? taskOf(job) : undefined;
    const view = this.#view(role, task);
    const isEscalated = job.status === 'running' && this.bridge.approvals.pending !== undefined;
    const current: Job = { ...job, status: isEscalated ? 'awaiting-approval' : job.status };
    if (view.isWhole) return current;
    const shown = { ...view.redact({ ...current, ...(task && { text: describeTask(task) }) }), id: job.id };
    if (job.by !== name) return shown;
    const own = report && view.report(report);
    return { ...shown, text: job.text, action: job.action, ...(own && { report: own, reason: own.reason }) };
  }

  approvals(identity: Identity): ApprovalView[] {
    const { approvals } = this.bridge;
    const { pending } = approvals;
    if (!pending) return [];
    const whyNot = approvals.objectionTo(identity);
    const shown = this.view(identity).redact({ ...pending, expiresAt: pending.expiresAt.toISOString() });
    return [{ ...shown, mayApprove: whyNot === undefined, ...(whyNot !== undefined && { whyNot }) }];
  }

  twin(identity: Identity): TwinView | undefined {
    const { twin } = this.bridge;
    if (!twin) return undefined;
    const { fault = null, dropped, bolted } = twin;
    const { paused, pace } = twin.tempo;
    const { violations } = twin;
    const view = this.view(identity);
    return {
      paused,
      pace: pace ?? PACE.most,
      fault,
      faults: [...TWIN_FAULTS],
      dropped,
      bolted: bolted.filter((id) => view.shows(id)),
      violations: violations.length,
      latestViolations: view.redact(
        violations.slice(-VIOLATIONS_LISTED).map(({ kind, subject, at, place }) => ({ kind, subject, at, place })),
      ),
    };
  }

  #view(role: Identity['role'], task: Task | undefined): PermittedView {
    return this.bridge.disclosure.view([role], task);
  }
}
