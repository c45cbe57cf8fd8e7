import { setTimeout as sleep } from 'node:timers/promises';
import type { Identity } from '../../../safety/schema/basics.ts';
import { answer } from '../api.ts';
import type { Job } from '../contract.ts';
import type { Hub } from '../hub.ts';
import type { Session } from '../identity/sessions.ts';
import { asRefused, unexpected } from '../refused.ts';
import type { Station } from '../station.ts';

/** Long enough for the last command's braking and readback. One that waited longer would start when nobody expects it. */
const PATIENCE_MS = 3000;
const POLL_MS = 20;
export const STOPPED = 'the robot was stopped';

/** What a client is told of one command. `receipt` is its record. */
export interface Ruling {
  command: string;
  outcome: NonNullable<Job['outcome']>;
  reason: string;
  receipt?: number;
}

/** One connection to the gate. All that it does goes through the API, with its limits and its log. */
export class Client {
  readonly hub: Hub;
  readonly station: Station;
  readonly session: Session;
  readonly tell: (ruling: Ruling) => void;

  constructor(hub: Hub, station: Station, session: Session, tell: Client['tell']) {
    this.hub = hub;
    this.station = station;
    this.session = session;
    this.tell = tell;
  }

  get identity(): Identity {
    return this.session.identity;
  }

  /** Why a command cannot begin, that was given at this count of halts. It waits a moment for the work before it. */
  async objection(halts: number, isWanted: () => boolean): Promise<string | undefined> {
    const deadline = performance.now() + PATIENCE_MS;
    while (this.#obstacle && isWanted() && performance.now() < deadline) await sleep(POLL_MS);
    return this.station.halts === halts ? this.#obstacle : STOPPED;
  }

  get #obstacle(): string | undefined {
    const { jobs, bridge } = this.station;
    if (jobs.driver !== undefined) return `the robot is driven by ${jobs.driver}`;
    return jobs.isIdle && bridge.isIdle ? undefined : 'the robot is at work';
  }

  /** Sees a job through, unless `signal` cancels it. */
  async carryOut(
    operation: 'submitAction' | 'submitIntent',
    body: object,
    signal?: AbortSignal,
  ): Promise<Omit<Ruling, 'command'> & Pick<Job, 'report'>> {
    const { hub, station, session } = this;
    try {
      const { id } = (await answer(hub, session, operation, { body, robot: station.id })) as Job;
      const job = station.jobs.get(id) as Job;
      const cancel = (): void => station.jobs.cancel(job, String(signal?.reason));
      if (signal?.aborted) cancel();
      signal?.addEventListener('abort', cancel);
      await station.jobs.done(job);
      signal?.removeEventListener('abort', cancel);
      const { outcome = 'unknown', reason = '', seq, report } = hub.job(session.identity, job);
      return { outcome, reason, receipt: seq, report };
    } catch (error) {
      return { outcome: 'refused', reason: (asRefused(error) ?? unexpected(error)).message };
    }
  }
}
