import { setTimeout as sleep } from 'node:timers/promises';
import { WISH_LASTS } from '../../../adapters/ports/executor.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import { type Client, STOPPED } from './client.ts';
import { type ChosenJog, isWithin, jogFor } from './jogs.ts';

/** After a denial, a stream of twists is judged again no sooner than this. */
const RETRY_MS = 500;
/** A jog that cannot be steered goes on while the twist stays within this share of its own. */
const ALIKE = 0.1;

const isAlike = (a: Twist, b: Twist): boolean =>
  (['speed', 'turnRate'] as const).every((rate) => Math.abs(a[rate] - b[rate]) <= ALIKE * Math.abs(b[rate]));

/** Turns one client's stream of twists into jogs. The robot moves only while they keep coming. */
export class Velocities {
  readonly #client: Client;
  #wish: Twist | undefined;
  #lapse: NodeJS.Timeout | undefined;
  /** The count of halts at which the stream began. After a stop or a reset, it has to cease before it counts again. */
  #halts = 0;
  #jog: (ChosenJog & { cancel: AbortController }) | undefined;
  #isDriving = false;

  constructor(client: Client) {
    this.#client = client;
  }

  take(twist: Twist): void {
    if (twist.speed === 0 && twist.turnRate === 0) {
      this.cease();
      return;
    }
    if (!this.#wish) this.#halts = this.#client.station.halts;
    this.#wish = twist;
    this.#lapse = this.#lapse?.refresh() ?? setTimeout(() => this.cease(), 1000 * WISH_LASTS);
    this.#follow();
    if (!this.#isDriving) void this.#drive();
  }

  cease(): void {
    clearTimeout(this.#lapse);
    [this.#wish, this.#lapse] = [undefined, undefined];
    this.#follow();
  }

  /** Hands the wish to the jog under way, or ends one that does not cover it. */
  #follow(): void {
    const [wish, jog] = [this.#wish, this.#jog];
    if (!jog) return;
    const { station } = this.#client;
    if (jog.limits) station.bridge.steer(wish && isWithin(wish, jog.limits) ? wish : undefined);
    else if (!wish || !isAlike(wish, jog.action))
      jog.cancel.abort(wish ? 'the velocity changed' : 'the velocities ceased');
  }

  async #drive(): Promise<void> {
    const { station } = this.#client;
    this.#isDriving = true;
    const speedUp = station.bridge.twin?.tempo.keepRealTime();
    while (this.#wish) if (!(await this.#jogOnce(this.#wish))) await sleep(RETRY_MS);
    speedUp?.();
    this.#isDriving = false;
  }

  /** Gives whether the next may follow at once. */
  async #jogOnce(first: Twist): Promise<boolean> {
    const client = this.#client;
    const { station, identity } = client;
    const objection = await client.objection(this.#halts, () => this.#wish !== undefined);
    const wish = this.#wish ?? first;
    const command = `cmd_vel ${wish.speed} m/s, ${wish.turnRate} rad/s`;
    if (objection || !this.#wish) {
      const reason = objection === STOPPED ? `${STOPPED}. Send zero, and then go on` : objection;
      client.tell({ command, outcome: 'refused', reason: reason ?? 'it had ceased before the robot was free' });
      return false;
    }
    const jog = { ...jogFor(wish, station.bridge, identity), cancel: new AbortController() };
    this.#jog = jog;
    this.#follow();
    const { report, ...ruling } = await client.carryOut(
      'submitAction',
      { action: jog.action, why: command },
      jog.cancel.signal,
    );
    this.#jog = undefined;
    if (jog.limits) station.bridge.steer(undefined);
    // That the client has let go is no failure of its command.
    const wasLetGo = jog.cancel.signal.aborted && report?.verdict !== 'deny';
    if (!wasLetGo) client.tell({ command, ...ruling });
    return wasLetGo || ruling.outcome === 'verified';
  }
}
