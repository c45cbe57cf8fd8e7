import { parseData } from '../../adapters/files/document.ts';
import { InputError } from '../../adapters/input-error.ts';
import { type Trial, trialSchema } from '../../adapters/ports/beliefs.ts';
import { type Executor, type RobotStatus, statusOf } from '../../adapters/ports/executor.ts';
import type { GroundingView } from '../../adapters/ports/grounding.ts';
import { actingIdentity, type Planner, type Proposal, type StepReport } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import { isMove } from '../../adapters/ports/task.ts';
import type { Lanes } from '../../adapters/ports/traffic.ts';
import type { CartonTruth } from '../../adapters/twin/setup.ts';
import type { Authority } from '../../safety/authority.ts';
import { type Decision, decide } from '../../safety/decide.ts';
import type { Request } from '../../safety/judge.ts';
import type { Twist } from '../../safety/monitor/moment.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { Site } from '../../safety/schema/site.ts';
import type { State } from '../../safety/schema/state.ts';
import type { Body, BodyOf, RecordOf } from '../log/records/record.ts';
import type { PromiseInput, ReadingInput, RestoreInput } from '../log/records/telemetry.ts';
import { builtInPlanner } from '../planning/built-in/built-in.ts';
import { describeTask } from '../state/describe.ts';
import { promiseBody, restoreBody, telemetryBody } from '../state/experience/reports.ts';
import { probeKindOf } from '../state/grounding/probes.ts';
import { type Focus, groundingView } from '../state/grounding/view.ts';
import type { Latch } from '../state/latches.ts';
import { checkedIdentity } from '../state/permission.ts';
import { Approvals } from './approvals.ts';
import {
  type Correction,
  collectedBody,
  reconcileBody,
  requireNotInHand,
  type StockedCarton,
  stockedBody,
} from './by-hand.ts';
import { choiceOf } from './choice.ts';
import { Disclosure } from './context/disclosure.ts';
import type { PermittedView } from './context/view.ts';
import { NO_FAULTS } from './fault-hooks.ts';
import { takeInformedStep } from './informed.ts';
import type { Journal, Listener } from './journal.ts';
import type { Approver, Loop } from './loop.ts';
import { observe, readBackPermit } from './observe.ts';
import { plainCopy } from './plain-copy.ts';
import { type Origin, type TakenStep, takeStep } from './step.ts';
import { proposesStop, Stops } from './stops.ts';
import { runTask, type TaskResult } from './task.ts';
import { TwinControls, type TwinTruth } from './twin/controls.ts';
import type { TwinHost } from './twin/host.ts';
import { twinFaultHooks } from './twin/loop-faults.ts';
import type { ByHand } from './twin/past.ts';
import { type Work, WorkQueue } from './work-queue.ts';

export interface BridgeParts {
  journal: Journal;
  authority: Authority;
  executor: Executor;
  twin: TwinHost | undefined;
  approver: Approver | undefined;
  /** In a fleet. */
  lanes?: Lanes;
}

/** The API request that a piece of work answers, which is logged just before it. */
interface Requested {
  request?: BodyOf<'request'>;
}

interface WorkOptions extends Requested {
  /** Cancels this piece of work alone. If it is under way, the robot brakes. */
  signal?: AbortSignal;
}

export interface RunOptions extends WorkOptions {
  planner?: Planner;
  /** For the log: the words that a task was understood from. */
  text?: string;
  /** Ends the task at the planner's call on whether the carton is movable. */
  trial?: Trial;
}

export interface ProposeOptions extends WorkOptions {
  /** The name under which the log lists whoever made the proposal up. */
  planner?: string;
}

export interface ResetOptions extends Requested {
  /** The `seq` of each latch to lift. It may be left out while only one stands. */
  latches?: readonly number[];
}

/** Seconds for which a look around still serves the next proposal. */
const JUST_NOW = 0.1;

