import { parseData } from '../../adapters/files/document.ts';
import { TICK } from '../../adapters/ports/link.ts';
import { TWIN_FAULTS } from '../../adapters/twin/faults.ts';
import { twinSetupSchema } from '../../adapters/twin/setup.ts';
import { Authority } from '../../safety/authority.ts';
import type { Request } from '../../safety/judge.ts';
import { bodyOf } from '../log/record.ts';
import type { RecordOf } from '../log/records/record.ts';
import type { Source } from '../log/records/run.ts';
import { TwinExecutor } from '../runtime/twin/executor.ts';
import { TwinHost } from '../runtime/twin/host.ts';
import type { ByHand, TwinPast } from '../runtime/twin/past.ts';
import { observationOf } from '../state/observe.ts';
import type { World } from '../state/world.ts';
import { described, difference } from './difference.ts';
import { AUDIT_LIMITS, fileWithinLimits } from './limits.ts';

type Act = ByHand | RecordOf<'twinControl'>;

/** The twin did not do what the log says. */
export class Divergence extends Error {}

function requireSame(logged: object, simulated: object): void {
  const other = difference(logged, simulated);
  if (other) throw new Divergence(described(other));
}

/** One run of a log, on a new twin. Each method throws a Divergence if the twin answers otherwise than the log. */
export class Rerun {
  readonly #world: World;
  readonly #host: TwinHost;
  readonly #authority: Authority;
  readonly #robot: TwinExecutor;
  /** What people did, which is logged before the receipt of the action or the look that it falls into. */
  readonly #acts: { at: number | undefined; act: Act }[] = [];
  #snapshot: RecordOf<'twin'> | undefined;
  #stop: { at: number; reason: string } | undefined;
  /** How far the twin's clock, and the wall clock, may go for the record in hand. */
  #until = 0;
  #deadline = 0;
  #version = 0;

  constructor(
    dir: string,
    world: World,
    source: Extract<Source, { kind: 'twin' }>,
    past: TwinPast,
    onTick: () => void,
  ) {
    const { site, run } = world;
    const stored = JSON.parse(fileWithinLimits(dir, source.setup, run.files).toString());
    const setup = parseData(stored, twinSetupSchema, source.setup);
    const fault = TWIN_FAULTS.find((each) => each === source.fault);
    this.#world = world;
    this.#host = new TwinHost(
      { site, setup, robotId: run.robot, role: 'operator', seed: source.seed, fault },
      dir,
      past,
    );
    this.#authority = new Authority(site);
    this.#scriptLink(onTick);
    this.#robot = new TwinExecutor(this.#host, world.robot, this.#authority, () => this.#version);
  }

  /** A report on a carton has no time. The look that follows it begins at once, and so gives one. */
  follow(act: Act): void {
    this.#acts.push({ at: act.type === 'twinControl' ? act.at : undefined, act });
  }

  /** A snapshot is logged just before the observation at whose end it was taken. */
  snapshot(record: RecordOf<'twin'>): void {
    this.#snapshot = record;
  }

  async look(logged: RecordOf<'observation'>): Promise<void> {
    for (const entry of this.#acts) entry.at ??= logged.look.from;
    await this.#idleUntil(logged.look.from);
    this.#allowUntil(logged.at);
    const sighting = await this.#robot.observe(logged.look.seconds);
    requireSame(bodyOf(logged), observationOf(this.#world, sighting, logged.look));
    if (this.#snapshot?.seq !== logged.seq - 1) return;
    requireSame({ snapshot: this.#snapshot.snapshot }, { snapshot: this.#host.link.snapshot() });
  }

  async decide({ now, readings }: RecordOf<'decision'>): Promise<void> {
    await this.#idleUntil(now);
    this.#followDue();
    requireSame({ now, readings }, this.#robot.snapshot());
  }

  async act(logged: RecordOf<'effect'>, request: Request): Promise<void> {
    const { permit } = this.#authority.authorize(request);
    if (!permit) throw new Divergence('the rules do not permit the action');
    await this.#idleUntil(logged.startedAt);
    this.#allowUntil(logged.endedAt);
    // Only a permit that was refused can have met a state other than its own.
    this.#version = logged.endedBy === 'permit' ? this.#world.version : request.state.version;
    const { endedBy, interruptedAt: at, detail: reason = '' } = logged;
    this.#stop = endedBy === 'request' && at !== undefined ? { at, reason } : undefined;
    const effect = await this.#robot.execute(permit);
    this.#stop = undefined;
    requireSame(bodyOf(logged), { type: 'effect', permit: logged.permit, ...effect });
  }

  get seconds(): number {
    return this.#host.link.read().now;
  }

  #allowUntil(time: number): void {
    if (time - this.seconds > AUDIT_LIMITS.idleSeconds) {
      throw new RangeError(`the twin's clock moves on by more than ${AUDIT_LIMITS.idleSeconds} s at once.`);
    }
    this.#until = time;
    this.#deadline = performance.now() + 1000 * AUDIT_LIMITS.simulationSeconds;
  }

  async #idleUntil(time: number): Promise<void> {
    this.#allowUntil(time);
    while (this.seconds < time - TICK / 2) await this.#robot.senses.tick();
  }

  /** Whatever came from outside came between two ticks: after the commands of one, before the physics of the next. */
  #beforeTick(): void {
    const next = this.seconds + TICK;
    if (next > this.#until + TICK / 2) {
      throw new Divergence(`it ends at ${this.#until} s in the log, and goes on in the simulation`);
    }
    if (performance.now() > this.#deadline)
      throw new RangeError(`it took more than ${AUDIT_LIMITS.simulationSeconds} s here.`);
    this.#followDue();
    if (this.#stop && next > this.#stop.at - TICK / 2) {
      this.#robot.stop(this.#stop.reason);
      this.#stop = undefined;
    }
  }

  #followDue(): void {
    const waiting = this.#acts.findIndex(({ at = Infinity }) => at > this.seconds + TICK / 2);
    for (const { act } of this.#acts.splice(0, waiting < 0 ? this.#acts.length : waiting)) this.#host.follow(act);
  }

  #scriptLink(onTick: () => void): void {
    const { link } = this.#host;
    const tick = link.tick.bind(link);
    link.tick = () => {
      onTick();
      this.#beforeTick();
      return tick();
    };
  }
}
