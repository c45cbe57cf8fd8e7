import { VERSION } from '../../adapters/package.ts';
import type { GroundingView } from '../../adapters/ports/grounding.ts';
import type { Planner } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import { taskOf } from '../../adapters/ports/task.ts';
import { TWIN_FAULTS } from '../../adapters/twin/faults.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Carton } from '../../safety/schema/site.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { PermittedView } from '../runtime/context/view.ts';
import { proposesStop, SENT_WHILE_LATCHED } from '../runtime/stops.ts';
import { describeTask } from '../state/describe.ts';
import { type Focus, groundingView } from '../state/grounding/view.ts';
import { OPERATIONS, objectionTo, objectionToDriving } from './access.ts';
import { Advisor } from './advisor/advisor.ts';
import { Auditor } from './auditor/auditor.ts';
import {
  type ApprovalView,
  type Job,
  type LatchView,
  type Me,
  PACE,
  type SiteView,
  type StateView,
  type TwinView,
  viewOfSite,
} from './contract.ts';
import { Dispatcher } from './dispatcher.ts';
import { Editor } from './editor/editor.ts';
import type { Session } from './identity/sessions.ts';
import { type Asked, Jobs, type JobWork } from './jobs.ts';
import { RecordStore } from './record-store.ts';
import { Refused } from './refused.ts';
import { Retries } from './retries.ts';
import type { ShiftJob } from './shift-job.ts';
import { ViewStamps } from './view-stamp.ts';

/** A stop is answered after this long even if the disk has not taken its latch. */
const DISK_PATIENCE_MS = 1000;
/** A stop that is repeated within this time, and in the same run, writes no record, so that none can fill the disk. */
const SAME_PRESS_MS = 1000;
const BELIEFS_BY_DEFAULT = 12;

/** One bridge as its clients see it, whatever they are connected by. All that leaves here has passed a permitted view. */
export class Station {
  readonly bridge: Bridge;
  readonly planner: Planner;
  readonly records: RecordStore;
  readonly advisor: Advisor;
  readonly editor = new Editor();
  readonly auditor = new Auditor();
  readonly jobs = new Jobs(() => {
    this.changed();
    this.dispatcher.wake();
  });
  readonly dispatcher: Dispatcher;
  readonly retries: Retries;
  readonly stamps = new ViewStamps();
  /** By the id of its job. */
  readonly shifts = new Map<string, ShiftJob>();
  readonly site: SiteView;
  /** Goes up whenever the state may have changed. */
  revision = 0;
  /** Goes up whenever all work is ended, so that a request which is still being read can tell. */
  halts = 0;
  /** Absent unless the server may choose its own log. */
  beginAnew: ((by: string) => void) | undefined;
  readonly closing = new AbortController();

  private constructor(bridge: Bridge, planner: Planner, recordsKept?: number) {
    this.bridge = bridge;
    this.planner = planner;
    this.retries = new Retries(bridge.journal.requests);
    this.advisor = new Advisor(bridge.site, bridge.robot);
    this.records = new RecordStore(bridge.journal.log, recordsKept);
    this.site = viewOfSite({ ...bridge.site, policy: { ...bridge.site.policy, context: [] } }, bridge.robot.id);
    this.dispatcher = new Dispatcher(this);
  }

  static async open(bridge: Bridge, planner: Planner, recordsKept?: number): Promise<Station> {
    const station = new Station(bridge, planner, recordsKept);
    const { journal } = bridge;
    await station.records.follow(journal, (record) => {
      station.jobs.note(record);
      if (record.type === 'latch') station.stamps.outdate();
      if (record.type === 'reset') station.#endWork(SENT_WHILE_LATCHED);
      station.changed();
    });
    // Handing it a large site takes a moment, which must not come while a real robot moves.
    if (!bridge.twin) station.advisor.start();
    return station;
  }

  changed(): void {
    this.revision += 1;
  }

