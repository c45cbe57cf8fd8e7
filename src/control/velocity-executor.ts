import {
  type CameraView,
  EMERGENCY_STOP,
  type Executor,
  type Telemetry,
  type Watcher,
} from '../../adapters/ports/executor.ts';
import { NEAR_MISS } from '../../adapters/ports/incident.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { Effect, Sighting } from '../../adapters/ports/robot.ts';
import { type Authority, type Grant, type Permit, PermitError } from '../../safety/authority.ts';
import type { Capsule } from '../../safety/fleet/capsule.ts';
import type { Neighbour } from '../../safety/fleet/neighbours.ts';
import type { Objection, Twist } from '../../safety/monitor/moment.ts';
import { Monitor } from '../../safety/monitor/monitor.ts';
import { ShownBrakes } from '../../safety/monitor/shown-brakes.ts';
import { isStill } from '../../safety/monitor/standstill.ts';
import { bodyShape } from '../../safety/plan/body.ts';
import { speedCap } from '../../safety/rules/limits.ts';
import type { Abilities } from '../../safety/schema/abilities.ts';
import type { Readings } from '../../safety/schema/readings.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Snapshot, State } from '../../safety/schema/state.ts';
import { Controls } from './controls.ts';
import { FlightRecorder } from './flight-recorder.ts';
import { tickWhileIdle } from './idle.ts';
import { perform } from './perform.ts';
import { Senses } from './senses.ts';
import { Helm } from './steering.ts';

/** A base that has strayed counts as standing again once it has been still this long. */
const STRAY_SECONDS = 1;
/** A near miss goes on for as long as the gap shrinks by steps of so many metres. */
const NEARER = 0.05;

/** The receipt of an action that never began. */
export function unstarted(ending: Pick<Effect, 'status' | 'endedBy' | 'cause' | 'detail'>, now: number): Effect {
  const peak = { speed: 0, turnRate: 0, push: 0, lift: 0, grip: 0 };
  return { ...ending, startedAt: now, endedAt: now, peak, legPeaks: [], track: [], holds: [], slowed: {} };
}

/** What an executor needs of the authority. */
export type Issuer = Pick<Authority, 'site' | 'redeem'>;

/** Steers any robot behind a link: it spends permits, runs their skills, and lets the monitor overrule every tick. */
export class VelocityExecutor implements Executor {
  readonly id: string;
  readonly abilities: Abilities;
  readonly senses: Senses;
  readonly #spec: RobotSpec;
  readonly #authority: Issuer;
  readonly #stateVersion: () => number;
  readonly #helm = new Helm();
  readonly #flight = new FlightRecorder();
  #running: Controls | undefined;
  /** The gap to a person below which the action under way has a near miss, or a nearer one. */
  #nearMissBelow = 0;
  #haltsUntil = -Infinity;
  #watched: { issuedAt: number; monitor: Monitor } | undefined;
  #objection: Objection | undefined;
  #looks = 0;
  readonly #closed = new AbortController();
  /** What the brakes have shown in this run, without a load and with the present one. */
  readonly #emptyBrakes: ShownBrakes;
  #loadedBrakes: { id: string; brakes: ShownBrakes } | undefined;

  constructor(link: RobotLink, spec: RobotSpec, authority: Issuer, stateVersion: () => number) {
    this.id = spec.id;
    this.abilities = link.abilities;
    this.senses = new Senses(link, spec, authority.site);
    this.#spec = spec;
    this.#authority = authority;
    this.#stateVersion = stateVersion;
    this.#emptyBrakes = this.#unshownBrakes(spec.reaction);
  }

  now(): number {
    return this.senses.link.read().now;
  }

  snapshot(): { now: number; readings: Snapshot } {
    const readings = this.senses.read();
    return { now: readings.now, readings: this.senses.snapshot(readings) };
  }

