import { setImmediate as turn } from 'node:timers/promises';

/** Time that passes only inside `run` and `advance`, so that a loaded machine changes nothing. */
export class VirtualClock {
  time = 100;
  timers = [];
  holds = 0;

  now = () => this.time;

  after = (seconds, callback) => {
    const timer = { due: this.time + Math.max(0, seconds), callback };
    const later = this.timers.findIndex(({ due }) => due > timer.due);
    this.timers.splice(later < 0 ? this.timers.length : later, 0, timer);
    return () => {
      if (this.timers.includes(timer)) this.timers.splice(this.timers.indexOf(timer), 1);
    };
  };

  /** Lets time pass until the promise settles. */
  async run(promise) {
    let settled = false;
    const done = () => {
      settled = true;
    };
    promise.then(done, done);
    for (await turn(); !settled; await turn()) {
      if (this.holds > 0) continue;
      this.time = this.timers[0]?.due ?? this.time;
      while (this.timers[0]?.due <= this.time) this.timers.shift().callback();
    }
    return promise;
  }

  /** No time passes until the promise settles. */
  hold(promise) {
    this.holds += 1;
    return promise.finally(() => {
      this.holds -= 1;
    });
  }

  advance(seconds) {
    return this.run(new Promise((resolve) => this.after(seconds, resolve)));
  }
}
