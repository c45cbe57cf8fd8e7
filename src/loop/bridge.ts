import { InputError } from '../../adapters/input-error.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { Planner, Proposal, StepReport, Task } from '../../adapters/ports/planner.ts';
import { Robot } from '../../adapters/robot/robot.ts';
import type { TwinTruth } from '../../adapters/twin/link.ts';
import type { CartonTruth } from '../../adapters/twin/setup.ts';
import { Authority } from '../../safety/authority.ts';
import { type Decision, decide } from '../../safety/decide.ts';
import { type Identity, identitySchema } from '../../safety/schema/basics.ts';
import type { CartonInput, Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';
import { builtInPlanner } from '../planner/built-in.ts';
import { type Correction, checkedIdentity, collectedBody, reconcileBody, resetBody, stockedBody } from './by-hand.ts';
import { findBay, findCarton, type Names, parseIntent } from './intent.ts';
import type { Journal, Listener } from './journal.ts';
import { plainCopy } from './plain-copy.ts';
import { type Approver, type Loop, lookAround, readBackPermit, takeStep } from './step.ts';
import { runTask, type TaskResult } from './task.ts';
import type { ByHand, TwinHost } from './twin-host.ts';

export interface BridgeParts {
  journal: Journal;
  link: RobotLink;
  twin: TwinHost | undefined;
  approver: Approver | undefined;
}

export interface RunOptions {
  planner?: Planner;
}

export interface ProposeOptions {
  /** The name under which the log lists whoever made the proposal up. */
  planner?: string;
}

/** One robot, its authority and its log. Work is done one piece at a time, in the order in which it was asked for. */
export class Bridge {
  readonly #journal: Journal;
  readonly #link: RobotLink;
  readonly #twin: TwinHost | undefined;
  readonly #loop: Loop;
  #queue: Promise<unknown> = Promise.resolve();
  /** Aborted by a stop, which so ends both the work under way and all that was waiting. */
  #work = new AbortController();
  #closing: Promise<void> | undefined;

  /** Use `openBridge`. */
  constructor({ journal, link, twin, approver }: BridgeParts) {
    const { world } = journal;
    const authority = new Authority(world.site);
    const robot = new Robot(link, world.robot, authority, () => world.version);
    this.#journal = journal;
    this.#link = link;
    this.#twin = twin;
    this.#loop = { journal, authority, robot, approver, onRest: () => twin?.save(journal) };
  }

  get site(): Site {
    return this.#journal.world.site;
  }

  get logDir(): string {
    return this.#journal.log.dir;
  }

  /** What the picker believes now. */
  state(): State {
    return structuredClone(this.#journal.world.state(this.#loop.robot.glance().readings));
  }

  /** What really is so, with the referee's findings. Only the twin has one. */
  truth(): TwinTruth | undefined {
    return this.#twin?.link.truth();
  }

  /** Calls the listener with each new record. Returns the function that ends that. */
  listen(listener: Listener): () => void {
    return this.#journal.listen(listener);
  }

  /** Reads the world afresh, and with it what came of an action that a crash or a lost link left unknown. */
  look(): Promise<void> {
    return this.#enqueue(() => this.#look());
  }

  /** The task that an intent names. Throws an InputError if it names none. */
  understand(intent: string | Task): Task {
    const names: Names = { cartons: [...this.#journal.world.cartons.values()], bays: this.site.bays };
    if (typeof intent === 'string') return parseIntent(intent, names);
    return { carton: findCarton(intent.carton, names), bay: findBay(intent.bay, names) };
  }

  /** Carries out an intent such as "move C-104 to bay 4". */
  async run(
    intent: string | Task,
    identity: Identity,
    { planner = builtInPlanner }: RunOptions = {},
  ): Promise<TaskResult> {
    const task = this.understand(intent);
    const text = typeof intent === 'string' ? intent : `move ${task.carton} to ${task.bay}`;
    return this.#enqueueAs(identity, (who, signal) =>
      runTask(this.#loop, { task, text, identity: who, planner, signal }),
    );
  }

  /** Proposes one action, and carries it out if the authority allows it. */
  propose(proposal: Proposal, identity: Identity, { planner = 'direct' }: ProposeOptions = {}): Promise<StepReport> {
    return this.#enqueueAs(identity, async (who, signal) => {
      // An unpaced twin has not changed since its last look.
      if (!this.#link.steppedClock || this.#journal.world.observation?.at !== this.#link.read().now) await this.#look();
      const { carton: _forTasksOnly, ...report } = await takeStep(this.#loop, proposal, {
        identity: who,
        planner,
        signal,
      });
      await this.#journal.log.sync().catch(() => {});
      return report;
    });
  }

  /** What the authority would say now. Nothing moves, and nothing is logged. */
  check(action: unknown, identity: Identity): Decision {
    const { now, readings } = this.#loop.robot.glance();
    const state = this.#journal.world.state(readings);
    return structuredClone(decide(this.site, { state, identity, action: plainCopy(action), now }));
  }

  /** Brakes, and ends the work under way and all that waits. It does not latch. */
  stop(reason = 'a stop was requested'): void {
    this.#loop.robot.stop(reason);
    this.#work.abort(reason);
    if (!this.#closing) this.#work = new AbortController();
  }

  /** Brakes at once and latches, also across a restart, until `reset`. Anyone may. Resolves once that is on disk. */
  async emergencyStop(identity: Identity, why?: string): Promise<void> {
    this.stop('emergency stop');
    const by = identitySchema.safeParse(identity).data;
    const reason = `emergency stop by ${by?.name ?? 'someone unnamed'}${why ? ` (${why.slice(0, 500)})` : ''}`;
    this.#journal.record({ type: 'latch', cause: 'emergency', reason, ...(by && { by }) });
    await this.#journal.log.sync();
  }

  /** Lifts the latch. It takes an operator or a supervisor. */
  async reset(identity: Identity): Promise<void> {
    const { world } = this.#journal;
    const body = resetBody(world, identity);
    if (!world.latch) return;
    // What the link reported before the reset is what the operator has just answered for.
    if (world.latch.cause === 'link') this.#link.takeTrouble();
    this.#journal.record(body);
    await this.#journal.log.sync();
  }

  /** Records that a carton was put into the warehouse. On the twin it appears there, with `truth` as its hidden side. */
  stock(carton: CartonInput, identity: Identity, truth?: CartonTruth): Promise<void> {
    return this.#enqueueByHand(async () => {
      const body = stockedBody(this.#journal.world, identity, carton);
      return truth && this.#twin ? this.#twin.withTruth(body, truth, this.#journal) : body;
    });
  }

  /** Records that a carton was taken from its bay. */
  collect(carton: string, identity: Identity): Promise<void> {
    return this.#enqueueByHand(async () => collectedBody(this.#journal.world, identity, carton));
  }

  /** Records where a person put a carton or, without a pose, that they took it away. */
  reconcile(correction: Correction, identity: Identity): Promise<void> {
    return this.#enqueueByHand(async () => reconcileBody(this.#journal.world, identity, correction));
  }

  /** Stops the robot, lets the work under way record its end, and seals the log. */
  close(): Promise<void> {
    this.#closing ??= this.#queue.then(async () => {
      await this.#link.close();
      await this.#journal.close();
    });
    this.stop('the bridge is closing');
    return this.#closing;
  }

  async #look(): Promise<void> {
    const { unsettled } = this.#journal.world;
    await (unsettled ? readBackPermit(this.#loop, unsettled, {}) : lookAround(this.#loop));
  }

  #enqueue<T>(job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#closing) return Promise.reject(new InputError('The bridge is closed.'));
    const { signal } = this.#work;
    const done = this.#queue.then(() => job(signal));
    this.#queue = done.catch(() => {});
    return done;
  }

  async #enqueueAs<T>(identity: Identity, job: (who: Identity, signal: AbortSignal) => Promise<T>): Promise<T> {
    const who = checkedIdentity(identity);
    return this.#enqueue((signal) => {
      this.#twin?.link.setRole(who.role);
      return job(who, signal);
    });
  }

  #enqueueByHand(bodyOf: () => Promise<ByHand>): Promise<void> {
    return this.#enqueue(async () => {
      const record = this.#journal.record(await bodyOf());
      this.#twin?.follow(record);
      await this.#look();
      await this.#journal.log.sync();
    });
  }
}
