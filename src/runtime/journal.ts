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
import type { History, LogState } from './history.ts';

export type Listener = (record: LogRecord) => void;

/** What tells one run from another. */
export type RunDetails = Pick<BodyOf<'run'>, 'robot' | 'abilities' | 'source' | 'shadow'> & {
  files?: Record<string, string>;
};

/** The one way into the log. Whatever is recorded also goes into the world state, and to whoever listens. */
export class Journal {
  readonly log: LogWriter;
  readonly world: World;
  readonly ledger: Ledger;
  readonly requests: Requests;
  readonly #state: LogState;
  /** False once the state has failed to take a record in, after which only the log is right. */
  #isStateWhole = true;
  readonly #listeners = new Set<Listener>();

  private constructor({ log, state }: History) {
    this.log = log;
    this.world = state.world as World;
    this.ledger = state.carryover.ledger;
    this.requests = state.carryover.requests;
    this.#state = state;
  }

  /** Opens a run. Whatever a crash left open is closed as `unknown`, and is never taken up again by itself. */
  static async begin({ log, state }: History, site: Site, details: RunDetails, listener?: Listener): Promise<Journal> {
    const { name, sha256 } = await log.addFile('site.json', encodeSite(site));
    state.sites.set(name, site);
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
    const journal = new Journal({ log, state });
    if (listener) journal.listen(listener);
    listener?.(run);

    const open = [...journal.world.open].reverse();
    if (log.recovery) journal.record({ type: 'recovery', ...log.recovery, open: open.map(([seq]) => seq) });
    for (const [seq, type] of open) {
      const ending = { outcome: 'unknown', reason: 'the bridge stopped before it had recorded the end' } as const;
      journal.record(
        type === 'intent' ? { type: 'result', task: seq, ...ending } : { type: 'outcome', proposal: seq, ...ending },
      );
    }
    journal.#snapshotIfDue();
    await log.sync();
    return journal;
  }

  record<B extends Body>(body: B): B & Envelope {
    const record = this.log.append(body);
    try {
      this.#state.apply(record);
    } catch (error) {
      this.#isStateWhole = false;
      throw error;
    }
    // A stop is to reach the disk first.
    if (record.type !== 'latch') this.#snapshotIfDue();
    for (const listener of this.#listeners) {
      try {
        listener(record);
      } catch (error) {
        // A faulty viewer must not leave an action half recorded.
        process.emitWarning(`A pickbridge listener threw: ${String(error)}`);
      }
    }
    return record;
  }

  /** Saves the state, so that a restart need read only the records after this moment. It never rejects. */
  async snapshot(): Promise<void> {
    if (this.#isStateWhole) await this.log.snapshot(SNAPSHOT_VERSION, () => this.#state.save());
  }

  /** Waits for the disk. What is not on it has no receipt, and is not reported as verified. */
  async onceDurable<E extends { outcome: Outcome; reason: string }>(ending: E): Promise<E> {
    const fault = await this.log.sync().then(() => undefined, String);
    if (!fault || ending.outcome !== 'verified') return ending;
    return { ...ending, outcome: 'unknown', reason: `the result could not be logged: ${fault}` };
  }

  listen(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.record({ type: 'close' });
    if (!this.log.isShort) void this.snapshot();
    await this.log.close();
  }

  /** Writing the state out keeps the thread for a moment, which must not fall within an action. */
  #snapshotIfDue(): void {
    if (this.log.bytesUntilSnapshot <= 0 && ![...this.world.open.values()].includes('proposal')) void this.snapshot();
  }
}
