import { setImmediate } from 'node:timers/promises';
import type { Ending } from '../../../adapters/ports/planner.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import type { BodyOf } from '../../log/records/record.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import type { Ledger, ShiftState } from '../../state/ledger.ts';
import { untilAborted } from '../abort.ts';
import type { Journal } from '../journal.ts';
import { Allotment } from './allotment.ts';
import type { ShiftHooks } from './hooks.ts';
import { resultOf, type ShiftResult, tallyOf } from './results.ts';
import { Room } from './room.ts';
import { type Crew, ShiftTasks } from './shift-tasks.ts';
import { inventoryOf } from './stock.ts';

const MAX_CARTONS_TRIED = 3;
/** So many failures on end point at the robot, and would only use up the rest of the list. */
const MAX_FAILURES_IN_A_ROW = 10;

export const GAVE_WAY = 'it gave way to other work';

/** One run of a shift: from its start or its resumption, until its last line or a halt. */
export class ShiftRun {
  readonly #crew: Crew;
  readonly #hooks: ShiftHooks;
  readonly #journal: Journal;
  readonly #shift: ShiftState;
  readonly #picks: readonly OrderedPick[];
  readonly #tasks: ShiftTasks;
  readonly #allotment: Allotment;
  readonly #room: Room;
  /** Where the robot's clock would have stood at the start of a shift that was never interrupted. */
  readonly #origin: number;
  /** What there is to say of picks that are still open. */
  readonly #forNow = new Map<number, Ending>();
  /** The picks whose carton had to be set aside, or whose way a person barred. Each gets one more turn, after the other lines. */
  readonly #putOffOnce = new Set<number>();
  #failuresInARow = 0;
  /** Why it cannot go on, though nothing is wrong with the robot. */
  #stranded: string | undefined;

  constructor(crew: Crew, hooks: ShiftHooks, ledger: Ledger, shift: ShiftState) {
    this.#crew = crew;
    this.#hooks = hooks;
    this.#journal = crew.bridge.journal;
    this.#shift = shift;
    this.#picks = shift.ordered;
    this.#tasks = new ShiftTasks(crew);
    const reserved = ledger.reserved(shift);
    this.#allotment = new Allotment(ledger, shift, () => inventoryOf(crew.bridge, crew.identity, reserved));
    this.#room = new Room(crew, hooks, this.#tasks, this.#allotment);
    this.#origin = this.#now - shift.worked;
  }

