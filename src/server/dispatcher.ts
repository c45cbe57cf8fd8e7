import { setImmediate } from 'node:timers/promises';
import type { Identity } from '../../safety/schema/basics.ts';
import type { LogRecord } from '../log/records/record.ts';
import { ordersInLine, recordResults } from '../runtime/orders/order-book.ts';
import { ordersToResume } from '../runtime/orders/orders.ts';
import { GAVE_WAY } from '../runtime/orders/shift-run.ts';
import { reasonOf } from '../state/latches.ts';
import { openIn, type ShiftState } from '../state/ledger.ts';
import type { OrdersView } from './contract.ts';
import type { Jobs } from './jobs.ts';
import { queueShift, type ShiftHost } from './shift-job.ts';

type Station = ShiftHost & { jobs: Jobs; closing: AbortController };

const NEVER = new AbortController().signal;

/** Hands open orders to the robot, one at a time, whenever it has nothing else to do. */
export class Dispatcher {
  readonly #station: Station;
  /** Why no order may begin until an operator says so. A robot must not set off by itself after a stop or a restart. */
  #held: string | undefined;
  /** The orders that are left with lines for full bays alone. */
  readonly #waiting = new Set<ShiftState>();
  #current: ShiftState | undefined;
  /** Goes up with each report that may have made room. */
  #reports = 0;
  #isWaking = false;

  constructor(station: Station) {
    this.#station = station;
    for (const shift of ordersInLine(station.bridge.journal)) recordResults(station.bridge.journal, shift, false);
    this.hold('the server was restarted');
    station.bridge.listen((record) => this.#note(record));
  }

  get view(): OrdersView {
    const open = this.#line.length;
    const held = open > 0 ? this.#held : undefined;
    return { open, waitingForRoom: this.#waiting.size, ...(held !== undefined && { held }) };
  }

  statusOf(shift: ShiftState): 'queued' | 'running' | 'waiting-for-room' | 'held' | undefined {
    if (openIn(shift).length === 0) return undefined;
    if (shift === this.#current) return 'running';
    if (this.#held !== undefined) return 'held';
    return this.#waiting.has(shift) ? 'waiting-for-room' : 'queued';
  }

  hold(reason: string): void {
    if (this.#line.length > 0) this.#held ??= reason;
  }

  /** Gives why the orders must stay held, if they must. */
  release(): string | undefined {
    this.#held = this.#obstacle;
    this.#waiting.clear();
    this.wake();
    return this.#held;
  }

  /** The pick in hand is finished. No other of the order is begun. */
  cancel(shift: ShiftState, by: Identity): void {
    const { journal } = this.#station.bridge;
    if (openIn(shift).length === 0 || shift.order?.cancelledBy !== undefined) return;
    journal.record({ type: 'orderCancel', by, order: shift.record.seq });
    this.#waiting.delete(shift);
    recordResults(journal, shift, shift === this.#current);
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
    return ordersInLine(this.#station.bridge.journal);
  }

  get #next(): ShiftState | undefined {
    return this.#line.find((shift) => !this.#waiting.has(shift));
  }

  get #obstacle(): string | undefined {
    const { journal, twin } = this.#station.bridge;
    return (
      reasonOf(journal.world.latches) ??
      journal.log.fault?.message ??
      (twin?.tempo.paused ? 'the twin was paused' : undefined)
    );
  }

  #note(record: LogRecord): void {
    if (record.type === 'latch') this.hold(record.reason);
    if (record.type !== 'collected' && record.type !== 'reconcile') return;
    this.#reports += 1;
    this.#waiting.clear();
    this.wake();
  }

  #dispatch(): void {
    const station = this.#station;
    if (station.closing.signal.aborted || this.#current) return;
    if (this.#line.length === 0) this.#held = undefined;
    const shift = this.#next;
    if (!shift) return;
    this.#held ??= this.#obstacle;
    if (this.#held === undefined && station.jobs.isIdle) void this.#work(shift);
  }

  async #work(shift: ShiftState): Promise<void> {
    const station = this.#station;
    const { journal } = station.bridge;
    const reports = this.#reports;
    this.#current = shift;
    const { job, run } = queueShift(
      station,
      { identity: shift.record.by, ended: NEVER },
      ordersToResume(shift),
      () => ({
        keepsOpen: true,
        givesWay: () =>
          shift.order?.cancelledBy !== undefined || this.#next !== shift || station.jobs.active.length > 1,
        onProgress: ({ type }) => type === 'pick' && recordResults(journal, shift, true),
      }),
    );
    await station.jobs.done(job);
    this.#current = undefined;
    // The next start writes what a closed log has not taken.
    if (station.closing.signal.aborted) return;
    recordResults(journal, shift, false);
    const halted = run.result ? run.result.halted : job.reason;
    if (halted !== undefined && halted !== GAVE_WAY) this.hold(halted);
    else if (halted === undefined && openIn(shift).length > 0 && reports === this.#reports) this.#waiting.add(shift);
    station.changed();
    this.wake();
  }
}
