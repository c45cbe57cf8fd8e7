import { setImmediate } from 'node:timers/promises';
import { distance } from '../../../safety/geometry/plane.ts';
import { mayUse } from '../../../safety/rules/identity.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import type { LogRecord } from '../../log/records/record.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import { bestLine, type Errand, type Line } from '../../planning/traffic/allocation.ts';
import { rivalFor } from '../../state/holdings.ts';
import { lackOfCharge } from '../battery.ts';
import { THERE } from '../fleet/chores.ts';
import type { Fleet } from '../fleet/fleet.ts';
import { isStuck, type Member, stateOf } from '../fleet/member.ts';
import { Picker } from './picker.ts';
import type { ShiftResult } from './results.ts';
import type { ShiftBook } from './shift-book.ts';
import type { Crew } from './shift-tasks.ts';

/** A robot chooses among so many of the oldest open lines for each robot, so none is passed over for long. */
const CHOICE = { least: 20, perRobot: 6 } as const;
/** Seconds between two looks for work. */
const IDLE = 1;
/** A robot that has not got so many metres in a turn of so many seconds is shut in. For a while it leaves the lines to the others. */
const SHUT_IN = { metres: 0.5, seconds: 30, rest: 120 } as const;

interface Worker {
  member: Member;
  picker: Picker;
  /** Aborts when this robot is stopped, or the shift. */
  signal: AbortSignal;
  /** The count of changes at which it last found nothing to do. */
  idleAt: number | undefined;
  isBusy: boolean;
  restsUntil?: number;
}

const isReady = ({ member, picker }: Worker): boolean =>
  !picker.halted && !isStuck(member) && !stateOf(member).isOutOfService;

/** Its robot is about to leave room for another. */
const isPick = (record: LogRecord): boolean => record.type === 'effect' && record.touch?.gripped === true;

/** One run of a shift by a whole fleet. Each robot takes a line whenever it is free, and one that drops out leaves its lines to the others. */
export class FleetShift {
  readonly #fleet: Fleet;
  readonly #crew: Omit<Crew, 'bridge'>;
  readonly #book: ShiftBook;
  readonly #workers: Worker[];
  readonly #inHand = new Map<number, { member: Member; line: Line | undefined }>();
  /** The lines that had a turn and stayed open, each with the count of reliefs at that time. */
  readonly #putOff = new Map<number, number>();
  /** By line, the robot that has tried it in vain. The second try is another's, if any will take it. */
  readonly #triedBy = new Map<number, Member>();
  /** Counts what may let a line that was put off go on, and all that may give an idle robot work. */
  #reliefs = 0;
  #changes = 0;
  #announcedAt = -1;
  #isOver = false;

