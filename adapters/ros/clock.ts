export type Cancel = () => void;

/** Monotonic time in seconds. */
export interface Clock {
  now(): number;
  after(seconds: number, callback: () => void): Cancel;
}

export const systemClock: Clock = {
  // The same on every thread of the process.
  now: () => process.uptime(),
  after(seconds: number, callback: () => void): Cancel {
    // Node runs due timers before it reads its sockets. An immediate comes after, and so sees what has arrived.
    let immediate: NodeJS.Immediate | undefined;
    const timer = setTimeout(
      () => {
        immediate = setImmediate(callback);
      },
      Math.max(0, Math.ceil(seconds * 1000)),
    );
    return () => {
      clearTimeout(timer);
      clearImmediate(immediate);
    };
  },
};

export function sleep(clock: Clock, seconds: number): Promise<void> {
  return new Promise((resolve) => clock.after(seconds, resolve));
}

/** The beat after `last`. A little lateness is made up for, but missed beats are never run in a burst. */
export function nextBeat(last: number, period: number, now: number): number {
  return last + period > now ? last + period : now + period;
}

export function every(clock: Clock, period: number, callback: () => void): Cancel {
  let due = clock.now();
  let cancel: Cancel;
  const schedule = (): void => {
    due = nextBeat(due, period, clock.now());
    cancel = clock.after(due - clock.now(), () => {
      schedule();
      callback();
    });
  };
  schedule();
  return () => cancel();
}

/**
 * Adds up time as a periodic timer sees it. While this process is busy it reads no socket,
 * so a long gap between two laps counts as a short one and is not held against the robot.
 */
export class AwakeTime {
  private total = 0;
  private lastLap: number;

  constructor(
    private readonly clock: Clock,
    private readonly longestLap: number,
  ) {
    this.lastLap = clock.now();
  }

  lap(): void {
    const now = this.clock.now();
    this.total += Math.min(now - this.lastLap, this.longestLap);
    this.lastLap = now;
  }

  now(): number {
    return this.total;
  }
}
