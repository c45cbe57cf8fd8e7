import type { CameraView } from '../../../adapters/ports/executor.ts';
import { TICK } from '../../../adapters/ports/link.ts';
import type { Effect, Sighting } from '../../../adapters/ports/robot.ts';
import { Latest } from '../../../adapters/threads/latest.ts';
import { StateMirror } from '../../../adapters/threads/state-mirror.ts';
import { Thread } from '../../../adapters/threads/thread.ts';
import type { Grant } from '../../../safety/authority.ts';
import type { Capsule } from '../../../safety/fleet/capsule.ts';
import type { Neighbour } from '../../../safety/fleet/neighbours.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import type { Abilities } from '../../../safety/schema/abilities.ts';
import type { RobotSpec, Site } from '../../../safety/schema/site.ts';
import {
  type Address,
  type Connected,
  type ControlApi,
  HEARTBEATS,
  type Notice,
  STOPS,
  type Status,
} from './protocol.ts';

/** Room for a scan of 400,000 beams. Memory that is never written costs nothing. */
const STATUS_BYTES = 4 << 20;
/** A thread that has not ticked for this long is ended. */
const HUNG_SECONDS = 10;

/** The main thread's side of one control thread, from its start to its end. */
export class ControlThread {
  readonly #thread = new Thread<ControlApi, Notice>('control-worker');
  readonly #counters = new Int32Array(new SharedArrayBuffer(8));
  readonly #status = Latest.allocate<Status>(STATUS_BYTES);
  #mirror = new StateMirror({ cartons: [] });
  #serial = 0;
  #alarms = 0;

  get ended(): Promise<string> {
    return this.#thread.ended;
  }

  /** As of the last tick. A thread that has ended has none. */
  get status(): Status | undefined {
    return this.#thread.isAlive ? this.#status.read() : undefined;
  }

  async connect(address: Address, resumed?: Abilities): Promise<Connected> {
    try {
      return await this.#thread.call('connect', address, resumed);
    } catch (error) {
      await this.end('it could not connect');
      throw error;
    }
  }

  assign(site: Site, robot: RobotSpec): Promise<void> {
    this.#mirror = new StateMirror(site);
    return this.#thread.call('assign', { site, robot, counters: this.#counters, status: this.#status.memory });
  }

  /** From now on, each thread watches that the other is running. */
  watch(haltsStrays: boolean, onNotice: (notice: Notice) => void): void {
    this.#thread.onEvent = (notice) => {
      if (notice.kind !== 'incident') this.#alarms += 1;
      onNotice(notice);
    };
    this.#send(this.#thread.call('watch', haltsStrays));
    let last = { version: 0, beats: 0 };
    const heart = setInterval(() => {
      Atomics.add(this.#counters, HEARTBEATS, 1);
      const { version } = this.#status;
      last = { version, beats: version === last.version ? last.beats + 1 : 0 };
      if (last.beats * TICK > HUNG_SECONDS) void this.end(`it did not tick for ${HUNG_SECONDS} s`);
    }, 1000 * TICK);
    void this.ended.then(() => clearInterval(heart));
  }

  observe(seconds: number): Promise<Sighting> {
    return this.#thread.call('observe', seconds);
  }

  execute({ terms, state }: Grant): Promise<Effect> {
    Atomics.add(this.#counters, HEARTBEATS, 1);
    const dispatch = { serial: ++this.#serial, terms, state: this.#mirror.pack(state), alarms: this.#alarms };
    return this.#thread.call('execute', dispatch);
  }

  grant(issuedAt: number, space: readonly Capsule[]): void {
    this.#send(this.#thread.call('grant', issuedAt, space));
  }

  steer(twist: Twist | undefined): void {
    this.#send(this.#thread.call('steer', twist));
  }

  meet(neighbours: readonly Neighbour[]): void {
    this.#send(this.#thread.call('meet', neighbours));
  }

  stop(reason: string): void {
    Atomics.add(this.#counters, STOPS, 1);
    this.#send(this.#thread.call('stop', String(reason)));
  }

  camera(): Promise<CameraView> {
    return this.#thread.call('camera');
  }

  /** Lets the link say its last words first. */
  async close(): Promise<void> {
    await this.#thread.call('close').catch(() => {});
    await this.end('it was closed');
  }

  end(cause: string): Promise<void> {
    return this.#thread.end(cause);
  }

  /** A thread that fails at stopping or watching must not go on. */
  #send(call: Promise<void>): void {
    call.catch((error: unknown) => this.end(String(error)));
  }
}
