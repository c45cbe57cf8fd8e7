import type { Planner } from '../../adapters/ports/planner.ts';
import { mayUse } from '../../safety/rules/identity.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Bridge } from '../runtime/bridge.ts';
import { Fleet } from '../runtime/fleet/fleet.ts';
import type { Journal } from '../runtime/journal.ts';
import { Advisor } from './advisor/advisor.ts';
import { Auditor } from './auditor/auditor.ts';
import { type Job, type SiteView, viewOfSite } from './contract.ts';
import { Dispatcher } from './dispatcher.ts';
import { Editor } from './editor/editor.ts';
import type { Session } from './identity/sessions.ts';
import { type Asked, Jobs, type JobWork } from './jobs.ts';
import { RecordStore } from './record-store.ts';
import { Retries } from './retries.ts';
import type { ShiftJob } from './shift-job.ts';
import { requireRunning, Station } from './station.ts';
import { ViewStamps } from './view-stamp.ts';

/** What a server holds for one log: a station for each robot, and all that they share. */
export class Hub {
  readonly workers: Bridge | Fleet;
  readonly fleet: Fleet | undefined;
  readonly journal: Journal;
  readonly planner: Planner;
  readonly stations: readonly [Station, ...Station[]];
  /** Where pick lists queue. One robot has one queue for everything. */
  readonly jobs: Jobs;
  readonly records: RecordStore;
  readonly advisor: Advisor;
  readonly editor = new Editor();
  readonly auditor = new Auditor();
  readonly dispatcher: Dispatcher;
  readonly retries: Retries;
  readonly stamps = new ViewStamps();
  /** By the id of its job. */
  readonly shifts = new Map<string, ShiftJob>();
  readonly site: SiteView;
  readonly closing = new AbortController();
  /** Goes up whenever the state may have changed. */
  revision = 0;
  /** Absent unless the server may choose its own log. */
  beginAnew: ((by: string) => void) | undefined;

  private constructor(workers: Bridge | Fleet, planner: Planner, recordsKept?: number) {
    const bridges = workers instanceof Fleet ? workers.robots : [workers];
    const [{ journal, site, robot }] = bridges as [Bridge];
    const records = new RecordStore(journal.log, recordsKept);
    const onJobs = (): void => {
      this.changed();
      this.dispatcher.wake();
    };
    const onEnded = (reason: string): void => {
      if (!this.fleet) this.dispatcher.hold(reason);
      this.stamps.outdate();
    };
    this.workers = workers;
    this.fleet = workers instanceof Fleet ? workers : undefined;
    this.journal = journal;
    this.planner = planner;
    this.records = records;
    this.stations = bridges.map((bridge) => new Station(bridge, { records, onJobs, onEnded })) as [Station];
    this.jobs = this.fleet ? new Jobs(onJobs) : this.stations[0].jobs;
    this.retries = new Retries(journal.requests);
    this.advisor = new Advisor(site, robot);
    this.site = viewOfSite({ ...site, policy: { ...site.policy, context: [] } }, robot.id);
    this.dispatcher = new Dispatcher(this);
  }

  static async open(workers: Bridge | Fleet, planner: Planner, recordsKept?: number): Promise<Hub> {
    const hub = new Hub(workers, planner, recordsKept);
    await hub.records.follow(hub.journal, (record) => hub.#note(record));
    // Handing it a large site takes a moment, which must not come while a real robot moves.
    if (!hub.stations[0].bridge.twin) hub.advisor.start();
    return hub;
  }

  /** Goes up whenever the work of any robot is ended. */
  get halts(): number {
    return this.stations.reduce((sum, { halts }) => sum + halts, 0);
  }

  changed(): void {
    this.revision += 1;
  }

  stationOf(robot: unknown): Station | undefined {
    return this.stations.find(({ id }) => id === robot);
  }

  openTo(identity: Identity): Station[] {
    return this.stations.filter(({ id }) => mayUse(identity, id));
  }

  /** Of all robots, or of those that an identity may use. */
  queues(identity?: Identity): Jobs[] {
    return [...new Set([this.jobs, ...(identity ? this.openTo(identity) : this.stations).map(({ jobs }) => jobs)])];
  }

  queueOf({ robot }: Job): Jobs {
    return this.stationOf(robot)?.jobs ?? this.jobs;
  }

  /** A job as this identity may see it. A whole fleet's waits for an approval if any robot does. */
  job(identity: Identity, job: Job): Job {
    const station = this.stationOf(job.robot) ?? this.stations.find(({ bridge }) => bridge.approvals.pending);
    return (station ?? this.stations[0]).job(identity, job);
  }

  /** Queues work for all robots. */
  submit(asked: Asked, session: Session, work: JobWork): Job {
    requireRunning(this.stations[0].bridge);
    return this.jobs.submit(asked, session, work);
  }

  /** Brakes every robot, and ends all work. It does not latch. */
  halt(reason: string): void {
    this.fleet?.stop(reason);
    for (const station of this.stations) station.halt(reason);
    this.jobs.cancelAll(reason);
    this.dispatcher.hold(reason);
  }

  /** Resolves to whether every robot's latch is on disk. */
  async emergencyStop(identity: Identity, why?: string): Promise<boolean> {
    this.halt('emergency stop');
    return (await Promise.all(this.stations.map((station) => station.emergencyStop(identity, why)))).every(Boolean);
  }

  /** Stops the robots, lets the work under way record its end, and seals the log. */
  async close(reason = 'the server is shutting down'): Promise<void> {
    this.closing.abort();
    this.halt(reason);
    await this.workers
      .close()
      .finally(() => Promise.all([this.advisor.close(), this.editor.close(), this.auditor.close()]));
  }

  #note(record: LogRecord): void {
    if (this.fleet && (record.type === 'shift' || record.type === 'shiftResume')) this.jobs.note(record);
    this.stationOf(record.robot)?.note(record);
    if (record.type === 'latch') this.stamps.outdate();
    if (record.type !== 'grant') this.changed();
  }
}
