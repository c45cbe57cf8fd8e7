import { InputError } from '../../../adapters/input-error.ts';
import { isMove, type Task } from '../../../adapters/ports/task.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import { mayUse } from '../../../safety/rules/identity.ts';
import type { Identity, Pose } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { LogRecord } from '../../log/records/record.ts';
import { Traffic } from '../../planning/traffic/traffic.ts';
import { holdingOf, rivalFor } from '../../state/holdings.ts';
import { checkedIdentity, operator } from '../../state/permission.ts';
import { robotOf } from '../../state/robots.ts';
import { lackOfCharge } from '../battery.ts';
import { Bridge, type BridgeParts, type ResetOptions, type RunOptions } from '../bridge.ts';
import type { Journal, Listener } from '../journal.ts';
import { latchesNamed } from '../reset.ts';
import type { TaskResult } from '../task.ts';
import type { TwinTruth } from '../twin/controls.ts';
import { Chores, TRAFFIC } from './chores.ts';
import { isStuck, type Member, stateOf } from './member.ts';
import { makeRound } from './rounds.ts';

/** In seconds. A time that is this much short of a tick falls on that tick, whatever the rounding. */
const HALF_TICK = 0.02;
/** Seconds between two rounds of grants on the twin and with real robots, and between two looks for an idle robot's chores. */
const EVERY = { twin: 0.2, real: 0.1, chores: 1 } as const;

export type FleetTruth = Omit<TwinTruth, 'violations'> & {
  robots: Record<string, Pose>;
  violations: (TwinTruth['violations'][number] & { robot: string })[];
};

/** All robots of a site, on one inventory and one log. Each has a `Bridge` of its own, and the authority keeps them apart. */
export class Fleet {
  /** @internal */
  readonly journal: Journal;
  /** @internal */
  readonly members: readonly Member[];
  /** @internal */
  readonly traffic: Traffic;
  /** @internal */
  readonly chores: Chores;
  /**
   * The robots that a shift or a chore has in hand.
   * @internal
   */
  readonly engaged = new Set<Member>();
  readonly #byId: Map<string, Member>;
  readonly #timer: NodeJS.Timeout | undefined;
  /** For each robot, the stop after which it does no chore until someone gives it work. */
  readonly #awake = new Map<Member, AbortSignal>();
  #nextStop = new AbortController();
  #last = { round: -Infinity, chores: -Infinity };
  #closing: Promise<void> | undefined;