  async work(): Promise<Omit<ShiftResult, 'resumed' | 'time'>> {
    let waiting = [...this.#picks.keys()].filter((index) => !this.#shift.picks.get(index)?.ending);
    for (let mayGoOn = true; mayGoOn && waiting.length > 0 && !this.#halted; ) {
      const collection = this.#room.watch();
      try {
        const [open, putOff] = [waiting.length, this.#putOffOnce.size];
        waiting = await this.#pass(waiting);
        // Room may have been made since a line was put off.
        const hasChanged = waiting.length < open || this.#putOffOnce.size > putOff;
        const bays = new Set(waiting.map((index) => this.#picks[index]?.bay as string));
        mayGoOn = hasChanged || (!this.#halted && (await collection.awaitFor([...bays])));
      } finally {
        collection.forget();
      }
    }
    const { fault } = this.#journal.log;
    const halted = waiting.length > 0 || this.#stranded || fault ? this.#halted : undefined;
    for (const index of halted || this.#hooks.keepsOpen ? [] : waiting)
      this.#end(index, this.#forNow.get(index) as Ending);
    const { shift, worked } = this.#progress;
    this.#record({ type: 'shiftEnd', shift, worked, ...(halted && { halted }) });
    const notBegun: Ending = { outcome: 'refused', reason: `not begun: ${halted}` };
    const tasks = this.#picks.map((pick, index) => {
      const [state, forNow] = [this.#shift.picks.get(index), this.#forNow.get(index)];
      // A result that never reached the disk is in the ledger all the same.
      return resultOf(index, pick, fault && forNow ? { ...state, ending: undefined } : state, forNow ?? notBegun);
    });
    return { shift, ...tallyOf(tasks.length, tasks, worked), ...(halted && { halted }), tasks };
  }

  /** A bridge that is being closed does not wait for the shift. What is not recorded stays open. */
  #record(body: BodyOf<'pickStart' | 'pickMiss' | 'shiftEnd'>): void {
    if (!this.#crew.isClosed()) this.#journal.record(body);
  }

  get #now(): number {
    return this.#crew.bridge.robot.snapshot().now;
  }

  get #progress(): { shift: number; worked: number } {
    return { shift: this.#shift.record.seq, worked: Math.max(this.#shift.worked, this.#now - this.#origin) };
  }

  get #halted(): string | undefined {
    const isFailing = this.#failuresInARow >= MAX_FAILURES_IN_A_ROW;
    const failing = isFailing ? `${MAX_FAILURES_IN_A_ROW} picks in a row have failed, so look at the robot` : undefined;
    return this.#tasks.obstacle ?? this.#stranded ?? failing;
  }

  /** Gives each pick a turn, and gives back those that are still open. */
  async #pass(waiting: readonly number[]): Promise<number[]> {
    const isOpen = (index: number): boolean => !this.#shift.picks.get(index)?.ending;
    for (const index of waiting) {
      // Lines that are put off wait for nothing, and thousands of them must not keep a stop from being heard.
      await setImmediate();
      await this.#clearDeck();
      if (isOpen(index) && this.#hooks.givesWay?.()) this.#stranded ??= GAVE_WAY;
      if (this.#halted) break;
      if (isOpen(index)) await this.#turn(index);
    }
    return waiting.filter(isOpen);
  }

  /** A crash, a stop or someone else's task may have left a carton on the deck. Its pick goes first. */
  async #clearDeck(): Promise<void> {
    const { load } = this.#tasks;
    if (load === undefined || this.#halted) return;
    const index = this.#allotment.pickFor(load);
    if (index !== undefined) return this.#turn(index);
    const carton = this.#crew.bridge.disclosure.view([this.#crew.identity.role]).redact(load);
    this.#stranded = `the robot carries ${carton}, which is not on the list: move it to a bay, or take it off and reconcile`;
  }

  async #turn(index: number): Promise<void> {
    const pick = this.#picks[index] as OrderedPick;
    if (pick.flaw) return this.#end(index, { outcome: 'refused', reason: pick.flaw });
    await untilAborted(async () => this.#hooks.beforePick?.(pick, index), this.#crew.signal);
    if (this.#halted) return;
    if (!bayNamed(this.#crew.bridge.site, pick.bay))
      return this.#end(index, { outcome: 'refused', reason: `the site no longer has ${pick.bay}` });

    let carton = this.#allotment.cartonFor(index);
    for (let tried = 1; carton !== undefined; tried += 1) {
      const ending = await this.#attempt(index, { carton, bay: pick.bay });
      if (ending?.outcome !== 'verified' && !this.#halted && this.#isGone(carton)) {
        carton = this.#allotment.cartonFor(index);
        continue;
      }
      if (!ending) return;
      const mayTryAnother =
        !this.#halted && tried < MAX_CARTONS_TRIED && ending.outcome !== 'verified' && ending.outcome !== 'unknown';
      carton = mayTryAnother ? this.#allotment.spareFor(index, carton) : undefined;
      if (carton === undefined) return this.#end(index, ending);
    }
    this.#end(index, this.#withoutCarton(index));
  }

  /** A report that a carton was taken away gets in between any two tasks. */
  #isGone(carton: string): boolean {
    return !this.#journal.world.cartons.has(carton);
  }

  #withoutCarton(index: number): Ending {
    const { carton, sku, bay } = this.#picks[index] as OrderedPick;
    const { start, isInDoubt } = this.#shift.picks.get(index) ?? {};
    if (isInDoubt)
      return { outcome: 'unknown', reason: `${start?.carton} was taken away before the robot had seen it in ${bay}` };
    const reason = carton
      ? `${carton} is not in the warehouse: stock it, and give the list again`
      : `no carton of the SKU ${sku} is left in stock`;
    return { outcome: 'refused', reason };
  }

  /** Gives nothing if the pick stays open. */
  async #attempt(index: number, task: Move): Promise<Ending | undefined> {
    const { line, sku, carton: named } = this.#picks[index] as OrderedPick;
    const tasks = this.#tasks;
    const text = `line ${line} of ${this.#shift.order ? 'order ' : ''}${this.#shift.record.name}`;
    const full: Ending = {
      outcome: 'refused',
      reason: `${task.bay} is full: have it collected, and give the list again`,
    };
    const hadRoom = await this.#room.makeFor(task);
    if (this.#halted || this.#isGone(task.carton)) return undefined;
    if (!hadRoom && tasks.load !== task.carton) return this.#leaveOpen(index, full);

    this.#record({ type: 'pickStart', ...this.#progress, pick: index, at: this.#now, ...task, ...(!named && { sku }) });
    let ending = hadRoom ? await tasks.deliver(task, text) : full;
    // It may lie on the deck otherwise than was foreseen, and no longer fit.
    const hasFilled = hadRoom && tasks.load === task.carton && (await tasks.isFull(task));
    if (hasFilled) ending = (await this.#room.makeFor(task)) ? await tasks.deliver(task, text) : full;
    if (ending.outcome === 'verified') return ending;
    let isPutOff = ending === full;
    const isBarred = tasks.wasHeldUp && tasks.load === undefined && ending.outcome === 'failed';
    if ((isBarred || tasks.load === task.carton) && !this.#halted) {
      ending = isBarred
        ? { outcome: 'refused', reason: `a person stayed in the way to ${task.carton}: ${ending.reason}` }
        : await this.#setAside(task, ending);
      isPutOff ||= !this.#putOffOnce.has(index);
      this.#putOffOnce.add(index);
    }
    // A pick that has brought a fault to light is over, so that resuming does not halt at the same place for ever.
    const isCutShort = this.#halted && (!tasks.distrust || tasks.load !== undefined);
    return isPutOff || isCutShort ? this.#leaveOpen(index, ending) : ending;
  }

  async #setAside(task: Move, { outcome, reason }: Ending): Promise<Ending> {
    const bay = await this.#tasks.setAside(task, new Set(this.#picks.map((pick) => pick.bay)));
    if (bay !== undefined) return { outcome, reason: `${reason}; ${task.carton} was set aside in ${bay}` };
    this.#stranded = `${task.carton} is on the deck, and could be put in no bay: make room, or take it off and reconcile`;
    return { outcome: 'failed', reason };
  }

  #leaveOpen(index: number, ending: Ending): undefined {
    this.#forNow.set(index, ending);
    return undefined;
  }

  #end(index: number, ending: Ending): void {
    const { outcome, reason } = ending;
    this.#forNow.delete(index);
    if (outcome !== 'verified') this.#record({ type: 'pickMiss', ...this.#progress, pick: index, outcome, reason });
    if (outcome === 'verified') this.#failuresInARow = 0;
    else if (outcome === 'failed' || outcome === 'abstained') this.#failuresInARow += 1;
    if (!this.#hooks.onProgress) return;
    const { picks } = this.#shift;
    const endings = [...picks.values()].map((pick) => pick.ending).filter(Boolean);
    const tally = tallyOf(this.#picks.length, endings, this.#progress.worked);
    const result = resultOf(index, this.#picks[index] as OrderedPick, picks.get(index), ending);
    this.#hooks.onProgress({ type: 'pick', result, done: endings.length, tally });
  }
}
