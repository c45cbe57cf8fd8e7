// One shift under stops, resets, delayed requests, lost links, kills and restarts. The robot outlives the bridge, as a
// real one does, and the judge knows only the wire, the twin's truth and what people did.
import { copyFileSync, existsSync, mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setImmediate as breathe } from 'node:timers/promises';
import seedrandom from 'seedrandom';
import { parseSite } from '../../adapters/files/site.ts';
import { TwinLink } from '../../adapters/twin/link.ts';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { realDisk } from '../../src/log/disk.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { answer } from '../../src/server/api.ts';
import { Hub } from '../../src/server/hub.ts';
import { asRefused } from '../../src/server/refused.ts';
import { stateView } from '../../src/server/state-view.ts';

const SITE = {
  version: 1,
  name: 'nook',
  bounds: [
    [0, 0],
    [4.4, 4],
  ],
  bays: [{ id: 'bay-1', pose: [1.7, 3.2, 0], size: [2.4, 0.8] }],
  robots: [{ id: 'picker-1', pose: [1.9, 1.6, 0] }],
  cartons: [0.6, 1.6, 2.6].map((y, index) => ({ id: `C-${index}`, sku: 'S', pose: [3.4, y, 0], mass: 3 })),
  policy: { people: { presence: 'none' } },
};
/** Two of three, so that a line which is picked twice shows. */
const LIST = Buffer.from('sku,quantity,bay\nS,2,1\n');
const NUDGE = { action: { type: 'jog', speed: 0, turnRate: 0.2, duration: 0.3 } };
const DEEDS = ['stop', 'stop', 'halt', 'reset', 'reset', 'work', 'work', 'nudge', 'kill', 'restart', 'cut', 'hang'];
const VIEW_LASTS = 3;
const BRAKES_WITHIN = 2;
const SAME_PRESS = 1;
/** Records. A log this short would never get a snapshot unasked. */
const SNAPSHOT_EVERY = 23;
const NEVER = new AbortController().signal;
const disk = {
  ...realDisk,
  open: async (...args) => ({ ...(await realDisk.open(...args)), sync: async () => {} }),
  syncFolder: async () => {},
};

class Run {
  faults = new Set();
  counts = {};
  /** Stops and cuts that nobody who had seen them has lifted. */
  holds = [];
  /** Whether work has been asked for in time, since the last thing that ended all work. */
  isWanted = false;
  /** Counts what makes an earlier view worthless. */
  era = 0;
  hung = 0;
  agenda = [];
  underWay = new Set();

  constructor(seed, folder) {
    this.random = seedrandom(`chaos ${seed}`);
    this.folder = folder;
    this.loaded = parseSite(SITE);
    this.twin = new TwinLink({ ...this.loaded, setup: this.loaded.twin, robotId: 'picker-1', role: 'operator', seed });
    this.log = mkdtempSync(join(folder, 'log-'));
    this.seconds = 0;
  }

