import type { Ending } from '../../adapters/ports/planner.ts';
import { isMove, type Move } from '../../adapters/ports/task.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import type { OrderedPick } from '../log/records/shift.ts';

/** A finished list that is given again after this many others is taken for a new one. */
const MAX_FINISHED = 100;

/** What the log says of one pick. */
export interface PickState {
  /** The carton that it last set out for. */
  start?: Pick<RecordOf<'pickStart'>, 'carton' | 'sku' | 'bay'>;
  /** Whether a task for that carton has begun, and may have delivered it without a record that says so. */
  isInDoubt?: boolean;
  /** Whether that carton was collected from the pick's own bay. Then no other is fetched, whatever else is known. */
  isCollected?: boolean;
  ending?: Ending;
  /** Whether an order's sender can have read its ending, which is then final. */
  isReported?: boolean;
  /** The seq of its last task. */
  task?: number;
  /** The robot that last set out for it. */
  robot?: string;
  /** Why its last task did not deliver the carton. */
  setback?: string;
  /** The cartons of its SKU that it gave up on for another. */
  passedOver?: { carton: string; reason: string }[];
}

export interface ShiftState {
  /** For an order, its reference is the name. */
  record: Pick<RecordOf<'shift'>, 'seq' | 'time' | 'by' | 'name' | 'digest' | 'count'>;
  /** Absent for a pick list. */
  order?: { priority: number; cancelledBy?: string };
  ordered: readonly OrderedPick[];
  /** By index. A pick that was never reached has no entry. */
  picks: Map<number, PickState>;
  /** The cartons that it names, but for those that a later list has delivered since its last run began. */
  claims: Set<string>;
  worked: number;
  /** Why its last run ended early. */
  halted?: string;
}

/** What is kept of every order for good, so that none is taken twice. */
export interface Referenced {
  seq: number;
  digest: string;
  isCancelled?: boolean;
}

export interface SavedLedger {
  /** Only an order has its `ordered` here. That of a pick list is in a side file. */
  shifts: (Pick<ShiftState, 'record' | 'order' | 'worked' | 'halted'> &
    Partial<Pick<ShiftState, 'ordered'>> & { picks: [number, PickState][]; claims: string[] })[];
  references?: [string, Referenced][];
  bound: [carton: string, shift: number, pick: number][];
  underWay: (RecordOf<'intent'> & Move)[];
  timed: { shift: number; origin: number } | undefined;
}

/** Whether resuming takes it up. */
export function isOpen({ flaw }: OrderedPick, state: PickState | undefined): boolean {
  return !flaw && !state?.isReported && (!state?.ending || state.ending.outcome === 'refused');
}

/** A pick of an order is open until its result is written. */
export function openIn({ ordered, picks, order }: ShiftState): OrderedPick[] {
  return ordered.filter((pick, index) => (order ? !picks.get(index)?.isReported : isOpen(pick, picks.get(index))));
}

export function verifiedIn({ picks }: ShiftState): number {
  return [...picks.values()].filter(({ ending }) => ending?.outcome === 'verified').length;
}

export function namedIn(picks: readonly OrderedPick[]): Set<string> {
  return new Set(picks.flatMap(({ carton, flaw }) => (flaw ? [] : (carton ?? []))));
}

/** Gives up the carton that a pick is bound to, for another of its SKU. */
function passOver(pick: PickState, reason: string): void {
  if (pick.start?.sku !== undefined)
    pick.passedOver = [...(pick.passedOver ?? []), { carton: pick.start.carton, reason }];
  Object.assign(pick, { start: undefined, isInDoubt: false });
}

/** How far each shift has come, as a function of the log alone. A running shift and a restart read the same one. */
export class Ledger {
  /** What is working a shift, each with its shift once that has a record. */
  readonly inHand = new Map<object, ShiftState | undefined>();
  /** By seq, with the one that was last worked at the end. */
  readonly #shifts = new Map<number, ShiftState>();
  readonly #references = new Map<string, Referenced>();
  /** The pick that each carton is bound to, until it is delivered. */
  readonly #bound = new Map<string, PickState>();
  /** Each robot's last task, if its carton is bound to a pick. */
  readonly #underWay = new Map<string, RecordOf<'intent'> & Move>();
  /** The time of a run that a crash cuts short counts too, up to its last action or look. */
  #timed: { shift: ShiftState; origin: number } | undefined;
  readonly #picksOf: (record: RecordOf<'shift'>) => OrderedPick[];

