import { type RobotLink, TICK } from '../../../adapters/ports/link.ts';
import type { Effect, Sighting } from '../../../adapters/ports/robot.ts';
import { Latest } from '../../../adapters/threads/latest.ts';
import { StateMirror } from '../../../adapters/threads/state-mirror.ts';
import { type Grant, type Permit, PermitError, type Present, requireStart } from '../../../safety/authority.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import { unstarted, VelocityExecutor } from '../velocity-executor.ts';
import { gatedLink } from './gated-link.ts';
import { type Alarm, type Assignment, type Dispatch, HEARTBEATS, type Notice, STOPS, type Status } from './protocol.ts';

type Forwarded = Omit<Dispatch, 'state'> & Grant;

/** The control thread's side: an executor that drives only while the main thread is there to hear a stop. */
export class Controller {
  readonly executor: VelocityExecutor;
  readonly #link: RobotLink;
  readonly #site: Site;
  readonly #counters: Int32Array;
  readonly #status: Latest<Status>;
  readonly #mirror: StateMirror;
  readonly #maxSilentTicks: number;
  #heartbeat = { count: 0, silentTicks: 0 };
  #stops = 0;
  #alarms = 0;
  #serial = 0;
  #commands = 0;
  #actions = 0;

  /** `patience` is how many seconds an action goes on without a heartbeat. */
  constructor(link: RobotLink, { site, robot, counters, status }: Assignment, patience: number) {
    this.#link = link;
    this.#site = site;
    this.#counters = counters;
    this.#status = new Latest(status);
    this.#mirror = new StateMirror(site);
    this.#maxSilentTicks = patience / TICK;
    const gated = gatedLink(link, { admits: () => this.#admits(), beforeTick: () => this.#beforeTick() });
    const redeem = (permit: Permit, present: Present): Grant => this.#redeem(permit as Forwarded, present);
    // The main thread has checked the state's version, and `alarms` covers what has happened since.
    this.executor = new VelocityExecutor(gated, robot, { site, redeem }, () => 0);
    // Indexing a large site takes a moment, which must not fall within a permit's time to start.
    spaceOf(site, { robot: robot.id, abilities: link.abilities, cartons: site.cartons, occupied: [] });
    this.#publish();
  }

  watch(haltsStrays: boolean, emit: (notice: Notice) => void): void {
    const raise = (kind: Alarm['kind'], message: string): void => {
      this.#alarms += 1;
      emit({ kind, message });
    };
    this.executor.watch({
      onStray: haltsStrays ? (what) => raise('stray', what) : undefined,
      onLost: (message) => raise('lost', message),
      onIncident: (incident) => emit({ kind: 'incident', incident }),
    });
  }

  observe(seconds: number): Promise<Sighting> {
    return this.executor.observe(seconds).finally(() => this.#publish());
  }

  async execute(dispatch: Dispatch): Promise<Effect> {
    const now = this.executor.now();
    if (dispatch.serial <= this.#serial)
      return unstarted(
        { status: 'refused', endedBy: 'permit', cause: 'spent', detail: 'the permit has been used' },
        now,
      );
    this.#serial = dispatch.serial;
    const forwarded: Forwarded = { ...dispatch, state: this.#mirror.unpack(dispatch.state) };
    const commands = this.#commands;
    this.#actions += 1;
    try {
      const running = this.executor.execute(forwarded);
      // Asked after the action has taken its starting time, so that none is logged as having begun after a stop.
      const isOvertaken = this.#isStopOnItsWay && this.#commands === commands;
      const detail = 'it was stopped before it began';
      if (isOvertaken) this.executor.stop(detail);
      const effect = await running;
      if (!isOvertaken || effect.endedBy === 'link') return effect;
      return unstarted({ status: 'refused', endedBy: 'request', cause: 'request', detail }, now);
    } finally {
      this.#actions -= 1;
      this.#publish();
    }
  }

  stop(reason: string): void {
    this.#stops += 1;
    this.executor.stop(reason);
  }

  /** The counter rises at once. The message with the reason has to wait until this thread is free. */
  get #isStopOnItsWay(): boolean {
    return Atomics.load(this.#counters, STOPS) !== this.#stops;
  }

  #admits(): boolean {
    if (this.#isStopOnItsWay) {
      this.#link.halt();
      return false;
    }
    this.#commands += 1;
    return true;
  }

  #redeem(forwarded: Forwarded, present: Present): Grant {
    if (forwarded.alarms !== this.#alarms) throw new PermitError('state', 'the world has changed since the decision');
    requireStart(this.#site, forwarded, { ...present, stateVersion: forwarded.terms.stateVersion });
    return forwarded;
  }

  /** Silence is counted in ticks, so that a pause of the whole process is not held against the main thread. */
  #beforeTick(): void {
    const count = Atomics.load(this.#counters, HEARTBEATS);
    const silentTicks = count === this.#heartbeat.count ? this.#heartbeat.silentTicks + 1 : 0;
    this.#heartbeat = { count, silentTicks };
    if (this.#actions > 0 && silentTicks > this.#maxSilentTicks)
      this.executor.stop('the main thread stalled, so a stop could not have been heard');
    this.#publish();
  }

  #publish(): void {
    this.#status.write({ ...this.executor.telemetry(), isConnected: this.executor.isConnected() });
  }
}
