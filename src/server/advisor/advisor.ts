import type { RobotStatus } from '../../../adapters/ports/executor.ts';
import { Thread } from '../../../adapters/threads/thread.ts';
import type { Decision } from '../../../safety/decide.ts';
import type { Request } from '../../../safety/judge.ts';
import type { Identity } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import type { State } from '../../../safety/schema/state.ts';
import type { RouteAnswer, RouteRequest } from '../../planning/tools/requests.ts';
import { Allowances } from '../allowances.ts';
import { BOUNDS } from '../contract.ts';
import { Refused } from '../refused.ts';
import { type Mirrors, mirrorsOf } from './mirrors.ts';
import type { AdvisorApi } from './protocol.ts';

interface Started {
  thread: Thread<AdvisorApi>;
  mirrors: Mirrors;
}

/** Judges dry runs and searches routes, away from the thread that hears a stop. It issues no permits. */
export class Advisor {
  readonly #site: Site;
  readonly #robot: RobotStatus;
  /** In seconds of judging. */
  readonly #allowances = new Allowances(BOUNDS.dryRunSeconds, BOUNDS.dryRunShare);
  readonly #lines = new Map<string, { length: number; last: Promise<unknown> }>();
  #started: Started | undefined;
  #isClosed = false;

  constructor(site: Site, robot: RobotStatus) {
    this.#site = site;
    this.#robot = robot;
  }

  /** The first question does this by itself, and so does the first after a thread has died. */
  start(): Started {
    if (this.#isClosed) throw new Refused('unavailable', 'The server is shutting down.');
    if (this.#started?.thread.isAlive) return this.#started;
    const thread = new Thread<AdvisorApi>('advisor-worker');
    const { id, abilities } = this.#robot;
    thread.call('begin', this.#site, id, abilities.maxSpeed).catch((error: unknown) => thread.end(String(error)));
    this.#started = { thread, mirrors: mirrorsOf(this.#site) };
    return this.#started;
  }

  /** Each name's dry runs are judged one at a time, so another name waits for one of them at most. */
  async dryRun(name: string, requestNow: () => Request): Promise<Decision> {
    const line = this.#lines.get(name) ?? { length: 0, last: Promise.resolve() };
    if (line.length >= BOUNDS.dryRunsWaiting)
      throw new Refused('busy', `${name} has ${line.length} dry runs waiting already. Try again.`);
    const judged = line.last.then(() => this.#judge(name, requestNow));
    line.length += 1;
    line.last = judged.catch(() => {});
    this.#lines.set(name, line);
    try {
      return await judged;
    } finally {
      line.length -= 1;
      if (line.length === 0) this.#lines.delete(name);
    }
  }

  route(state: State, identity: Identity, to: RouteRequest): Promise<RouteAnswer> {
    return this.#ask(({ thread, mirrors }) => thread.call('route', mirrors(identity.role).pack(state), identity, to));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#started?.thread.end('the server is shutting down');
  }

  async #judge(name: string, requestNow: () => Request): Promise<Decision> {
    const wait = this.#allowances.secondsToWait(name);
    if (wait > 0) {
      const message = `The dry runs of ${name} have taken too long to judge. Try again in ${wait} s.`;
      throw new Refused('rate-limited', message).retryIn(wait);
    }
    const request = requestNow();
    const action = JSON.stringify(request.action ?? null);
    const { decision, seconds } = await this.#ask(({ thread, mirrors }) =>
      thread.call('dryRun', { ...request, action, state: mirrors('authority').pack(request.state) }),
    );
    this.#allowances.charge(name, seconds);
    return decision;
  }

  async #ask<T>(question: (started: Started) => Promise<T>): Promise<T> {
    const started = this.start();
    try {
      return await question(started);
    } catch (error) {
      if (started.thread.isAlive) throw error;
      throw new Refused('unavailable', `No answer came: ${await started.thread.ended}.`);
    }
  }
}
