import { polygonFault, withoutRepeats } from '../../../adapters/files/polygon.ts';
import { InputError } from '../../../adapters/input-error.ts';
import type { TwinFault } from '../../../adapters/twin/faults.ts';
import type { TwinTruth } from '../../../adapters/twin/link.ts';
import type { TwinEvent } from '../../../adapters/twin/setup.ts';
import type { Identity, Role } from '../../../safety/schema/basics.ts';
import type { Obstacle } from '../../../safety/schema/site.ts';
import type { BodyOf } from '../../log/records/record.ts';
import { operator } from '../../state/permission.ts';
import { robotOf } from '../../state/robots.ts';
import type { Journal } from '../journal.ts';
import type { TwinHost } from './host.ts';
import type { Tempo } from './tempo.ts';

export type { TwinTruth };

const MAX = { dropped: 100, corners: 64, veer: 10 } as const;

/** What a person may do to a running twin. */
export class TwinControls {
  readonly tempo: Tempo;
  readonly #host: TwinHost;
  readonly #journal: Journal;

  constructor(host: TwinHost, journal: Journal) {
    this.tempo = host.tempo;
    this.#host = host;
    this.#journal = journal;
  }

  get fault(): TwinFault | undefined {
    return this.#host.fault;
  }

  get dropped(): Obstacle[] {
    const { now } = this.#host.link.read();
    return this.#host.events.flatMap((event) =>
      event.type === 'drop' && event.at + (event.seconds ?? Infinity) > now
        ? [{ id: event.id, polygon: event.polygon }]
        : [],
    );
  }

  get bolted(): string[] {
    const last = new Map(
      this.#host.events.flatMap((event) => (event.type === 'bolt' ? [[event.carton, event.bolted]] : [])),
    );
    return [...last].filter(([, isBolted]) => isBolted).map(([id]) => id);
  }

  /** Without the cost of the whole truth, which lists every carton. */
  get violations(): TwinTruth['violations'] {
    return this.#host.link.violations;
  }

  truth(): TwinTruth {
    return this.#host.link.truth();
  }

  /** Tells the referee whose zones apply. */
  actAs(role: Role): void {
    this.#host.link.setRole(role);
  }

  switchFault(fault: TwinFault | null, identity: Identity): void {
    if ((fault ?? undefined) !== this.fault) this.#apply({ ...this.#control(identity), fault });
  }

  /** Makes it happen now, whatever its `at`. */
  happen(event: TwinEvent, identity: Identity, request?: BodyOf<'request'>): void {
    const control = this.#control(identity);
    const { site, run } = this.#journal.world;
    if (event.robot !== undefined) robotOf(site, event.robot);
    // In a fleet, a fault befalls the robot that was addressed.
    const isOwn = site.fleet && event.type !== 'drop' && !('carton' in event);
    this.#apply(
      { ...control, event: { ...(isOwn && { robot: run.robot }), ...this.#checked(event), at: control.at } },
      request,
    );
  }

  #checked(event: TwinEvent): TwinEvent {
    if (event.type === 'veer' && Math.abs(event.turnRate) > MAX.veer)
      throw new InputError(`The turn rate may be at most ${MAX.veer} rad/s either way.`);
    if (event.type !== 'drop') return event;
    if (this.dropped.length >= MAX.dropped) throw new InputError(`${MAX.dropped} dropped obstacles lie there already.`);
    const polygon = [...withoutRepeats(event.polygon)];
    const fault = polygon.length > MAX.corners ? `may have at most ${MAX.corners} points.` : polygonFault(polygon);
    if (fault) throw new InputError(`The polygon ${fault}`);
    return { ...event, polygon };
  }

  #control(identity: Identity): BodyOf<'twinControl'> {
    const by = operator(this.#journal.world, identity, 'change the twin');
    return { type: 'twinControl', by, at: this.#host.link.read().now };
  }

  #apply(control: BodyOf<'twinControl'>, request?: BodyOf<'request'>): void {
    this.#host.follow(control);
    if (request) this.#journal.record(request);
    this.#journal.record(control);
  }
}
