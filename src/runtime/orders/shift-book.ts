import type { Ending } from '../../../adapters/ports/planner.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import type { ShiftState } from '../../state/ledger.ts';
import type { Bridge } from '../bridge.ts';
import type { Journal } from '../journal.ts';
import { Allotment } from './allotment.ts';
import type { ShiftHooks } from './hooks.ts';
import { resultOf, type ShiftResult, tallyOf } from './results.ts';
import { inventoryOf } from './stock.ts';

/** What all robots that work one run of a shift have in common: its picks, their cartons, and how far it has come. */
export class ShiftBook {
  readonly shift: ShiftState;
  readonly picks: readonly OrderedPick[];
  readonly hooks: ShiftHooks;
  readonly allotment: Allotment;
  /** The picks whose carton had to be set aside, or whose way was barred. Each gets one more turn, after the other lines. */
  readonly putOffOnce = new Set<number>();
  /** What each bay held when it was last said to be full, so that nobody is called twice for the same. */
  readonly toldFull = new Map<string, string>();
  readonly #bridge: Bridge;
  /** Where the robot's clock would have stood at the start of a shift that was never interrupted. */
  readonly #origin: number;
  /** What there is to say of picks that are still open. */
  readonly #forNow = new Map<number, Ending>();
  readonly #isClosed: () => boolean;

  constructor(bridge: Bridge, identity: Identity, shift: ShiftState, hooks: ShiftHooks, isClosed: () => boolean) {
    const { ledger } = bridge.journal;
    const reserved = ledger.reserved(shift);
    this.shift = shift;
    this.picks = shift.ordered;
    this.hooks = hooks;
    this.allotment = new Allotment(ledger, shift, () => inventoryOf(bridge, identity, reserved));
    this.#bridge = bridge;
    this.#origin = this.now - shift.worked;
    this.#isClosed = isClosed;
  }

  get now(): number {
    return this.#bridge.robot.now();
  }

  get progress(): { shift: number; worked: number } {
    return { shift: this.shift.record.seq, worked: Math.max(this.shift.worked, this.now - this.#origin) };
  }

  get open(): number[] {
    return [...this.picks.keys()].filter((index) => this.isOpen(index));
  }

  isOpen(index: number): boolean {
    return !this.shift.picks.get(index)?.ending;
  }

  /** A bridge that is being closed does not wait for the shift. What is not recorded stays open. */
  record(journal: Journal, body: BodyOf<'pickStart' | 'pickMiss' | 'shiftEnd'>): void {
    if (!this.#isClosed()) journal.record(body);
  }

  leaveOpen(index: number, ending: Ending): undefined {
    this.#forNow.set(index, ending);
    return undefined;
  }

  end(journal: Journal, index: number, ending: Ending): void {
    const { outcome, reason } = ending;
    this.#forNow.delete(index);
    if (outcome !== 'verified')
      this.record(journal, { type: 'pickMiss', ...this.progress, pick: index, outcome, reason });
    if (!this.hooks.onProgress) return;
    const { picks } = this.shift;
    const endings = [...picks.values()].map((pick) => pick.ending).filter(Boolean);
    const tally = tallyOf(this.picks.length, endings, this.progress.worked);
    const result = resultOf(index, this.picks[index] as OrderedPick, picks.get(index), ending);
    this.hooks.onProgress({ type: 'pick', result, done: endings.length, tally });
  }

  /** Ends the run. Unless it was `halted`, the picks that are still `waiting` end as they stand. */
  close(waiting: readonly number[], halted: string | undefined): Omit<ShiftResult, 'resumed' | 'time'> {
    const { journal } = this.#bridge;
    const { fault } = journal.log;
    for (const index of halted || this.hooks.keepsOpen ? [] : waiting)
      this.end(journal, index, this.#forNow.get(index) as Ending);
    const { shift, worked } = this.progress;
    this.record(journal, { type: 'shiftEnd', shift, worked, ...(halted && { halted }) });
    const notBegun: Ending = { outcome: 'refused', reason: `not begun: ${halted}` };
    const tasks = this.picks.map((pick, index) => {
      const [state, forNow] = [this.shift.picks.get(index), this.#forNow.get(index)];
      // A result that never reached the disk is in the ledger all the same.
      return resultOf(index, pick, fault && forNow ? { ...state, ending: undefined } : state, forNow ?? notBegun);
    });
    return { shift, ...tallyOf(tasks.length, tasks, worked), ...(halted && { halted }), tasks };
  }
}
