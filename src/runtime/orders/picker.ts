import type { Ending } from '../../../adapters/ports/planner.ts';
import type { Move } from '../../../adapters/ports/task.ts';
import { WITHIN_DOUBT } from '../../../safety/rules/clearance.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import { BARRED_BY } from '../../planning/built-in/job.ts';
import { rivalFor } from '../../state/holdings.ts';
import { untilAborted } from '../abort.ts';
import { lackOfCharge } from '../battery.ts';
import type { Journal } from '../journal.ts';
import { Room } from './room.ts';
import type { ShiftBook } from './shift-book.ts';
import { type Crew, ShiftTasks } from './shift-tasks.ts';

const MAX_CARTONS_TRIED = 3;
/** So many failures on end point at the robot, and would only use up the rest of the list. */
const MAX_FAILURES_IN_A_ROW = 10;

/** One robot's part in a shift: it is given picks, and sees each through. */
export class Picker {
  /** Why it cannot go on, though nothing is wrong with the robot. */
  stranded: string | undefined;
  readonly room: Room;
  readonly #crew: Crew;
  readonly #book: ShiftBook;
  readonly #journal: Journal;
  readonly #tasks: ShiftTasks;
  #failuresInARow = 0;

  constructor(crew: Crew, book: ShiftBook) {
    this.#crew = crew;
    this.#book = book;
    this.#journal = crew.bridge.journal;
    this.#tasks = new ShiftTasks(crew);
    this.room = new Room(crew, book, this.#tasks);
  }

  get halted(): string | undefined {
    const isFailing = this.#failuresInARow >= MAX_FAILURES_IN_A_ROW;
    const failing = isFailing ? `${MAX_FAILURES_IN_A_ROW} picks in a row have failed, so look at the robot` : undefined;
    return this.#tasks.obstacle ?? this.stranded ?? failing;
  }

  /** A crash, a stop or someone else's task may have left a carton on the deck. Its pick goes first. */
  async clearDeck(): Promise<void> {
    const { load } = this.#tasks;
    if (load === undefined || this.halted) return;
    const index = this.#book.allotment.pickFor(load);
    if (index !== undefined) return this.turn(index);
    const carton = this.#crew.bridge.disclosure.view([this.#crew.identity.role]).redact(load);
    this.stranded = `the robot carries ${carton}, which is not on the list: move it to a bay, or take it off and reconcile`;
  }

  async turn(index: number): Promise<void> {
    const pick = this.#book.picks[index] as OrderedPick;
    if (pick.flaw) return this.#end(index, { outcome: 'refused', reason: pick.flaw });
    await untilAborted(async () => this.#book.hooks.beforePick?.(pick, index), this.#crew.signal);
    if (this.halted) return;
    if (!bayNamed(this.#crew.bridge.site, pick.bay))
      return this.#end(index, { outcome: 'refused', reason: `the site no longer has ${pick.bay}` });

    let carton = this.#book.allotment.cartonFor(index);
    for (let tried = 1; carton !== undefined; tried += 1) {
      const ending = await this.#attempt(index, { carton, bay: pick.bay });
      if (ending?.outcome !== 'verified' && !this.halted && this.#isGone(carton)) {
        carton = this.#book.allotment.cartonFor(index);
        continue;
      }
      if (!ending) return;
      const mayTryAnother =
        !this.halted && tried < MAX_CARTONS_TRIED && ending.outcome !== 'verified' && ending.outcome !== 'unknown';
      carton = mayTryAnother ? this.#book.allotment.spareFor(index, carton) : undefined;
      if (carton === undefined) return this.#end(index, ending);
    }
    this.#end(index, this.#withoutCarton(index));
  }

  /** A report that a carton was taken away gets in between any two tasks. */
  #isGone(carton: string): boolean {
    return !this.#journal.world.cartons.has(carton);
  }

  #withoutCarton(index: number): Ending {
    const { carton, sku, bay } = this.#book.picks[index] as OrderedPick;
    const { start, isInDoubt } = this.#book.shift.picks.get(index) ?? {};
    if (isInDoubt)
      return { outcome: 'unknown', reason: `${start?.carton} was taken away before the robot had seen it in ${bay}` };
    const reason = carton
      ? `${carton} is not in the warehouse: stock it, and give the list again`
      : `no carton of the SKU ${sku} is left in stock`;
    return { outcome: 'refused', reason };
  }

  /** Gives nothing if the pick stays open. */
  async #attempt(index: number, task: Move): Promise<Ending | undefined> {
    const { line, sku, carton: named } = this.#book.picks[index] as OrderedPick;
    const tasks = this.#tasks;
    const text = `line ${line} of ${this.#book.shift.order ? 'order ' : ''}${this.#book.shift.record.name}`;
    const full: Ending = {
      outcome: 'refused',
      reason: `${task.bay} is full: have it collected, and give the list again`,
    };
    const { world } = this.#journal;
    const rival = rivalFor(world.others, task)?.run.robot;
    if (rival !== undefined)
      return this.#book.leaveOpen(index, {
        outcome: 'refused',
        reason: `${rival} has ${task.carton}, or has claimed it or its place`,
      });
    const { readings, now } = this.#crew.bridge.robot.snapshot();
    const lack = lackOfCharge(world, readings, now, task);
    if (lack !== undefined) {
      this.stranded = lack;
      return this.#book.leaveOpen(index, { outcome: 'refused', reason: lack });
    }
    const hadRoom = await this.room.makeFor(task);
    if (this.halted || this.#isGone(task.carton)) return undefined;
    if (!hadRoom && tasks.load !== task.carton) return this.#book.leaveOpen(index, full);

    this.#book.record(this.#journal, {
      type: 'pickStart',
      ...this.#book.progress,
      pick: index,
      at: this.#book.now,
      ...task,
      ...(!named && { sku }),
    });
    let ending = hadRoom ? await tasks.deliver(task, text) : full;
    // It may lie on the deck otherwise than was foreseen, and no longer fit.
    const hasFilled = hadRoom && tasks.load === task.carton && (await tasks.isFull(task));
    if (hasFilled) ending = (await this.room.makeFor(task)) ? await tasks.deliver(task, text) : full;
    if (ending.outcome === 'verified') return ending;
    let isPutOff = ending === full;
    const isByRobot = ending.reason.startsWith(BARRED_BY);
    const isBarred = tasks.load === undefined && (isByRobot || (tasks.wasHeldUp && ending.outcome === 'failed'));
    if ((isBarred || tasks.load === task.carton) && !this.halted) {
      ending = isBarred
        ? {
            outcome: 'refused',
            reason: `${isByRobot ? 'a robot' : 'a person'} stayed in the way to ${task.carton}: ${ending.reason}`,
          }
        : await this.#setAside(task, ending);
      isPutOff ||= !this.#book.putOffOnce.has(index);
      this.#book.putOffOnce.add(index);
    }
    // In a long aisle, other robots may have hidden what fixes the pose. The next to come may see it.
    if (world.site.fleet && tasks.load === undefined && ending.reason.includes(WITHIN_DOUBT)) {
      isPutOff ||= !this.#book.putOffOnce.has(index);
      this.#book.putOffOnce.add(index);
    }
    // A pick that has brought a fault to light is over, so that resuming does not halt at the same place for ever.
    const isCutShort = this.halted && (!tasks.distrust || tasks.load !== undefined);
    return isPutOff || isCutShort ? this.#book.leaveOpen(index, ending) : ending;
  }

  async #setAside(task: Move, { outcome, reason }: Ending): Promise<Ending> {
    const bay = await this.#tasks.setAside(task, new Set(this.#book.picks.map((pick) => pick.bay)));
    if (bay !== undefined) return { outcome, reason: `${reason}; ${task.carton} was set aside in ${bay}` };
    this.stranded = `${task.carton} is on the deck, and could be put in no bay: make room, or take it off and reconcile`;
    return { outcome: 'failed', reason };
  }

  #end(index: number, ending: Ending): void {
    const { outcome } = ending;
    if (outcome === 'verified') this.#failuresInARow = 0;
    else if (outcome === 'failed' || outcome === 'abstained') this.#failuresInARow += 1;
    this.#book.end(this.#journal, index, ending);
  }
}
