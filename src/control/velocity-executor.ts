import type { CameraView, Executor, Telemetry, Watcher } from '../../adapters/ports/executor.ts';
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
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Snapshot, State } from '../../safety/schema/state.ts';
import { Controls } from './controls.ts';
import { tickWhileIdle } from './idle.ts';
import { perform } from './perform.ts';
import { Senses } from './senses.ts';
import { Helm } from './steering.ts';

/** A base that has strayed counts as standing again once it has been still this long. */
const STRAY_SECONDS = 1;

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
  #running: Controls | undefined;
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

  watch({ onStray, onLost, mayIdle }: Watcher): void {
    if (onStray) this.#haltStrays(onStray);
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
    this.#running = new Controls(this.senses, this.#spec, brakes, shape, (latest, demand) => {
      this.#objection = monitor.check(latest, demand);
      return this.#objection;
    });
    try {
      return await perform(this.#running, grant, site, this.#helm);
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
    return this.senses.link.close();
  }

  /** From now on, whatever moves without a permit is reported, and is halted anew on every tick until it stands. */
  #haltStrays(report: (what: string) => void): void {
    let haltsUntil = -Infinity;
    this.senses.perception.onStray = (what, now) => {
      haltsUntil = now + STRAY_SECONDS;
      report(what);
    };
    this.senses.onTick = ({ now, base }) => {
      if (now > haltsUntil || !base || isStill(base) || this.senses.perception.base.isDriven) return;
      haltsUntil = now + STRAY_SECONDS;
      this.senses.link.halt();
    };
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
