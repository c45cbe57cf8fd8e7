import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Violation } from '../../../safety/schema/verdict.ts';
import { DRIVE_LAPSE_MS, type DriveStatus } from '../contract.ts';
import type { Station } from '../station.ts';

type Twist = Pick<ActionOf<'jog'>, 'speed' | 'turnRate'>;

/** Each jog is judged whole and ends at rest. A key that is held for longer buys another. */
const JOG_SECONDS = 6;

/** One client's keyboard as a dead-man switch. The robot moves only while the same command keeps coming. */
export class Driver {
  readonly #station: Station;
  readonly #identity: Identity;
  readonly #tell: (status: DriveStatus) => void;
  /** It stays after a refusal, a lapse or a stop, so that a key which is still down starts nothing by itself. */
  #held: { twist: Twist; controller: AbortController; timer: NodeJS.Timeout; renewals: number } | undefined;
  #windingDown: Promise<void> = Promise.resolve();

  constructor(station: Station, identity: Identity, tell: (status: DriveStatus) => void) {
    this.#station = station;
    this.#identity = identity;
    this.#tell = tell;
  }

  drive(twist: Twist): void {
    const held = this.#held;
    if (held?.twist.speed === twist.speed && held.twist.turnRate === twist.turnRate) {
      held.renewals += 1;
      held.timer.refresh();
      return;
    }
    const isStill = twist.speed === 0 && twist.turnRate === 0;
    this.release(isStill ? undefined : 'the driver changed the command');
    if (isStill) return;
    const controller = new AbortController();
    const timer = setTimeout(() => {
      // Timers run before sockets are read, so a renewal may be waiting right now.
      const { renewals } = next;
      setImmediate(() => renewals === next.renewals && controller.abort("the driver's commands stopped coming"));
    }, DRIVE_LAPSE_MS);
    const next = { twist, controller, timer, renewals: 0 };
    const { halts } = this.#station;
    this.#held = next;
    this.#windingDown = this.#windingDown
      .then(() => this.#steer(twist, controller.signal, halts))
      .catch((error: Error) => this.#report('refused', error.message));
  }

  release(reason = 'the driver let go'): void {
    clearTimeout(this.#held?.timer);
    this.#held?.controller.abort(reason);
    this.#held = undefined;
  }

  async #steer(twist: Twist, signal: AbortSignal, halts: number): Promise<void> {
    if (signal.aborted) return;
    const { bridge, jobs } = this.#station;
    const { twin } = bridge;
    if (twin?.tempo.paused) return this.#report('refused', 'the twin is paused');
    const handBack = jobs.takeWheel(this.#identity.name);
    if (!handBack)
      return this.#report('refused', `the robot is ${jobs.driver ? `driven by ${jobs.driver}` : 'at work'}`);
    const speedUp = twin?.tempo.keepRealTime();
    const unlisten = bridge.listen(({ type }) => type === 'permit' && this.#report('moving', 'the jog is permitted'));
    try {
      await this.#jogWhileAllowed(twist, signal, halts);
    } finally {
      unlisten();
      speedUp?.();
      handBack();
    }
  }

  async #jogWhileAllowed(twist: Twist, signal: AbortSignal, halts: number): Promise<void> {
    const { bridge } = this.#station;
    while (this.#station.halts === halts) {
      const wanted = { type: 'jog', ...twist, duration: JOG_SECONDS };
      const { suggestion } = bridge.check(wanted, this.#identity);
      const action = suggestion?.type === 'jog' ? suggestion : wanted;
      const { outcome, reason, violations } = await bridge.propose({ action }, this.#identity, {
        planner: 'keyboard',
        signal,
      });
      if (signal.aborted) return this.#report('stopped', signal.reason);
      if (outcome !== 'verified') return this.#report('refused', reason, violations);
    }
    this.#report('refused', 'the robot was stopped');
  }

  #report(status: DriveStatus['status'], reason: string, violations: Violation[] = []): void {
    this.#tell({ type: 'drive', status, ...this.#station.view(this.#identity).redact({ reason, violations }) });
  }
}
