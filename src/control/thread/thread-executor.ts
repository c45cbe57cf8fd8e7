import { setTimeout as sleep } from 'node:timers/promises';
import type { CameraView, Executor, Telemetry, Watcher } from '../../../adapters/ports/executor.ts';
import type { Effect, Sighting } from '../../../adapters/ports/robot.ts';
import { systemClock } from '../../../adapters/ros/clock.ts';
import { type Grant, type Permit, PermitError } from '../../../safety/authority.ts';
import type { Capsule } from '../../../safety/fleet/capsule.ts';
import type { Neighbour } from '../../../safety/fleet/neighbours.ts';
import { ASSUMED_FIT } from '../../../safety/localization/doubt.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import type { Abilities } from '../../../safety/schema/abilities.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Fit, Snapshot } from '../../../safety/schema/state.ts';
import { type Issuer, unstarted } from '../velocity-executor.ts';
import { ControlThread } from './control-thread.ts';
import type { Address } from './protocol.ts';

const RETRY_SECONDS = { first: 0.25, max: 5 } as const;
const NO_FIT: Fit = { ...ASSUMED_FIT, status: 'unknown' };

/** A control thread that has connected to its robot. */
export interface Running {
  thread: ControlThread;
  address: Address;
  abilities: Abilities;
}

/** Runs a ROS robot's socket, monitor and follower in a thread of their own. If that dies, the link counts as lost. */
export class ThreadExecutor implements Executor {
  readonly id: string;
  readonly abilities: Abilities;
  readonly #address: Address;
  readonly #spec: RobotSpec;
  readonly #authority: Issuer;
  readonly #stateVersion: () => number;
  readonly #closed = new AbortController();
  #thread: ControlThread;
  /** The thread that is to replace a dead one, while it connects. */
  #successor: ControlThread | undefined;
  #actions = 0;

  /** The thread must be assigned the authority's site before any other call. */
  constructor({ thread, address, abilities }: Running, spec: RobotSpec, authority: Issuer, stateVersion: () => number) {
    this.id = spec.id;
    this.abilities = abilities;
    this.#thread = thread;
    this.#address = address;
    this.#spec = spec;
    this.#authority = authority;
    this.#stateVersion = stateVersion;
  }

  now(): number {
    return systemClock.now();
  }

  snapshot(): { now: number; readings: Snapshot } {
    const { readings, snapshot } = this.telemetry();
    return { now: readings.now, readings: snapshot };
  }

  /** The readings are those of the last tick and the time is the present, so they age if the ticks stop. */
  telemetry(): Telemetry {
    const { readings, snapshot = {}, objection } = this.#thread.status ?? {};
    return { readings: { ...readings, now: this.now() }, snapshot, objection };
  }

  isConnected(): boolean {
    return this.#thread.status?.isConnected ?? false;
  }

  camera(): Promise<CameraView> {
    return this.#thread.camera().catch(() => ({ image: undefined }));
  }

  watch(watcher: Watcher): void {
    const { onStray, onLost, onIncident } = watcher;
    const { signal } = this.#closed;
    this.#thread.watch(onStray !== undefined, (notice) => {
      if (notice.kind === 'incident') onIncident?.(notice.incident);
      else if (!signal.aborted) (notice.kind === 'lost' ? onLost : onStray)?.(notice.message);
    });
    void this.#thread.ended.then(async (cause) => {
      if (signal.aborted) return;
      // An action reports the loss in its receipt.
      if (this.#actions === 0) onLost(lossOf(cause));
      await this.#restart();
      if (!signal.aborted) this.watch(watcher);
    });
  }

  async observe(seconds: number): Promise<Sighting> {
    const thread = this.#thread;
    try {
      return await thread.observe(seconds);
    } catch (error) {
      await thread.end(String(error));
      await sleep(1000 * seconds);
      return { at: this.now(), readings: { fit: NO_FIT }, cartons: [], people: [], scans: [] };
    }
  }

  async execute(permit: Permit): Promise<Effect> {
    const thread = this.#thread;
    const { now, readings } = this.snapshot();
    let grant: Grant;
    try {
      const present = { robot: this.id, stateVersion: this.#stateVersion(), pose: readings.base?.pose, now };
      grant = this.#authority.redeem(permit, present);
    } catch (error) {
      if (!(error instanceof PermitError)) throw error;
      return unstarted({ status: 'refused', endedBy: 'permit', cause: error.flaw, detail: error.message }, now);
    }
    this.#actions += 1;
    try {
      return await thread.execute(grant);
    } catch (error) {
      // Whatever threw there, nothing more is known of the robot.
      await thread.end(String(error));
      const detail = lossOf(await thread.ended);
      return { ...unstarted({ status: 'unknown', endedBy: 'link', cause: 'lost', detail }, now), endedAt: this.now() };
    } finally {
      this.#actions -= 1;
    }
  }

  grant(issuedAt: number, space: readonly Capsule[]): void {
    this.#thread.grant(issuedAt, space);
  }

  steer(twist: Twist | undefined): void {
    this.#thread.steer(twist);
  }

  meet(neighbours: readonly Neighbour[]): void {
    this.#thread.meet(neighbours);
  }

  stop(reason: string): void {
    this.#thread.stop(reason);
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([this.#thread.close(), this.#successor?.end('it was closed')]);
  }

  /** The first try comes at once, since without the guard an arm's goal outlives its socket until it is cancelled. */
  async #restart(): Promise<void> {
    const { signal } = this.#closed;
    for (let wait: number = RETRY_SECONDS.first; !signal.aborted; wait = Math.min(2 * wait, RETRY_SECONDS.max)) {
      const thread = new ControlThread();
      this.#successor = thread;
      try {
        await thread.connect(this.#address, this.abilities);
        await thread.assign(this.#authority.site, this.#spec);
        [this.#thread, this.#successor] = [thread, undefined];
        return;
      } catch (error) {
        await thread.end(String(error));
        await sleep(1000 * wait, undefined, { signal }).catch(() => {});
      }
    }
  }
}

function lossOf(cause: string): string {
  return `the control thread ended: ${cause}`;
}