  /** Use `openFleet`. */
  constructor(robots: readonly (Omit<BridgeParts, 'lanes'> & Pick<Member, 'pause'>)[]) {
    const member = (id: string): Member => this.#byId.get(id) as Member;
    this.traffic = new Traffic({
      holdings: (id) => member(id).bridge.journal.world.others.map(holdingOf),
      spaceOf: (id) => stateOf(member(id)).space ?? [],
      isStuck: (id) => isStuck(member(id)) || this.#ignoresWishes(member(id)),
      pause: (id, seconds) => member(id).pause(seconds),
    });
    this.chores = new Chores(this.traffic);
    this.members = robots.map(({ pause, ...parts }) => {
      const { executor, twin } = parts;
      const bridge = new Bridge({ ...parts, lanes: this.traffic.lanesOf(executor.id) });
      return { id: executor.id, bridge, executor, twin, pause };
    });
    this.#byId = new Map(this.members.map((each) => [each.id, each]));
    const [first] = this.members as [Member];
    this.journal = first.bridge.journal;
    this.journal.listenToAll((record) => this.#note(record));
    if (first.twin) first.twin.link.lockstep.beforeTick = () => this.#round(EVERY.twin - HALF_TICK);
    else this.#timer = this.#roundsInRealTime();
  }

  get site(): Site {
    return this.journal.world.site;
  }

  get logDir(): string {
    return this.journal.log.dir;
  }

  /** In the order of the site file. */
  get robots(): Bridge[] {
    return this.members.map(({ bridge }) => bridge);
  }

  /**
   * Aborts at the next stop of the whole fleet.
   * @internal
   */
  get nextStop(): AbortSignal {
    return this.#nextStop.signal;
  }

  /** Throws an InputError if the site has no such robot. */
  robot(id: string): Bridge {
    return this.#member(id).bridge;
  }

  /** Calls the listener with each new record of any robot. Returns the function that ends that. */
  listen(listener: Listener): () => void {
    return this.journal.listenToAll(listener);
  }

  /** What really is so, with the findings of every robot's referee. Only the twin has one. */
  truth(): FleetTruth | undefined {
    const truths = this.members.flatMap(({ id, bridge }) => (bridge.twin ? [{ id, ...bridge.twin.truth() }] : []));
    const [{ id: _first, ...first } = { id: '' }] = truths;
    if (!('seconds' in first)) return undefined;
    return {
      ...first,
      robots: Object.fromEntries(truths.map(({ id, robot }) => [id, robot])),
      violations: truths.flatMap(({ id, violations }) => violations.map((each) => ({ ...each, robot: id }))),
    };
  }

  /** The robot that has the task's carton, or else the nearest of those that are most ready for it. */
  robotFor(task: Task, identity: Identity, isFree: (bridge: Bridge) => boolean = ({ isIdle }) => isIdle): Bridge {
    const { cartons, robots } = this.journal.world;
    const allowed = this.members.filter(({ id }) => mayUse(identity, id));
    const rival = isMove(task) ? rivalFor([...robots.values()], task) : undefined;
    const owner = allowed.find(({ id }) => id === rival?.run.robot);
    if (owner) return owner.bridge;
    const place = cartons.get(task.carton ?? '')?.pose;
    const rank = (member: Member): number[] => {
      const { readings, now } = member.executor.snapshot();
      const { world } = member.bridge.journal;
      const isDrained = this.chores.isCharging(member) || (isMove(task) && lackOfCharge(world, readings, now, task));
      const flaws = [isStuck(member), stateOf(member).isOutOfService, world.load, isDrained, !isFree(member.bridge)];
      return [
        ...flaws.map((flaw) => Number(Boolean(flaw))),
        place && readings.base ? distance(place, readings.base.pose) : 0,
      ];
    };
    const ranked = allowed.map((member) => ({ member, rank: rank(member) }));
    const [best] = ranked.sort((a, b) => a.rank.map((each, at) => each - (b.rank[at] as number)).find(Boolean) ?? 0);
    return (best?.member ?? (this.members[0] as Member)).bridge;
  }

  /** Carries out an intent with the robot that suits it best. */
  async run(intent: string | Task, identity: Identity, options?: RunOptions): Promise<TaskResult & { robot: string }> {
    const who = checkedIdentity(identity);
    const bridge = this.robotFor((this.robots[0] as Bridge).understand(intent, who), who);
    return { ...(await bridge.run(intent, who, options)), robot: bridge.robot.id };
  }

  /** Brakes every robot, and ends all work. It does not latch. */
  stop(reason = 'a stop was requested'): void {
    for (const { executor } of this.members) executor.stop(reason);
    const ended = this.#nextStop;
    this.#nextStop = new AbortController();
    ended.abort(reason);
    for (const bridge of this.robots) bridge.stop(reason);
  }

  /** Brakes every robot at once, and then latches each. */
  async emergencyStop(identity: Identity, why?: string): Promise<void> {
    this.stop('emergency stop');
    await Promise.all(this.robots.map((bridge) => bridge.emergencyStop(identity, why)));
  }

  /** Lifts latches of any robots. Where one robot's cannot be lifted, the others' are, and that is then thrown. */
  async reset(identity: Identity, { latches, request }: ResetOptions = {}): Promise<void> {
    const standing = this.robots.flatMap((bridge) => bridge.latches());
    const lifted = new Set(latchesNamed(standing, latches).map(({ robot }) => robot));
    const named = this.robots.filter(({ robot }) => lifted.has(robot.id));
    const resets = named.map((bridge, index) => bridge.reset(identity, { latches, ...(index === 0 && { request }) }));
    const refusal = (await Promise.allSettled(resets)).find((each) => each.status === 'rejected');
    if (refusal) throw refusal.reason;
  }

  /** A robot that is out of service finishes the pick in hand, goes to its start pose, and is given no more work. */
  async setInService(
    robot: string,
    inService: boolean,
    identity: Identity,
    { request }: ResetOptions = {},
  ): Promise<void> {
    const { journal } = this.robot(robot);
    if (this.#closing) throw new InputError('The fleet is closed.');
    const by = operator(journal.world, identity, 'take a robot out of service, or bring it back');
    if (request) journal.record(request);
    journal.record({ type: 'service', by, inService });
    await journal.log.sync();
  }

  /** Stops the robots, lets the work under way record its end, and seals the log. */
  close(): Promise<void> {
    this.#closing ??= Promise.resolve().then(async () => {
      await Promise.all(this.robots.map((bridge) => bridge.retire()));
      clearInterval(this.#timer);
      await this.journal.close();
    });
    this.stop('the bridge is closing');
    return this.#closing;
  }

  /**
   * Lets a robot do chores again, until its next stop, and gives the signal of that.
   * @internal
   */
  wake(member: Member): AbortSignal {
    this.#awake.set(member, member.bridge.nextStop);
    return member.bridge.nextStop;
  }

  /**
   * Whether a robot can be given a new job.
   * @internal
   */
  isReady(id: string): boolean {
    const member = this.#member(id);
    return !isStuck(member) && !stateOf(member).isOutOfService && !this.chores.isCharging(member);
  }

  /**
   * Gives whether it will go, which takes a charger.
   * @internal
   */
  sendToCharge(id: string): boolean {
    const member = this.#member(id);
    this.chores.noteDrained(member);
    this.wake(member);
    return this.chores.isCharging(member);
  }

  #ignoresWishes(member: Member): boolean {
    return member.bridge.isIdle && (this.#awake.get(member)?.aborted !== false || this.chores.hasFailed(member));
  }

  #member(id: string): Member {
    return this.#byId.get(robotOf(this.site, id).id) as Member;
  }