  telemetry(): Telemetry {
    const readings = this.senses.read();
    return { readings, snapshot: this.senses.snapshot(readings), objection: this.#objection };
  }

  isConnected(): boolean {
    return this.senses.link.connected !== false;
  }

  async camera(): Promise<CameraView> {
    const { link } = this.senses;
    return link.image ? { image: link.image() } : { readings: link.read() };
  }

  watch({ onStray, onLost, onIncident, mayIdle }: Watcher): void {
    this.#flight.onIncident = onIncident;
    this.senses.onTick = (readings) => {
      this.#haltStray(readings);
      this.#record(readings);
    };
    if (onStray) {
      this.senses.perception.onStray = (what, now) => {
        this.#haltsUntil = now + STRAY_SECONDS;
        this.#flight.mark('fault', `without a permit, ${what}`, now);
        onStray(what);
      };
    }
    const mayTick = this.senses.link.steppedClock ? mayIdle : () => true;
    if (!mayTick) return;
    const isIdle = (): boolean => this.#running === undefined && this.#looks === 0 && mayTick();
    tickWhileIdle({ senses: this.senses, isIdle, onLost, signal: this.#closed.signal }).catch((error: unknown) => {
      process.emitWarning(`pickbridge stopped reading its robot while idle: ${String(error)}`);
    });
  }

  async observe(seconds: number): Promise<Sighting> {
    this.#looks += 1;
    try {
      return await this.senses.observe(seconds);
    } finally {
      this.#looks -= 1;
    }
  }

  async execute(permit: Permit): Promise<Effect> {
    const { now, readings } = this.snapshot();
    let grant: Grant;
    try {
      grant = this.#authority.redeem(permit, {
        robot: this.id,
        stateVersion: this.#stateVersion(),
        pose: readings.base?.pose,
        now,
      });
      if (this.#running) throw new PermitError('state', 'another action is under way');
    } catch (error) {
      if (!(error instanceof PermitError)) throw error;
      return unstarted({ status: 'refused', endedBy: 'permit', cause: error.flaw, detail: error.message }, now);
    }
    const fault = this.senses.link.takeTrouble();
    if (fault?.kind === 'lost') {
      return unstarted({ status: 'refused', endedBy: 'link', cause: 'lost', detail: fault.message }, now);
    }

    const { site } = this.#authority;
    const { perception } = this.senses;
    const brakes = this.#brakesIn(grant.state);
    const monitor = new Monitor(site, brakes, grant, perception);
    const shape = bodyShape(this.#spec, grant.state.load, grant.state.readings.arm?.extension ?? 0);
    perception.shape = shape;
    this.#watched = { issuedAt: grant.terms.issuedAt, monitor };
    this.#running = new Controls(this.senses, this.#spec, brakes, shape, site.policy.people, (latest, demand) => {
      this.#objection = monitor.check(latest, demand);
      return this.#objection;
    });
    this.#nearMissBelow = grant.terms.start ? NEAR_MISS : 0;
    try {
      const effect = await perform(this.#running, grant, site, this.#helm);
      if (grant.terms.start) this.#markEnding(effect, grant.terms.action.type === 'jog');
      return effect;
    } finally {
      this.#running = undefined;
      this.#objection = undefined;
    }
  }

  grant(issuedAt: number, space: readonly Capsule[]): void {
    if (this.#watched?.issuedAt === issuedAt) this.#watched.monitor.reserved = space;
  }

  steer(twist: Twist | undefined): void {
    this.#helm.set(twist, this.now());
  }

  meet(neighbours: readonly Neighbour[]): void {
    this.senses.perception.neighbours = neighbours;
  }

  stop(reason: string): void {
    this.senses.link.halt();
    this.#running?.requestStop(reason);
  }

  close(): Promise<void> {
    this.#closed.abort();
    this.#flight.flush();
    return this.senses.link.close();
  }

  /** Whatever moves without a permit is halted anew on every tick until it stands. */
  #haltStray({ now, base }: Readings): void {
    if (now > this.#haltsUntil || !base || isStill(base) || this.senses.perception.base.isDriven) return;
    this.#haltsUntil = now + STRAY_SECONDS;
    this.senses.link.halt();
  }

  #record(readings: Readings): void {
    if (this.#closed.signal.aborted) return;
    const gap = this.#running?.recorder.people.leastGap ?? Infinity;
    if (gap < this.#nearMissBelow) {
      this.#nearMissBelow = gap - NEARER;
      this.#flight.mark('nearMiss', `a person came within ${NEAR_MISS} m`, readings.now);
    }
    this.#flight.note(readings, this.senses.tracker.tracked, this.#objection);
  }

  /** A jog's driver ends it by letting go, which is no incident. */
  #markEnding({ status, endedBy, detail = status, interruptedAt, endedAt }: Effect, isJog: boolean): void {
    if (endedBy === 'skill' || (endedBy === 'request' && isJog && detail !== EMERGENCY_STOP)) return;
    this.#flight.mark(status === 'stopped' ? 'stop' : 'fault', detail, interruptedAt ?? endedAt);
  }

  #unshownBrakes(reaction: number): ShownBrakes {
    const { limit } = speedCap(this.#authority.site.policy, this.#spec, { abilities: this.abilities });
    return new ShownBrakes(this.#spec, limit, reaction);
  }

  #brakesIn({ load, braking }: State): ShownBrakes {
    if (load?.id !== this.#loadedBrakes?.id)
      this.#loadedBrakes = load && { id: load.id, brakes: this.#unshownBrakes(this.#emptyBrakes.robot.reaction) };
    const brakes = this.#loadedBrakes?.brakes ?? this.#emptyBrakes;
    brakes.recall(braking);
    return brakes;
  }
}
