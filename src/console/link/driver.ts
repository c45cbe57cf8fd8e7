import { effect, signal } from '@preact/signals';
import { DRIVE_RENEW_MS } from '../../server/contract.ts';
import { driveStatus, isStale, state, view } from '../store.ts';
import { send } from './connection.ts';

export type Direction = 'forward' | 'back' | 'left' | 'right';

const TURN_RATE = 0.6;

/** Repeats the drive command while a key or a button is held. Once let go, only a new press starts it again. */
class Driver {
  readonly held = signal<ReadonlySet<Direction>>(new Set());
  readonly speed = signal(0.3);
  #timer: ReturnType<typeof setInterval> | undefined;

  press(direction: Direction): void {
    if (isStale.value) return;
    if (this.#timer === undefined) driveStatus.value = undefined;
    this.held.value = new Set([...this.held.value, direction]);
    this.#timer ??= setInterval(() => this.#renew(), DRIVE_RENEW_MS);
    this.#renew();
  }

  lift(direction: Direction): void {
    const rest = [...this.held.value].filter((other) => other !== direction);
    if (rest.length === 0) {
      this.release();
      return;
    }
    this.held.value = new Set(rest);
    this.#renew();
  }

  release(): void {
    if (this.#timer === undefined) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.held.value = new Set();
    send({ type: 'release' });
  }

  #renew(): void {
    const axis = (plus: Direction, minus: Direction): number =>
      Number(this.held.value.has(plus)) - Number(this.held.value.has(minus));
    const speed = axis('forward', 'back') * this.speed.value;
    const turnRate = axis('left', 'right') * TURN_RATE;
    if (
      !send(speed === 0 && turnRate === 0 ? { type: 'release' } : { type: 'drive', speed, turnRate, view: view.peek() })
    )
      this.release();
  }
}

export const driver: Driver = new Driver();

let wasLatched = false;
effect(() => {
  const isLatched = state.value?.latch !== undefined;
  // A key that is still down must not set the robot off when the view returns or someone resets.
  if (isStale.value || isLatched !== wasLatched) driver.release();
  wasLatched = isLatched;
});

// The release of a key is never reported to a page that has lost the keyboard.
for (const event of ['blur', 'pagehide', 'contextmenu', 'visibilitychange']) {
  addEventListener(event, () => driver.release());
}
