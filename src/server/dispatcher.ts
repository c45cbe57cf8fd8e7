import { setImmediate } from 'node:timers/promises';
import { mayUse } from '../../safety/rules/identity.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { LogRecord } from '../log/records/record.ts';
import { LOW_BATTERY } from '../runtime/battery.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';
import { ordersInLine, recordResults } from '../runtime/orders/order-book.ts';
import { ordersToResume } from '../runtime/orders/orders.ts';
import { GAVE_WAY } from '../runtime/orders/shift-run.ts';
import { reasonOf } from '../state/latches.ts';
import { openIn, type ShiftState } from '../state/ledger.ts';
import type { OrdersView } from './contract.ts';
import type { Jobs } from './jobs.ts';
import { type Crew, queueShift, type ShiftHost } from './shift-job.ts';
import type { Station } from './station.ts';

type Hub = ShiftHost & { jobs: Jobs; closing: AbortController; stations: readonly Station[]; fleet: Fleet | undefined };

const NEVER = new AbortController().signal;
/** A robot that has charged enough writes no record, so a fleet is looked at this often. */
const LOOK_MS = 2000;

/** Hands open orders to the robots, one to each, whenever they have nothing else to do. */
export class Dispatcher {
  readonly #hub: Hub;
  /** Why no order may begin until an operator says so. A robot must not set off by itself after a stop or a restart. */
  #held: string | undefined;
  /** The orders that are left with lines for full bays alone. */
  readonly #waiting = new Set<ShiftState>();
  readonly #inHand = new Map<ShiftState, Station>();
  /** Robots of a fleet whose last order halted. They get no other until they are reset, or the orders resumed. */
  readonly #benched = new Map<string, string>();
  /** Goes up with each report that may have made room. */
  #reports = 0;
  #isWaking = false;