  get now() {
    return this.seconds + this.hung;
  }

  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  count(what) {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  after(seconds, act) {
    this.agenda.push({ at: this.seconds + seconds, act });
  }

  endAllWork() {
    this.isWanted = false;
    this.era += 1;
  }

  async start() {
    const wire = { isDead: false, connected: true, trouble: undefined, abilities: this.twin.abilities };
    const isUp = () => !wire.isDead && wire.connected;
    const command =
      (name, moves) =>
      (...values) => {
        if (!isUp() || wire.trouble) return;
        if (moves(...values) && this.holds.length > 0) this.faults.add(`${name} under a latch`);
        else if (moves(...values) && !this.isWanted) this.faults.add(`${name} that nobody had asked for in time`);
        this.twin[name](...values);
      };
    let deadFor = 0;
    this.wire = Object.assign(wire, {
      steppedClock: true,
      read: () => (isUp() ? this.twin.read() : { now: this.twin.read().now + deadFor }),
      tick: async () => {
        if (wire.isDead) deadFor += 0.04;
        else await this.tick();
      },
      drive: command('drive', (speed, turnRate) => speed !== 0 || turnRate !== 0),
      moveArm: command('moveArm', () => true),
      grip: command('grip', () => true),
      halt: () => isUp() && this.twin.halt(),
      takeTrouble: () => {
        const { trouble = this.twin.takeTrouble() } = wire;
        wire.trouble = undefined;
        return trouble;
      },
      close: async () => {},
    });
    const bridge = await openBridge({ site: this.loaded, log: this.log, link: wire, logOptions: { disk } });
    this.hub = await Hub.open(bridge, builtInPlanner);
    bridge.listen(({ seq }) => seq % SNAPSHOT_EVERY === 0 && bridge.journal.snapshot());
    bridge.listen(() => !wire.isDead && this.recordsToLive-- === 0 && this.kill());
  }

  async tick() {
    this.twin.step();
    const { seconds, speed, turnRate } = this.twin.truth();
    this.seconds = seconds;
    mock.timers.setTime(1e12 + Math.round(1000 * this.now));
    const isHeld = this.holds.some(({ since }) => seconds - since > BRAKES_WITHIN);
    if (isHeld && Math.hypot(speed, turnRate) > 0.01) this.faults.add('the base moved under a latch');
    const due = this.hub && !this.ending ? this.agenda.findIndex(({ at }) => at <= seconds) : -1;
    if (due < 0) return;
    const doing = Promise.resolve(this.agenda.splice(due, 1)[0].act())
      .catch((error) => this.faults.add(`threw ${error.stack}`))
      .finally(() => this.underWay.delete(doing));
    this.underWay.add(doing);
    await breathe();
  }

  /** Undefined if it was refused. */
  call(name, operation, raw) {
    const identity = { name, role: 'operator' };
    return answer(this.hub, { identity, ended: NEVER }, operation, raw).catch((error) => {
      if (!asRefused(error)) throw error;
      this.count(`${operation} refused`);
    });
  }

  look() {
    return stateView(this.hub, this.hub.stations[0], { name: 'ann', role: 'operator' });
  }

  /** Gives a command on the present view, and delivers it at once or much later. */
  send(deliver) {
    const [{ view, latches }, given, era, holds] = [this.look(), this.now, this.era, [...this.holds]];
    this.after(this.pick([0, 0, 0, 0.5, 2, 5, 12]), () =>
      deliver({ view, latches, holds, isTimely: era === this.era && this.now - given <= VIEW_LASTS + 0.001 }),
    );
  }

  async ask(operation, raw, isTimely) {
    if (isTimely && this.holds.length === 0) this.isWanted = true;
    const job = await this.call('ann', operation, raw);
    this.count(isTimely ? 'timely commands' : 'late commands');
    if (job && !isTimely) this.faults.add(`a late ${operation} was accepted`);
    return job;
  }

  work() {
    this.send(({ view, isTimely }) => this.ask('startShift', { body: LIST, view }, isTimely));
  }

  nudge() {
    this.send(({ view, isTimely }) => this.ask('submitAction', { body: NUDGE, view }, isTimely));
  }

  async stop() {
    const [name, { wire }] = [this.pick(['ann', 'bob']), this];
    const isSame = this.holds.some((hold) => hold.name === name && this.now - hold.pressedAt < SAME_PRESS);
    const hold = { name, since: this.seconds, pressedAt: this.now };
    if (!isSame) this.holds.push(hold);
    this.endAllWork();
    const { durable } = await this.call(name, 'stop', {});
    hold.isDurable = durable && !wire.isDead;
  }

  halt() {
    this.endAllWork();
    return this.call('bob', 'submitAction', { body: { action: { type: 'stop' } } });
  }

  /** Half of the resets name no view, so that only the names of their latches protect a later stop. */
  reset() {
    const hasView = this.random() < 0.5;
    const isPartial = this.random() < 0.3;
    this.send(({ view, latches, holds }) =>
      this.lift({ latches: isPartial ? latches.slice(-1) : latches, holds }, hasView ? view : undefined),
    );
  }

  async lift({ latches, holds }, view) {
    const { wire, hub } = this;
    const isNamed = ({ name }) =>
      latches.some(({ cause, reason }) => (name ? reason.endsWith(name) : cause === 'link' && wire.connected));
    const isLifted = (hold) => holds.includes(hold) && isNamed(hold);
    // A reset counts from its record on. Its answer waits for the disk.
    const unlisten = hub.workers.listen(({ type }) => {
      if (type !== 'reset') return;
      this.holds = this.holds.filter((hold) => !isLifted(hold));
      this.endAllWork();
      this.count('resets that lifted');
    });
    const answered = this.call('cy', 'reset', { body: { latches: latches.map(({ seq }) => seq) }, view });
    unlisten();
    await answered;
  }

  cut() {
    const { wire } = this;
    if (!wire.connected || this.twin.truth().speed === 0) return;
    Object.assign(wire, { connected: false, trouble: { kind: 'lost', message: 'cut' } });
    this.twin.halt();
    this.holds.push({ since: this.seconds });
    this.isWanted = false;
    this.after(this.pick([0.5, 3, 8]), () => Object.assign(wire, { connected: true }));
  }

  hang() {
    this.hung += 20;
    mock.timers.setTime(1e12 + Math.round(1000 * this.now));
  }

  /** What is on disk at this moment is all that the next process gets. The guard's lease brakes the robot. */
  kill() {
    if (this.ending) return;
    const image = mkdtempSync(join(this.folder, 'log-'));
    // The writer goes on meanwhile, so a file is copied before those that it vouches for.
    const rank = (name) => Number(name.endsWith('.jsonl')) - Number(name.endsWith('.snapshot'));
    const names = readdirSync(this.log).sort((a, b) => rank(a) - rank(b));
    for (const name of names.filter(
      (each) => /^checkpoint$|\.snapshot$|\.jsonl?$/.test(each) && existsSync(join(this.log, each)),
    ))
      copyFileSync(join(this.log, name), join(image, name));
    this.log = image;
    Object.assign(this.wire, { isDead: true, trouble: { kind: 'lost', message: 'killed' } });
    this.twin.halt();
    this.count('kills');
    this.restart();
  }

  restart() {
    this.holds = this.holds.filter(({ name, isDurable }) => name && (isDurable || !this.wire.isDead));
    this.endAllWork();
    this.ending = breathe().then(() => this.hub.close());
    this.wire.halt();
    if (!this.wire.isDead) this.hub.halt('the server is shutting down');
  }

  /** Lets time pass until nothing is left to do. */
  async settle() {
    while (this.ending || this.agenda.length + this.underWay.size + this.hub.jobs.active.length > 0) {
      if (this.ending) {
        await this.ending;
        this.hub = undefined;
        this.ending = undefined;
        for (let ticks = this.pick([3, 50]); ticks > 0; ticks -= 1) await this.tick();
        await this.start();
      } else if (this.underWay.size + this.hub.jobs.active.length === 0) await this.tick();
      else await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }

  async play() {
    await this.start();
    this.work();
    let at = 0;
    for (let acts = 0; acts < 14; acts += 1) {
      at += this.pick([0.04, 0.3, 2, 4, 7]) * (0.5 + this.random());
      const act = this.pick(DEEDS);
      const betweenRecords = act === 'kill' && this.random() < 0.5 ? Math.floor(8 * this.random()) : undefined;
      this.after(at, () => {
        this.count(act);
        if (betweenRecords === undefined) return this[act]();
        this.recordsToLive = betweenRecords;
      });
      // People mostly go on after a mishap, or few acts would meet a robot at work.
      if (this.random() < 0.6) {
        this.after(at + 0.5, () => this.reset());
        this.after(at + 1, () => this.work());
      }
    }
    await this.settle();
    this.recordsToLive = undefined;
  }

  /** As an operator would: lift what stands, and give the list again. */
  async finish() {
    for (let tries = 0; tries < 3; tries += 1) {
      await this.lift({ latches: this.look().latches, holds: [...this.holds] });
      const job = await this.ask('startShift', { body: LIST }, true);
      await this.settle();
      const { outcome, reason } = job ? this.hub.jobs.get(job.id) : { reason: 'it was not accepted' };
      if (outcome === 'verified') return undefined;
      this.lastReason = reason;
    }
    return this.faults.add(`the shift did not end: ${this.lastReason}`);
  }

  async judge() {
    await this.hub.close();
    const { cartons, arm, violations } = this.twin.truth();
    const delivered = Object.values(cartons).filter(([x, y]) => Math.abs(x - 1.7) < 1.2 && Math.abs(y - 3.2) < 0.4);
    if (delivered.length !== 2 || arm.held)
      this.faults.add(`${delivered.length} delivered, ${arm.held ?? 'none'} held`);
    for (const { kind, subject } of violations) this.faults.add(`violation: ${kind} ${subject}`);
    for (const { code, message } of (await auditLog(this.log)).findings) this.faults.add(`${code}: ${message}`);
  }
}

/** Gives what went wrong, and how often each act was done. Its logs go into `folder`. */
export async function chaosRun(seed, folder) {
  mock.timers.enable({ apis: ['Date'], now: 1e12 });
  try {
    const run = new Run(seed, folder);
    await run.play();
    await run.finish();
    await run.judge();
    return { faults: [...run.faults], counts: run.counts, log: run.log };
  } finally {
    mock.timers.reset();
  }
}