  constructor(picksOf: (record: RecordOf<'shift'>) => OrderedPick[]) {
    this.#picksOf = picksOf;
  }

  /** The one that was last worked comes first. */
  get shifts(): ShiftState[] {
    return [...this.#shifts.values()].reverse();
  }

  /** The same without the orders. */
  get lists(): ShiftState[] {
    return this.shifts.filter(({ order }) => !order);
  }

  get unfinished(): ShiftState[] {
    return this.lists.filter((shift) => openIn(shift).length > 0);
  }

  /** The unfinished shifts that are not being worked. */
  get resumable(): ShiftState[] {
    const inHand = new Set(this.inHand.values());
    return this.unfinished.filter((shift) => !inHand.has(shift));
  }

  get(seq: number): ShiftState | undefined {
    return this.#shifts.get(seq);
  }

  get last(): ShiftState | undefined {
    return this.lists[0];
  }

  referenced(reference: string): Referenced | undefined {
    return this.#references.get(reference);
  }

  /** The cartons that open picks name, on all lists but one. */
  reserved(except?: ShiftState): Set<string> {
    const others = this.shifts.filter((shift) => shift !== except);
    return new Set(others.flatMap((shift) => [...namedIn(openIn(shift))].filter((id) => shift.claims.has(id))));
  }

  /** Whether a carton that stands in a bay is named by an open pick, or a pick has set out for it and is open or set it aside there. */
  isAwaited(carton: string, bay: string): boolean {
    const pick = this.#bound.get(carton);
    if (pick && (!pick.ending || pick.ending.outcome === 'refused' || pick.start?.bay !== bay)) return true;
    return this.shifts.some(
      ({ claims, ordered, picks }) =>
        claims.has(carton) && ordered.some((each, index) => each.carton === carton && isOpen(each, picks.get(index))),
    );
  }

  apply(record: LogRecord): void {
    switch (record.type) {
      case 'shift': {
        const ordered = this.#picksOf(record);
        this.#shifts.set(record.seq, { record, ordered, picks: new Map(), claims: namedIn(ordered), worked: 0 });
        this.#forgetOldest();
        break;
      }
      case 'order':
      case 'orderCancel':
      case 'orderResult':
        this.#applyToOrder(record);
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
        const move = isMove(record) ? record : undefined;
        const pick = move && this.#bound.get(move.carton);
        if (pick) this.#underWay.set(record.robot, move);
        else this.#underWay.delete(record.robot);
        if (pick?.start && pick.start.bay === record.bay) Object.assign(pick, { task: record.seq, isInDoubt: true });
        break;
      }
      case 'collected':
        this.#collect(record);
        break;
      case 'result':
        this.#conclude(record);
        break;
    }
  }

