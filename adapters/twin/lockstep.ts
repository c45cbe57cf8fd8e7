import { Pacer, type WallClock } from './pacer.ts';

/** One robot under a shared clock. */
export class Member {
  /** How many pieces of its work the clock has to wait for. */
  holds = 0;
  wake: (() => void) | undefined;
  /** Called for a tick that it did not wait for, so that its senses miss no reading. */
  onMissed: (() => void) | undefined;

  get isRunning(): boolean {
    return this.holds > 0 && this.wake === undefined;
  }
}

/**
 * The twin's clock. It ticks once every robot that is at work waits for it. Those then go on one at a time, in their
 * order and each until it waits again.
 */
export class Lockstep {
  readonly pacer: Pacer;
  /** Awaited before each tick. */
  beforeTick: (() => Promise<void> | undefined) | undefined;
  readonly #members: Member[] = [];
  readonly #step: () => void;
  /** Those whose tick has come, the next last. */
  #due: Member[] = [];
  #running = 0;
  #isTicking = false;
  #gate: { opened: Promise<void>; open: () => void } | undefined;

  constructor(step: () => void, clock?: WallClock) {
    this.#step = step;
    this.pacer = new Pacer(clock);
  }

  join(): Member {
    const member = new Member();
    this.#members.push(member);
    return member;
  }

  /** While it is held, no tick ends. */
  hold(isHeld: boolean): void {
    if (!isHeld) {
      this.#gate?.open();
      this.#gate = undefined;
    } else if (!this.#gate) {
      let open = (): void => {};
      const opened = new Promise<void>((resolve) => {
        open = resolve;
      });
      this.#gate = { opened, open };
    }
  }

  /** From now on no tick comes unless this robot waits for it. Gives the function that ends that. */
  attend(member: Member): () => void {
    this.#change(member, 1, member.wake);
    return () => {
      this.#change(member, -1, member.wake);
      this.#advance();
    };
  }

  async tick(member: Member): Promise<void> {
    if (this.#members.length > 1) {
      return new Promise((resolve) => {
        this.#change(member, 0, resolve);
        this.#advance();
      });
    }
    // A robot that is alone has nobody to wait for.
    const pause = this.pacer.wait();
    if (pause) await pause;
    while (this.#gate) await this.#gate.opened;
    if (this.beforeTick) await this.beforeTick();
    this.#step();
  }

  #change(member: Member, holds: number, wake: Member['wake']): void {
    this.#running -= Number(member.isRunning);
    member.holds += holds;
    member.wake = wake;
    this.#running += Number(member.isRunning);
  }

  #advance(): void {
    while (this.#running === 0 && !this.#isTicking) {
      const next = this.#due.pop();
      if (!next) {
        if (this.#members.some(({ wake }) => wake)) void this.#tickAll();
        return;
      }
      next.wake?.();
      this.#change(next, 0, undefined);
    }
  }

  async #tickAll(): Promise<void> {
    this.#isTicking = true;
    // Whoever has just been woken gets to act first.
    await this.pacer.wait();
    while (this.#gate) await this.#gate.opened;
    if (this.#running === 0) await this.beforeTick?.();
    if (this.#running === 0) {
      this.#step();
      this.#due = this.#members.filter(({ wake }) => wake).reverse();
      for (const member of this.#members) if (!member.wake) member.onMissed?.();
    }
    this.#isTicking = false;
    this.#advance();
  }
}