  constructor(hub: Hub) {
    this.#hub = hub;
    for (const shift of ordersInLine(hub.journal)) recordResults(hub.journal, shift, false);
    this.hold('the server was restarted');
    hub.journal.listenToAll((record) => this.#note(record));
    const timer = hub.fleet && setInterval(() => this.wake(), LOOK_MS).unref();
    hub.closing.signal.addEventListener('abort', () => clearInterval(timer));
  }

  get view(): OrdersView {
    const open = this.#line.length;
    const held = open > 0 ? this.#held : undefined;
    return { open, waitingForRoom: this.#waiting.size, ...(held !== undefined && { held }) };
  }

  statusOf(shift: ShiftState): 'queued' | 'running' | 'waiting-for-room' | 'held' | undefined {
    if (openIn(shift).length === 0) return undefined;
    if (this.#inHand.has(shift)) return 'running';
    if (this.#held !== undefined) return 'held';
    return this.#waiting.has(shift) ? 'waiting-for-room' : 'queued';
  }

  hold(reason: string): void {
    if (this.#line.length > 0) this.#held ??= reason;
  }

  /** Gives why the orders must stay held, if they must. */
  release(): string | undefined {
    this.#benched.clear();
    this.#held = this.#obstacle;
    this.#waiting.clear();
    this.wake();
    return this.#held;
  }

  /** The pick in hand is finished. No other of the order is begun. */
  cancel(shift: ShiftState, by: Identity): void {
    const { journal } = this.#hub;
    if (openIn(shift).length === 0 || shift.order?.cancelledBy !== undefined) return;
    journal.record({ type: 'orderCancel', by, order: shift.record.seq });
    this.#waiting.delete(shift);
    recordResults(journal, shift, this.#inHand.has(shift));
    this.wake();
  }

  /** In a turn of its own, since whoever calls may be in the middle of ending a job. */
  wake(): void {
    if (this.#isWaking) return;
    this.#isWaking = true;
    void setImmediate().then(() => {
      this.#isWaking = false;
      this.#dispatch();
    });
  }

  get #line(): ShiftState[] {
    return ordersInLine(this.#hub.journal);
  }

  /** Those that a robot could begin now, the most urgent first. */
  get #due(): ShiftState[] {
    return this.#line.filter((shift) => !this.#waiting.has(shift) && !this.#inHand.has(shift));
  }

  /** What keeps every robot from orders, if something does. */
  get #obstacle(): string | undefined {
    const { journal, stations } = this.#hub;
    const reasons = stations.map(({ id, bridge }) => reasonOf(bridge.journal.world.latches) ?? this.#benched.get(id));
    return (
      (reasons.includes(undefined) ? undefined : reasons[0]) ??
      journal.log.fault?.message ??
      (stations[0]?.bridge.twin?.tempo.paused ? 'the twin was paused' : undefined)
    );
  }

  #note(record: LogRecord): void {
    const { fleet } = this.#hub;
    const isBack = fleet && (record.type === 'reset' || record.type === 'service');
    if (record.type === 'latch' && !fleet) this.hold(record.reason);
    if (isBack) this.#benched.delete(record.robot);
    // Another robot may have had the carton or the location that an order waits for.
    const isFreed = fleet && record.type === 'result' && record.outcome === 'verified';
    if (record.type !== 'collected' && record.type !== 'reconcile' && !isBack && !isFreed) return;
    this.#reports += 1;
    this.#waiting.clear();
    this.wake();
  }

  #dispatch(): void {
    const { closing, jobs, stations } = this.#hub;
    if (closing.signal.aborted || this.#inHand.size === stations.length) return;
    if (this.#line.length === 0) this.#held = undefined;
    const due = this.#due;
    if (due.length > 0) this.#held ??= this.#obstacle;
    if (this.#held !== undefined || !jobs.isIdle) return;
    for (const shift of due) {
      const station = this.#stationFor(shift);
      if (station) void this.#work(shift, station);
    }
  }

  /** In a fleet, the robot that carries one of its cartons, or else any that is ready and carries none. */
  #stationFor({ record, picks }: ShiftState): Station | undefined {
    const { stations, fleet } = this.#hub;
    const busy = new Set(this.#inHand.values());
    const free = stations.filter((station) => station.jobs.isIdle && !busy.has(station));
    if (!fleet) return free[0];
    const loadOf = ({ bridge }: Station): string | undefined => bridge.journal.world.load?.id;
    const begun = [...picks.values()].flatMap(({ start, ending }) => (start && !ending ? [start.carton] : []));
    const able = free.filter(({ id }) => mayUse(record.by, id) && !this.#benched.has(id));
    return (
      able.find((station) => begun.includes(loadOf(station) ?? '') && station.bridge.latches().length === 0) ??
      able.find((station) => loadOf(station) === undefined && fleet.isReady(station.id))
    );
  }

  #givesWay(shift: ShiftState, { id, jobs }: Station): boolean {
    const line = this.#line.filter((each) => each === shift || !(this.#waiting.has(each) || this.#inHand.has(each)));
    const isSpent = this.#hub.fleet?.isReady(id) === false;
    return shift.order?.cancelledBy !== undefined || line[0] !== shift || jobs.active.length > 1 || isSpent;
  }

  async #work(shift: ShiftState, station: Station): Promise<void> {
    const hub = this.#hub;
    const { journal, fleet } = hub;
    const reports = this.#reports;
    this.#inHand.set(shift, station);
    const crew: Crew = { workers: station.bridge, submit: (...work) => station.submit(...work) };
    const session = { identity: shift.record.by, ended: NEVER };
    const { job, run } = queueShift(hub, crew, session, ordersToResume(shift), () => ({
      keepsOpen: true,
      givesWay: () => this.#givesWay(shift, station),
      onProgress: ({ type }) => type === 'pick' && recordResults(journal, shift, true),
    }));
    await station.jobs.done(job);
    this.#inHand.delete(shift);
    // The next start writes what a closed log has not taken.
    if (hub.closing.signal.aborted) return;
    recordResults(journal, shift, false);
    const halted = run.result ? run.result.halted : job.reason;
    if (halted === undefined) {
      if (openIn(shift).length > 0 && reports === this.#reports) this.#waiting.add(shift);
    } else if (halted !== GAVE_WAY) {
      if (!fleet) this.hold(halted);
      else if (!(halted.startsWith(LOW_BATTERY) && fleet.sendToCharge(station.id)))
        this.#benched.set(station.id, halted);
    }
    hub.changed();
    this.wake();
  }
}