  save(): SavedLedger {
    const shifts = [...this.#shifts.values()];
    const places = new Map<PickState, [number, number]>();
    for (const { record, picks } of shifts) for (const [index, pick] of picks) places.set(pick, [record.seq, index]);
    return {
      shifts: shifts.map(({ record, order, ordered, worked, halted, picks, claims }) => ({
        record,
        ...(order && { order, ordered }),
        worked,
        halted,
        picks: [...picks],
        claims: [...claims],
      })),
      ...(this.#references.size > 0 && { references: [...this.#references] }),
      bound: [...this.#bound].map(([carton, pick]) => [carton, ...(places.get(pick) as [number, number])]),
      underWay: [...this.#underWay.values()],
      timed: this.#timed && { shift: this.#timed.shift.record.seq, origin: this.#timed.origin },
    };
  }

  resume({ shifts, references = [], bound, underWay, timed }: SavedLedger): void {
    for (const [reference, known] of references) this.#references.set(reference, known);
    for (const { picks, claims, ...shift } of shifts) {
      const ordered = shift.ordered ?? this.#picksOf(shift.record as RecordOf<'shift'>);
      this.#shifts.set(shift.record.seq, { ...shift, ordered, picks: new Map(picks), claims: new Set(claims) });
    }
    for (const [carton, shift, index] of bound) this.#bound.set(carton, this.get(shift)?.picks.get(index) as PickState);
    for (const intent of underWay) this.#underWay.set(intent.robot, intent);
    const shift = timed && this.get(timed.shift);
    this.#timed = shift && { shift, origin: timed.origin };
  }

  #applyToOrder(record: RecordOf<'order' | 'orderCancel' | 'orderResult'>): void {
    if (record.type === 'order') {
      const { seq, time, by, reference: name, digest, priority, picks: ordered } = record;
      const begun = { record: { seq, time, by, name, digest, count: ordered.length }, order: { priority }, ordered };
      this.#shifts.set(seq, { ...begun, picks: new Map(), claims: namedIn(ordered), worked: 0 });
      this.#references.set(name, { seq, digest });
      this.#forgetOldest();
      return;
    }
    const shift = this.#shifts.get(record.order);
    if (!shift?.order) return;
    if (record.type === 'orderCancel') {
      shift.order.cancelledBy = record.by.name;
      this.#references.set(shift.record.name, { seq: record.order, digest: shift.record.digest, isCancelled: true });
      return;
    }
    const pick = shift.picks.get(record.pick) ?? {};
    shift.picks.set(record.pick, Object.assign(pick, { isReported: true }));
    pick.ending ??= { outcome: record.outcome, reason: record.reason };
    if (pick.start && this.#bound.get(pick.start.carton) === pick) this.#bound.delete(pick.start.carton);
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
      shift.claims = namedIn(shift.ordered);
      for (const pick of shift.order ? [] : shift.picks.values()) {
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
      if (record.outcome !== 'unknown' && !pick.isCollected) pick.isInDoubt = false;
    }
  }

  #bind(pick: PickState, { carton, sku, bay, robot }: RecordOf<'pickStart'>): void {
    const before = this.#bound.get(carton);
    if (before && before !== pick) Object.assign(before, { start: undefined, isInDoubt: false });
    if (pick.start && pick.start.carton !== carton) {
      this.#bound.delete(pick.start.carton);
      passOver(pick, pick.setback ?? 'it had left the warehouse');
    }
    Object.assign(pick, { start: { carton, sku, bay }, ending: undefined, setback: undefined, robot });
    this.#bound.set(carton, pick);
  }

  #collect({ carton, bay }: RecordOf<'collected'>): void {
    const pick = this.#bound.get(carton) ?? this.#notYetBegun(carton, bay);
    this.#bound.delete(carton);
    if (pick?.start?.bay === bay) Object.assign(pick, { isCollected: true, isInDoubt: true });
    else if (pick) passOver(pick, `it was collected from ${bay}`);
  }

  /** A named carton may stand in its bay before its turn, and have gone where it was ordered to all the same. */
  #notYetBegun(carton: string, bay: string): PickState | undefined {
    for (const { ordered, picks } of this.shifts.filter(({ claims }) => claims.has(carton))) {
      const index = ordered.findIndex(
        (each, at) => each.carton === carton && each.bay === bay && isOpen(each, picks.get(at)),
      );
      if (index < 0) continue;
      const pick = { ...picks.get(index), start: { carton, bay } };
      picks.set(index, pick);
      return pick;
    }
    return undefined;
  }

  #conclude({ task, outcome, reason, robot }: RecordOf<'result'>): void {
    const intent = this.#underWay.get(robot);
    if (intent?.seq !== task) return;
    const { carton, bay } = intent;
    const pick = this.#bound.get(carton);
    if (!pick) return;
    // In whichever bay the carton was seen, it is known where it is.
    if (outcome === 'verified') pick.isInDoubt = false;
    if (pick.start?.bay !== bay) return;
    if (outcome !== 'verified') {
      pick.setback = reason;
      return;
    }
    pick.ending = { outcome, reason };
    this.#bound.delete(carton);
    for (const { claims } of this.#shifts.values()) claims.delete(carton);
  }

  /** A list with open picks is never forgotten. */
  #forgetOldest(): void {
    const finished = this.shifts.filter((shift) => openIn(shift).length === 0);
    const kinds = [finished.filter(({ order }) => order), finished.filter(({ order }) => !order)];
    for (const { record, picks } of kinds.flatMap((kind) => kind.slice(MAX_FINISHED))) {
      this.#shifts.delete(record.seq);
      for (const pick of picks.values())
        if (pick.start && this.#bound.get(pick.start.carton) === pick) this.#bound.delete(pick.start.carton);
    }
  }
}
