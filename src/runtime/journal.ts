import { encodeSite } from '../../adapters/files/site-codec.ts';
import { VERSION } from '../../adapters/package.ts';
import type { Outcome } from '../../adapters/ports/planner.ts';
import { AUTHORITY_VERSION } from '../../safety/decide.ts';
import type { Site } from '../../safety/schema/site.ts';
import { type Envelope, LOG_FORMAT } from '../log/record.ts';
import type { Body, BodyOf, LogRecord } from '../log/records/record.ts';
import type { LogWriter } from '../log/writer.ts';
import type { Ledger } from '../state/ledger.ts';
import type { Requests } from '../state/requests.ts';
import type { World } from '../state/world.ts';
import { SNAPSHOT_VERSION } from './carryover.ts';
import type { History } from './history.ts';

export type Listener = (record: LogRecord) => void;

/** What tells one run from another. */
export type RunDetails = Pick<BodyOf<'run'>, 'robot' | 'abilities' | 'source' | 'shadow'> & {
  files?: Record<string, string>;
};

/** What the journals of all robots on one log have in common. */
interface Common extends History {
  /** False once the state has failed to take a record in, after which only the log is right. */
  isStateWhole: boolean;
  /** Each with the robot whose records it wants, or with nothing for those of all. */
  listeners: Map<Listener, string | undefined>;
}

/** These concern every robot of a fleet, whichever one's envelope they have. */
const FOR_ALL = new Set<LogRecord['type']>(['stocked', 'collected', 'reconcile', 'close']);

/** One robot's way into the log. Whatever is recorded also goes into the world state, and to whoever listens. */
export class Journal {
  readonly log: LogWriter;
  readonly world: World;
  readonly ledger: Ledger;
  readonly requests: Requests;
  readonly #common: Common;
  readonly #robot: string;

  private constructor(common: Common, robot: string) {
    const { log, state } = common;
    this.log = log;
    this.world = (state.world as World).of(robot);
    this.ledger = state.carryover.ledger;
    this.requests = state.carryover.requests;
    this.#common = common;
    this.#robot = robot;
  }

  /**
   * Opens a run for each robot, and gives the first one's journal. Whatever a crash left open is closed as `unknown`,
   * and is never taken up again by itself.
   */
  static async begin(history: History, site: Site, runs: readonly RunDetails[], listener?: Listener): Promise<Journal> {
    const { log, state } = history;
    const { name, sha256 } = await log.addFile('site.json', encodeSite(site));
    state.sites.set(name, site);
    for (const details of runs) {
      const run = log.append<BodyOf<'run'>>({
        type: 'run',
        format: LOG_FORMAT,
        key: log.verifierKey,
        version: VERSION,
        authority: AUTHORITY_VERSION,
        ...details,
        site: name,
        files: { ...details.files, [name]: sha256 },
      });
      state.apply(run);
      listener?.(run);
    }
    const journal = new Journal({ log, state, isStateWhole: true, listeners: new Map() }, runs[0]?.robot as string);
    if (listener) journal.listenToAll(listener);

    const open = [...journal.world.open].reverse();
    if (log.recovery) journal.record({ type: 'recovery', ...log.recovery, open: open.map(([seq]) => seq) });
    for (const [seq, { type, robot }] of open) {
      const ending = { outcome: 'unknown', reason: 'the bridge stopped before it had recorded the end' } as const;
      const end =
        type === 'intent' ? ({ type: 'result', task: seq } as const) : ({ type: 'outcome', proposal: seq } as const);
      journal.of(robot).record({ ...end, ...ending });
    }
    journal.#snapshotIfDue();
    await log.sync();
    return journal;
  }

  /** Another robot's way into the same log. */
  of(robot: string): Journal {
    return robot === this.#robot ? this : new Journal(this.#common, robot);
  }

  record<B extends Body>(body: B): B & Envelope {
    const common = this.#common;
    const record = this.log.append(this.world.site.fleet ? { ...body, robot: this.#robot } : body);
    try {
      common.state.apply(record);
    } catch (error) {
      common.isStateWhole = false;
      throw error;
    }
    // A stop is to reach the disk first.
    if (record.type !== 'latch') this.#snapshotIfDue();
    for (const [listener, robot = record.robot] of common.listeners) {
      try {
        if (robot === record.robot || FOR_ALL.has(record.type)) listener(record);
      } catch (error) {
        // A faulty viewer must not leave an action half recorded.
        process.emitWarning(`A pickbridge listener threw: ${String(error)}`);
      }
    }
    return record;
  }

  /** Saves the state, so that a restart need read only the records after this moment. It never rejects. */
  async snapshot(): Promise<void> {
    const { isStateWhole, state } = this.#common;
    if (isStateWhole) await this.log.snapshot(SNAPSHOT_VERSION, () => state.save());
  }

  /** Waits for the disk. What is not on it has no receipt, and is not reported as verified. */
  async onceDurable<E extends { outcome: Outcome; reason: string }>(ending: E): Promise<E> {
    const fault = await this.log.sync().then(() => undefined, String);
    if (!fault || ending.outcome !== 'verified') return ending;
    return { ...ending, outcome: 'unknown', reason: `the result could not be logged: ${fault}` };
  }

  /** To this robot's records, and to those that concern all. */
  listen(listener: Listener): () => void {
    this.#common.listeners.set(listener, this.#robot);
    return () => this.#common.listeners.delete(listener);
  }

  listenToAll(listener: Listener): () => void {
    this.#common.listeners.set(listener, undefined);
    return () => this.#common.listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.record({ type: 'close' });
    if (!this.log.isShort) void this.snapshot();
    await this.log.close();
  }

  /** Writing the state out keeps the thread for a moment, which should not fall within an action. A fleet is never still. */
  #snapshotIfDue(): void {
    if (this.log.bytesUntilSnapshot > 0) return;
    const { open, site } = this.world;
    if (site.fleet || ![...open.values()].some(({ type }) => type === 'proposal')) void this.snapshot();
  }
}