  constructor(fleet: Fleet, crew: Omit<Crew, 'bridge'>, book: ShiftBook) {
    this.#fleet = fleet;
    this.#crew = crew;
    this.#book = book;
    this.#workers = fleet.members
      .filter(({ id }) => mayUse(crew.identity, id))
      .map((member) => ({ member, ...this.#enlisted(member), idleAt: undefined, isBusy: false }));
  }

  async work(): Promise<Omit<ShiftResult, 'resumed' | 'time'>> {
    const stopListening = this.#fleet.listen((record) => {
      const worker = this.#workers.find(({ member }) => member.id === record.robot);
      // Whoever resets a robot, or brings it back, in the course of a shift means it to join in.
      const isBack = record.type === 'reset' || (record.type === 'service' && record.inService);
      if (worker && isBack && !this.#crew.signal.aborted) Object.assign(worker, this.#enlisted(worker.member));
      if (isBack || record.type === 'collected' || record.type === 'reconcile') this.#relieve();
      if (record.type === 'stocked' || record.type === 'result' || isPick(record)) this.#changes += 1;
    });
    const ends = await Promise.allSettled(this.#workers.map((worker) => this.#employ(worker)));
    stopListening();
    for (const end of ends) if (end.status === 'rejected') throw end.reason;
    const { open } = this.#book;
    return this.#book.close(open, this.#whyHalted(open));
  }

  #enlisted(member: Member): Pick<Worker, 'picker' | 'signal'> {
    const signal = AbortSignal.any([this.#crew.signal, this.#fleet.wake(member)]);
    return { signal, picker: new Picker({ ...this.#crew, bridge: member.bridge, signal }, this.#book) };
  }

  #relieve(): void {
    this.#reliefs += 1;
    this.#changes += 1;
  }

  async #employ(worker: Worker): Promise<void> {
    const { member } = worker;
    const { engaged, journal } = this.#fleet;
    const release = member.twin?.attendUnlessPaced();
    try {
      // From its first tick on, the twin lets one robot think at a time.
      do await member.pause(0.01);
      while (engaged.has(member) && !this.#crew.signal.aborted);
      engaged.add(member);
      while (!this.#isOver && !this.#crew.signal.aborted && !journal.log.fault) {
        worker.isBusy = true;
        const hasWorked = member.bridge.isIdle && (await this.#next(worker));
        worker.isBusy = hasWorked;
        if (hasWorked) await setImmediate();
        else if (!this.#endsNow()) await member.pause(IDLE);
      }
    } finally {
      this.#isOver = true;
      engaged.delete(member);
      release?.();
    }
  }

  /** Gives whether the robot did anything. */
  async #next(worker: Worker): Promise<boolean> {
    const { member, picker, signal } = worker;
    const { chores } = this.#fleet;
    const { load, isOutOfService } = stateOf(member);
    const isFit = !picker.halted && !isStuck(member);
    if (isFit && load) {
      const index = this.#book.allotment.pickFor(load.id);
      if (index === undefined || this.#inHand.has(index)) await picker.clearDeck();
      else if (this.#isDue(index)) return this.#take(worker, index, undefined);
    } else if (isFit && !isOutOfService && !chores.isCharging(member) && worker.idleAt !== this.#changes) {
      const isResting = member.executor.now() < (worker.restsUntil ?? -Infinity);
      const line = isResting ? undefined : this.#choose(member);
      if (line) return this.#take(worker, line.index, line);
      const forced = !chores.isCharging(member) && this.#isQuiet(worker) ? this.#unchosen(member) : undefined;
      if (forced !== undefined) return this.#take(worker, forced, undefined);
    }
    // A robot that charges will look for work again by itself.
    const isAway = isReady(worker) && chores.isCharging(member) && !chores.hasFailed(member);
    worker.idleAt = isAway ? undefined : this.#changes;
    const isDone = this.#workers.some((other) => other !== worker && other.isBusy) && this.#inHand.size > 0;
    return !signal.aborted && (await chores.next(member, isDone && !load, signal));
  }

  #isDue(index: number): boolean {
    return !this.#inHand.has(index) && this.#putOff.get(index) !== this.#reliefs;
  }

  #choose(member: Member): Line | undefined {
    const { world } = member.bridge.journal;
    const { readings, now } = member.executor.snapshot();
    const { abilities } = world.run;
    if (!readings.base || !(abilities.arm || abilities.ownArm)) return undefined;
    const due = this.#book.open.filter(
      (index) => this.#isDue(index) && !this.#book.picks[index]?.flaw && this.#triedBy.get(index) !== member,
    );
    const { others } = world;
    const lines = [...this.#book.allotment.preview(due)]
      .map(([index, carton]) => ({ index, carton, bay: this.#book.picks[index]?.bay as string }))
      .filter(({ carton }) => abilities.ownArm || carton.elevation <= world.robot.arm.maxLift)
      .slice(0, Math.max(CHOICE.least, CHOICE.perRobot * this.#workers.length))
      .filter(({ carton, bay }) => !rivalFor(others, { carton: carton.id, bay }));
    const { pose } = readings.base;
    const floor = { site: world.site, space: spaceOf(world.site, world.state(readings)) };
    const line = bestLine(floor, { pose, isParked: distance(pose, world.robot.pose) < THERE }, lines, this.#errands());
    if (!line || !lackOfCharge(world, readings, now, { carton: line.carton.id, bay: line.bay })) return line;
    // Without a charger, the turn itself says that the battery is too low.
    return this.#fleet.sendToCharge(member.id) ? undefined : line;
  }

  #errands(): Errand[] {
    return [...this.#inHand.values()].flatMap(({ member, line }) => {
      const pose = member.executor.snapshot().readings.base?.pose;
      return line && pose ? [{ line, pose, isLoaded: stateOf(member).load !== undefined }] : [];
    });
  }

  /** Whether no other robot has work, or is about to have. */
  #isQuiet(asker?: Worker): boolean {
    return this.#workers.every((other) => other === asker || (!other.isBusy && other.idleAt === this.#changes));
  }

  /** A line that no robot would choose still gets its turn, which says what is wrong with it. */
  #unchosen({ bridge }: Member): number | undefined {
    const { others } = bridge.journal.world;
    const due = this.#book.open.filter((index) => this.#isDue(index));
    const cartons = this.#book.allotment.preview(due);
    return due.find((index) => {
      const [carton, { bay }] = [cartons.get(index)?.id, this.#book.picks[index] as OrderedPick];
      return carton === undefined || !rivalFor(others, { carton, bay });
    });
  }

  async #take(worker: Worker, index: number, line: Line | undefined): Promise<true> {
    const { member, picker } = worker;
    const before = member.executor.snapshot();
    const { allotment, putOffOnce } = this.#book;
    const [wasPutOff, reliefs] = [putOffOnce.has(index), this.#reliefs];
    this.#inHand.set(index, { member, line });
    if (line) allotment.promised.set(index, line.carton.id);
    try {
      await picker.turn(index);
    } finally {
      this.#inHand.delete(index);
      allotment.promised.delete(index);
    }
    const { now, readings } = member.executor.snapshot();
    const [from, to] = [before.readings.base?.pose, readings.base?.pose];
    if (
      this.#book.isOpen(index) &&
      from &&
      to &&
      distance(from, to) < SHUT_IN.metres &&
      now - before.now > SHUT_IN.seconds
    )
      worker.restsUntil = now + SHUT_IN.rest;
    this.#changes += 1;
    this.#putOff.set(index, reliefs);
    const isPutOff = !wasPutOff && putOffOnce.has(index);
    if (isPutOff) this.#triedBy.set(index, member);
    if (!this.#book.isOpen(index) || isPutOff || picker.halted) this.#relieve();
    return true;
  }

  #endsNow(): boolean {
    const { open, picks, hooks } = this.#book;
    if (open.length === 0) this.#isOver = true;
    else if (this.#isQuiet() && !(hooks.waitForRoom && this.#workers.some(isReady))) this.#isOver = true;
    else if (this.#isQuiet() && this.#announcedAt !== this.#changes) {
      this.#announcedAt = this.#changes;
      const bays = open.filter((index) => this.#putOff.has(index)).map((index) => picks[index]?.bay as string);
      this.#workers[0]?.picker.room.announce([...new Set(bays)]);
    }
    return this.#isOver;
  }

  #whyHalted(open: readonly number[]): string | undefined {
    const { fault } = this.#fleet.journal.log;
    if (fault) return `the log cannot be written: ${fault.message}`;
    if (open.length === 0) return undefined;
    if (this.#crew.signal.aborted) return String(this.#crew.signal.reason);
    const reasons = this.#workers.flatMap(({ member, picker }) => {
      const { isOutOfService, load } = stateOf(member);
      const why =
        picker.halted ?? (isStuck(member) ? 'it does not know where it is' : isOutOfService && 'it is out of service');
      const carrying = load
        ? `, and it carries ${member.bridge.disclosure.view([this.#crew.identity.role]).redact(load.id)}`
        : '';
      return why ? [`${member.id}: ${why}${carrying}`] : [];
    });
    if (reasons.length > 0) return reasons.join('; ');
    return open.every((index) => this.#putOff.has(index)) ? undefined : 'no robot could take the lines that are left';
  }
}