  #note(record: LogRecord): void {
    const member = this.#byId.get(record.robot);
    if (!member) return;
    if (record.type === 'permit' && record.terms.legs.length > 0) {
      this.traffic.begin(member.bridge.journal.world.robot, record.terms);
      this.#last.round = -Infinity;
    } else if (record.type === 'grant') {
      this.traffic.trips.of(member.id)?.noteGrant(record);
    } else if (record.type === 'effect' || record.type === 'outcome') {
      this.traffic.end(member.id, record.type === 'outcome' || record.status !== 'completed');
    } else if (record.type === 'result') {
      this.traffic.forget(member.id);
    } else if (record.type === 'service') {
      this.wake(member);
    } else if (record.type === 'intent' && record.identity.name !== TRAFFIC.name) {
      this.#noteWork(member);
    }
  }

  /** No robot sets off by itself after a restart or a stop. Once someone gives work, all may that were not stopped alone. */
  #noteWork(member: Member): void {
    const isAfterStop = this.members.every((each) => this.#awake.get(each)?.aborted !== false);
    for (const each of isAfterStop ? this.members : [member]) this.wake(each);
  }

  #roundsInRealTime(): NodeJS.Timeout {
    let isUnderWay = false;
    return setInterval(async () => {
      if (isUnderWay) return;
      isUnderWay = true;
      await this.#round(0);
      isUnderWay = false;
    }, 1000 * EVERY.real).unref();
  }

  #round(period: number): Promise<void> | undefined {
    const now = (this.members[0] as Member).executor.now();
    if (now - this.#last.round < period) return undefined;
    this.#last.round = now;
    if (now - this.#last.chores >= EVERY.chores && !this.#closing) {
      this.#last.chores = now;
      for (const member of this.members) void this.#tend(member);
    }
    this.traffic.trips.review(now);
    return makeRound(this.members, this.traffic.trips).catch((error: unknown) =>
      this.stop(`traffic failed: ${String(error)}`),
    );
  }

  async #tend(member: Member): Promise<void> {
    const signal = this.#awake.get(member);
    if (!signal || signal.aborted || this.engaged.has(member) || !member.bridge.isIdle) return;
    this.engaged.add(member);
    const release = member.twin?.attendUnlessPaced();
    try {
      // From its first tick on, the twin lets one robot think at a time.
      if (release) await member.pause(HALF_TICK);
      await this.chores.next(member, false, signal);
    } catch (error) {
      if (!this.#closing) process.emitWarning(`${member.id} could not give way or charge: ${String(error)}`);
    } finally {
      this.engaged.delete(member);
      release?.();
    }
  }
}