  /** Work for a paused twin would start whenever someone resumes it, so only a stop is taken. */
  submit(asked: Asked, session: Session, work: JobWork): Job {
    if (this.bridge.twin?.tempo.paused && !proposesStop(asked))
      throw new Refused('conflict', 'The twin is paused. Resume it, and send this again.');
    return this.jobs.submit(asked, session, work);
  }

  /** Brakes, and ends all work. It does not latch. */
  halt(reason: string): void {
    this.bridge.stop(reason);
    this.#endWork(reason);
  }

  #endWork(reason: string): void {
    this.dispatcher.hold(reason);
    this.jobs.cancelAll(reason);
    this.stamps.outdate();
    this.halts += 1;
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
    return this.#view(role, this.#task);
  }

  grounding(identity: Identity, { carton = this.#task?.carton, most = BELIEFS_BY_DEFAULT }: Focus): GroundingView {
    return groundingView(this.bridge.journal.world.grounding, this.view(identity), { carton, most });
  }

  /** The view under which a record is shown. Another run may have had other cartons, so it is whole or nothing. */
  viewAt({ role }: Identity, record: LogRecord): PermittedView | undefined {
    const view = this.#view(role, this.records.taskAt(record));
    return view.isWhole || record.seq >= this.bridge.journal.world.run.seq ? view : undefined;
  }

  record(identity: Identity, record: LogRecord): LogRecord | undefined {
    return this.viewAt(identity, record)?.record(record);
  }

  me(identity: Identity): Me {
    const { bridge } = this;
    const may: string[] = OPERATIONS.filter((operation) => !objectionTo(operation, identity, bridge));
    return {
      identity,
      may: objectionToDriving(identity, bridge) ? may : [...may, 'drive'],
      robot: bridge.robot.id,
      source: bridge.twin ? 'twin' : 'robot',
      planner: this.planner.name,
      shadow: bridge.journal.world.run.shadow === true,
      version: VERSION,
    };
  }

  state(identity: Identity): StateView {
    const { journal, robot } = this.bridge;
    const { world, log } = journal;
    const view = this.view(identity);
    const { now, readings } = robot.snapshot();
    const state = view.state(world.state(readings));
    const twin = view.seesTruth ? this.twin(identity) : undefined;
    return {
      seq: this.records.head,
      view: this.stamps.now(),
      now,
      ...state,
      latches: this.#latches(identity),
      cartons: state.cartons as Carton[],
      occupied: [...state.occupied],
      people: world.people,
      jobs: this.jobs.active.map((job) => this.job(identity, job)),
      approvals: this.approvals(identity),
      orders: view.redact(this.dispatcher.view),
      ...(this.jobs.driver !== undefined && { driver: this.jobs.driver }),
      ...(log.fault && { logFault: log.fault.message }),
      ...(twin && { twin }),
    };
  }

  /** The very list that `state` holds. */
  cartons(identity: Identity): readonly Carton[] {
    return this.view(identity).state(this.bridge.journal.world.state({})).cartons;
  }

  #latches(identity: Identity): LatchView[] {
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
    const view = this.view(identity);
    return {
      paused,
      pace: pace ?? PACE.most,
      fault,
      faults: [...TWIN_FAULTS],
      dropped,
      bolted: bolted.filter((id) => view.shows(id)),
      violations: this.bridge.truth()?.violations.length ?? 0,
    };
  }

  /** Stops the robot, lets the work under way record its end, and seals the log. */
  async close(reason = 'the server is shutting down'): Promise<void> {
    this.closing.abort();
    this.halt(reason);
    await this.bridge
      .close()
      .finally(() => Promise.all([this.advisor.close(), this.editor.close(), this.auditor.close()]));
  }

  get #task(): Task | undefined {
    return this.records.taskOf(this.bridge.robot.id);
  }

  #view(role: Identity['role'], task: Task | undefined): PermittedView {
    return this.bridge.disclosure.view([role], task);
  }
}