/** One robot, its authority and its log. Work is done one piece at a time, in the order in which it was asked for. */
export class Bridge {
  /** @internal */
  readonly journal: Journal;
  /** @internal */
  readonly robot: RobotStatus;
  /** @internal */
  readonly disclosure: Disclosure;
  /** @internal */
  readonly approvals: Approvals;
  /** @internal */
  readonly twin: TwinControls | undefined;
  readonly #twin: TwinHost | undefined;
  readonly #loop: Loop;
  readonly #queue = new WorkQueue();
  readonly #stops: Stops;
  #closing: Promise<void> | undefined;
  #sealing: Promise<void> | undefined;

  /** Use `openBridge`. */
  constructor({ journal, authority, executor, twin, approver, lanes }: BridgeParts) {
    this.journal = journal;
    this.robot = statusOf(executor);
    this.approvals = new Approvals(journal, this.robot, approver);
    this.disclosure = new Disclosure(journal);
    this.twin = twin && new TwinControls(twin, journal);
    this.#twin = twin;
    this.#loop = {
      journal,
      authority,
      robot: executor,
      faultHooks: twin ? twinFaultHooks(twin) : NO_FAULTS,
      ask: this.approvals.ask,
      lanes,
      onRest: () => twin?.save(journal),
    };
    this.#stops = new Stops({ journal, robot: executor, queue: this.#queue });
    executor.watch({
      onStray: journal.world.run.shadow ? undefined : (what) => this.#closing ?? this.#stops.strayed(what),
      onLost: (message) => this.#stops.lost(message),
      onIncident: (incident) => journal.record({ type: 'incident', ...incident }),
      mayIdle: twin?.idling(journal),
    });
  }

  get site(): Site {
    return this.journal.world.site;
  }

  get logDir(): string {
    return this.journal.log.dir;
  }

  /**
   * Aborts at the next stop, so that work made of several tasks does not miss one that falls between them.
   * @internal
   */
  get nextStop(): AbortSignal {
    return this.#stops.next;
  }

  /**
   * Whether it has no work in hand or waiting.
   * @internal
   */
  get isIdle(): boolean {
    return this.#queue.isIdle;
  }

  /** What the picker believes now. */
  state(): State {
    return structuredClone(this.journal.world.state(this.robot.snapshot().readings));
  }

  /** What the picker has learned: beliefs, memories, surprises, calibration and trust, as `identity` is shown it. */
  grounding(identity?: Identity, focus?: Focus): GroundingView {
    const view = identity && this.disclosure.view([checkedIdentity(identity).role]);
    return groundingView(this.journal.world.grounding, view, focus);
  }

  /** What really is so, with the referee's findings. Only the twin has one. */
  truth(): TwinTruth | undefined {
    return this.twin?.truth();
  }

  /** Calls the listener with each new record. Returns the function that ends that. */
  listen(listener: Listener): () => void {
    return this.journal.listen(listener);
  }

  /** Reads the world afresh, and with it what came of an action that a crash or a lost link left unknown. */
  look(): Promise<void> {
    return this.#enqueue(() => this.#look());
  }

  /** The task that an intent names, among the cartons that `identity` is shown. Throws an InputError if it names none. */
  understand(intent: string | Task, identity?: Identity): Task {
    return this.disclosure.understand(intent, identity?.role);
  }

  /** Carries out an intent such as "move C-104 to bay 4" or "go to bay 1". */
  async run(
    intent: string | Task,
    identity: Identity,
    { planner = builtInPlanner, signal: cancel, request, text: words, trial: terms }: RunOptions = {},
  ): Promise<TaskResult> {
    const who = checkedIdentity(identity);
    const task = this.understand(intent, who);
    const text = typeof intent === 'string' ? intent : (words ?? describeTask(task));
    // A planner sees no more than whoever it works for, and no more than the policy lets any planner see.
    const view = (): PermittedView => this.disclosure.view([who.role, 'planner'], task);
    const acting = actingIdentity(who, planner);
    const trial = terms && parseData(terms, trialSchema, 'trial');
    if (trial && !isMove(task)) throw new InputError('A trial needs a task that moves a carton to a bay.');
    const order = { task, text, asker: who, identity: acting, planner, trial, view };
    return this.#enqueueAs(acting, cancel, (signal) => {
      if (request) this.journal.record(request);
      return runTask(this.#loop, { ...order, signal });
    });
  }

  /** Proposes one action, and carries it out if the authority allows it. A stop acts at once, as `stop` does. */
  async propose(
    given: Proposal,
    identity: Identity,
    { planner = 'direct', signal: cancel, request }: ProposeOptions = {},
  ): Promise<StepReport> {
    const isStop = proposesStop(given);
    if (isStop) this.stop('a stop was proposed');
    const proposal = isStop ? { ...given, action: { type: 'stop' } } : given;
    const who = checkedIdentity(identity);
    return this.#enqueueAs(who, cancel, async (signal) => {
      const age = this.robot.now() - (this.journal.world.observation?.at ?? -Infinity);
      if (age > JUST_NOW) await this.#look();
      if (request) this.journal.record(request);
      const {
        carton: _forTasksOnly,
        after: _look,
        ...report
      } = await this.#step(proposal, { identity: who, planner, signal });
      return this.journal.onceDurable(report);
    });
  }

  /** What the authority would say now. Nothing moves, and nothing is logged. */
  check(action: unknown, identity: Identity): Decision {
    return structuredClone(decide(this.site, this.requestFor(plainCopy(action), identity)));
  }

  /**
   * All that the authority would judge that action by.
   * @internal
   */
  requestFor(action: unknown, identity: Identity): Request {
    const { now, readings } = this.robot.snapshot();
    const { world } = this.journal;
    const proposed = { identity, action };
    const trustFlags = world.grounding.experience.trustFlags(proposed);
    return { ...proposed, state: world.state(readings), now, trustFlags };
  }

  /**
   * Says how a steered jog is to go on. It moves nothing by itself.
   * @internal
   */
  steer(twist: Twist | undefined): void {
    this.#loop.robot.steer(twist);
  }

  /** Brakes, and ends the work under way and all that waits. It does not latch. */
  stop(reason = 'a stop was requested'): void {
    this.#stops.stop(reason);
  }

  /** Brakes at once and latches, also across a restart, until `reset`. Anyone may. Resolves once that is on disk. */
  emergencyStop(identity: Identity, why?: string): Promise<void> {
    return this.#stops.emergency(identity, why);
  }

  /** Why motion waits for a reset, the oldest first. */
  latches(): Latch[] {
    return structuredClone([...this.journal.world.latches]);
  }

  /** Lifts latches, and ends the work that was sent under them. It takes an operator or a supervisor. */
  reset(identity: Identity, { latches, request }: ResetOptions = {}): Promise<void> {
    return this.#stops.reset({ identity, named: latches }, request);
  }

  /** Records that a carton was put into the warehouse. On the twin it appears there, with `truth` as its hidden side. */
  stock(carton: StockedCarton, identity: Identity, truth?: CartonTruth, options?: Requested): Promise<void> {
    return this.#enqueueByHand(options, async () => {
      const body = stockedBody(this.journal.world, identity, carton);
      return truth && this.#twin ? this.#twin.withTruth(body, truth, this.journal) : body;
    });
  }

  /** Records that a carton was taken from its bay. */
  collect(carton: string, identity: Identity, options?: Requested): Promise<void> {
    return this.#enqueueByHand(options, async () => collectedBody(this.journal.world, identity, carton));
  }

  /** Records where a person put a carton or, without a pose, that they took it away. */
  reconcile(correction: Correction, identity: Identity, options?: Requested): Promise<void> {
    return this.#enqueueByHand(options, async () => reconcileBody(this.journal.world, identity, correction));
  }

  /** Records a reading that no receipt holds, such as the CPU load. An anomaly is checked before the next task. */
  async report(reading: ReadingInput, identity: Identity, options?: Requested): Promise<void> {
    await this.#recordAtOnce(telemetryBody(this.journal.world, identity, reading), options);
  }

  /** Records someone's word that a place is clear. It loosens nothing, and is held against what the robot finds. */
  async promise(promise: PromiseInput, identity: Identity, options?: Requested): Promise<void> {
    await this.#recordAtOnce(promiseBody(this.journal.world, identity, promise, this.robot.now()), options);
  }

  /** Records that the brakes were mended, or that a source may be believed again. */
  async restore(what: RestoreInput, identity: Identity, options?: Requested): Promise<void> {
    await this.#recordAtOnce(restoreBody(this.journal.world, identity, what), options);
  }

  /** Stops the robot, lets the work under way record its end, and seals the log. */
  close(): Promise<void> {
    if (this.site.fleet) return Promise.reject(new InputError('A robot of a fleet is closed with the fleet.'));
    this.#sealing ??= this.retire().then(() => this.journal.close());
    return this.#sealing;
  }

  /**
   * The same, but for sealing the log.
   * @internal
   */
  retire(): Promise<void> {
    // In its turn, and never before the stop below.
    this.#closing ??= this.#queue.add(async () => {}).then(() => this.#loop.robot.close());
    this.stop('the bridge is closing');
    return this.#closing;
  }

  async #look(): Promise<void> {
    const { unsettled } = this.journal.world;
    await (unsettled ? readBackPermit(this.#loop, unsettled, {}) : observe(this.#loop));
  }

  /** A person who may see everything needs no record of what was shown. */
  #step(proposal: Proposal, origin: Origin): Promise<TakenStep> {
    const { role } = origin.identity;
    const choice = choiceOf(proposal, { planner: origin.planner });
    if (probeKindOf(choice.action)) this.journal.record(choice);
    const view = this.disclosure.view([role]);
    if (view.isWhole && role !== 'planner') return takeStep(this.#loop, proposal, origin);
    const { world } = this.journal;
    const shown = view.shown(world.state(this.robot.snapshot().readings));
    const observation = (world.observation as RecordOf<'observation'>).seq;
    return takeInformedStep(this.#loop, view, { type: 'context', observation, ...shown }, proposal, origin);
  }

  /** For what moves nothing, and so need not wait for the work under way. */
  async #recordAtOnce(body: Body, options: Requested | undefined): Promise<void> {
    if (this.#closing) throw new InputError('The bridge is closed.');
    if (options?.request) this.journal.record(options.request);
    this.journal.record(body);
    await this.journal.log.sync();
  }

  #enqueue<T>(work: Work<T>, cancel?: AbortSignal): Promise<T> {
    if (this.#closing) return Promise.reject(new InputError('The bridge is closed.'));
    const brakingOnAbort: Work<T> = async (signal) => {
      // Nothing is recorded before the caller has its promise.
      await Promise.resolve();
      const brake = (): void => {
        this.#loop.robot.stop(signal.reason);
        this.twin?.tempo.hurry(done);
      };
      if (signal.aborted) brake();
      signal.addEventListener('abort', brake);
      return work(signal).finally(this.#twin?.attendUnlessPaced());
    };
    const done = this.#queue.add(brakingOnAbort, { cancel });
    return done;
  }

  #enqueueAs<T>({ role }: Identity, cancel: AbortSignal | undefined, work: Work<T>): Promise<T> {
    return this.#enqueue((signal) => {
      this.twin?.actAs(role);
      return work(signal);
    }, cancel);
  }

  #enqueueByHand(options: Requested | undefined, bodyOf: () => Promise<ByHand>): Promise<void> {
    const record = async (): Promise<void> => {
      const body = await bodyOf();
      requireNotInHand(this.journal.world, body);
      if (options?.request) this.journal.record(options.request);
      const recorded = this.journal.record(body);
      this.#twin?.follow(recorded);
    };
    // A fleet is never between two tasks.
    if (this.site.fleet && !this.#closing) return record().then(() => this.journal.log.sync());
    return this.#enqueue(async () => {
      await record();
      const look = this.#look();
      this.twin?.tempo.hurry(look);
      await look;
      await this.journal.log.sync();
    });
  }
}
