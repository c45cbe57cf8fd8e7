import type { Ending } from '../loop/outcome.ts';
import type { LogRecord, RecordOf } from '../records/record.ts';
import type { OrderedPick } from '../records/shift.ts';

/** A list that is given again after this many others is taken for a new one. */
const MOST_SHIFTS = 100;

/** What the log says of one pick. */
export interface PickState {
  /** The carton that it last set out for. */
  start?: Pick<RecordOf<'pickStart'>, 'carton' | 'sku' | 'bay'>;
  /** Whether a task for that carton has begun, and may have delivered it without a record that says so. */
  isInDoubt?: boolean;
  ending?: Ending;
  /** The seq of its last task. */
  task?: number;
  /** Why its last task did not deliver the carton. */
  setback?: string;
  /** The cartons of its SKU that it gave up on for another. */
  passedOver?: { carton: string; reason: string }[];
}

export interface ShiftState {
  record: RecordOf<'shift'>;
  ordered: readonly OrderedPick[];
  /** By index. A pick that was never reached has no entry. */
  picks: Map<number, PickState>;
  worked: number;
  /** Why its last run ended early. */
  halted?: string;
}

/** Whether resuming takes it up. */
export function isOpen({ flaw }: OrderedPick, state: PickState | undefined): boolean {
  return !flaw && (!state?.ending || state.ending.outcome === 'refused');
}

export function openIn({ ordered, picks }: ShiftState): OrderedPick[] {
  return ordered.filter((pick, index) => isOpen(pick, picks.get(index)));
}

export function verifiedIn({ picks }: ShiftState): number {
  return [...picks.values()].filter(({ ending }) => ending?.outcome === 'verified').length;
}

/** How far each shift has come, as a function of the log alone. A running shift and a restart read the same one. */
export class Ledger {
  /** Whether a shift is being worked. */
  isBusy = false;
  /** By seq, with the one that was last worked at the end. */
  readonly #shifts = new Map<number, ShiftState>();
  /** The pick that each carton is bound to, until it is delivered. */
  readonly #bound = new Map<string, PickState>();
  #underWay: PickState | undefined;
  /** The time of a run that a crash cuts short counts too, up to its last action or look. */
  #timed: { shift: ShiftState; origin: number } | undefined;
  readonly #picksOf: (record: RecordOf<'shift'>) => OrderedPick[];

  constructor(picksOf: (record: RecordOf<'shift'>) => OrderedPick[]) {
    this.#picksOf = picksOf;
  }

  get unfinished(): ShiftState[] {
    return [...this.#shifts.values()].filter((shift) => openIn(shift).length > 0);
  }

  get(seq: number): ShiftState | undefined {
    return this.#shifts.get(seq);
  }

  get last(): ShiftState | undefined {
    return [...this.#shifts.values()].at(-1);
  }

  shiftOf(digest: string): ShiftState | undefined {
    return [...this.#shifts.values()].findLast(({ record }) => record.digest === digest);
  }

  apply(record: LogRecord): void {
    switch (record.type) {
      case 'shift':
        this.#shifts.set(record.seq, { record, ordered: this.#picksOf(record), picks: new Map(), worked: 0 });
        this.#forgetOldest();
        break;
      case 'shiftResume':
      case 'pickStart':
      case 'pickMiss':
      case 'shiftEnd':
        this.#progress(record);
        break;
      case 'run':
        this.#timed = undefined;
        break;
      case 'effect':
      case 'observation': {
        const now = record.type === 'effect' ? record.endedAt : record.at;
        if (this.#timed) this.#timed.shift.worked = now - this.#timed.origin;
        break;
      }
      case 'intent': {
        const pick = this.#bound.get(record.carton);
        this.#underWay = pick?.start?.bay === record.bay ? pick : undefined;
        if (this.#underWay) Object.assign(this.#underWay, { task: record.seq, isInDoubt: true });
        break;
      }
      case 'collected': {
        const pick = this.#bound.get(record.carton);
        if (pick?.start?.bay === record.bay) pick.isInDoubt = true;
        break;
      }
      case 'result':
        this.#conclude(record);
        break;
    }
  }

  #progress(record: RecordOf<'shiftResume' | 'pickStart' | 'pickMiss' | 'shiftEnd'>): void {
    const shift = this.#shifts.get(record.shift);
    if (!shift) return;
    shift.worked = record.worked;
    shift.halted = record.type === 'shiftEnd' ? record.halted : undefined;
    if (record.type === 'pickStart') this.#timed = { shift, origin: record.at - record.worked };
    if (record.type === 'shiftEnd') {
      this.#timed = undefined;
      return;
    }
    if (record.type === 'shiftResume') {
      this.#shifts.delete(record.shift);
      this.#shifts.set(record.shift, shift);
      for (const pick of shift.picks.values()) {
        const outcome = pick.ending?.outcome;
        if (outcome === 'refused' || (record.retry && outcome !== 'verified')) pick.ending = undefined;
      }
      return;
    }
    const pick = shift.picks.get(record.pick) ?? {};
    shift.picks.set(record.pick, pick);
    if (record.type === 'pickStart') this.#bind(pick, record);
    else {
      pick.ending = { outcome: record.outcome, reason: record.reason };
      if (record.outcome !== 'unknown') pick.isInDoubt = false;
    }
  }

  #bind(pick: PickState, { carton, sku, bay }: RecordOf<'pickStart'>): void {
    const before = this.#bound.get(carton);
    if (before && before !== pick) Object.assign(before, { start: undefined, isInDoubt: false });
    if (pick.start && pick.start.carton !== carton) {
      this.#bound.delete(pick.start.carton);
      const reason = pick.setback ?? 'it had left the warehouse';
      pick.passedOver = [...(pick.passedOver ?? []), { carton: pick.start.carton, reason }];
    }
    Object.assign(pick, { start: { carton, sku, bay }, ending: undefined, setback: undefined });
    this.#bound.set(carton, pick);
  }

  #conclude({ task, outcome, reason }: RecordOf<'result'>): void {
    const pick = this.#underWay;
    if (!pick?.start || pick.task !== task) return;
    if (outcome !== 'verified') {
      pick.setback = reason;
      return;
    }
    Object.assign(pick, { ending: { outcome, reason }, isInDoubt: false });
    this.#bound.delete(pick.start.carton);
  }

  #forgetOldest(): void {
    const [oldest] = this.#shifts.values();
    if (!oldest || this.#shifts.size <= MOST_SHIFTS) return;
    this.#shifts.delete(oldest.record.seq);
    for (const pick of oldest.picks.values())
      if (pick.start && this.#bound.get(pick.start.carton) === pick) this.#bound.delete(pick.start.carton);
  }
}
