import { z } from 'zod';
import { decodeSite, encodeSite } from '../../adapters/files/site-codec.ts';
import { InputError } from '../../adapters/input-error.ts';
import { VERSION } from '../../adapters/package.ts';
import type { Outcome } from '../../adapters/ports/planner.ts';
import { AUTHORITY_VERSION } from '../../safety/decide.ts';
import type { Site } from '../../safety/schema/site.ts';
import { readSideFile } from '../log/reader.ts';
import { type Envelope, LOG_FORMAT, type StoredRecord } from '../log/record.ts';
import { type Body, type BodyOf, bodySchema, type LogRecord, type RecordOf } from '../log/records/record.ts';
import { type LogOptions, type LogWriter, openLog } from '../log/writer.ts';
import { World } from '../state/world.ts';

export type Listener = (record: LogRecord) => void;

/** What tells one run from another. */
export type RunDetails = Pick<BodyOf<'run'>, 'robot' | 'abilities' | 'source' | 'shadow'> & {
  files?: Record<string, string>;
};

export function typedRecord(stored: StoredRecord, dir: string): LogRecord {
  const parsed = bodySchema.safeParse(stored);
  if (parsed.success) return { ...parsed.data, seq: stored.seq, time: stored.time, prev: stored.prev };
  throw new InputError(
    `${dir}: record ${stored.seq} is not one that this version knows: ${z.prettifyError(parsed.error)}`,
  );
}

function loggedSite(dir: string, run: RecordOf<'run'>): Site {
  return decodeSite(readSideFile(dir, run.site, run.files[run.site] ?? ''));
}

/** A log that is open and has been read through, before a new run is begun in it. */
export interface History {
  log: LogWriter;
  world: World | undefined;
  /** Sites that need not be read from their side file, by its name. */
  sites: Map<string, Site>;
}

export async function openHistory(dir: string, options: LogOptions = {}, onRecord?: Listener): Promise<History> {
  const sites = new Map<string, Site>();
  let world: World | undefined;
  const replay = (stored: StoredRecord): void => {
    const record = typedRecord(stored, dir);
    if (world) world.apply(record);
    else if (record.type === 'run') world = new World(record, (run) => sites.get(run.site) ?? loggedSite(dir, run));
    onRecord?.(record);
  };
  const log = await openLog(dir, { ...options, onRecord: replay });
  return { log, world, sites };
}

/** The one way into the log. Whatever is recorded also goes into the world state, and to whoever listens. */
export class Journal {
  readonly log: LogWriter;
  readonly world: World;
  readonly #listeners = new Set<Listener>();

  private constructor(log: LogWriter, world: World) {
    this.log = log;
    this.world = world;
  }

  /** Opens a run. Whatever a crash left open is closed as `unknown`, and is never taken up again by itself. */
  static async begin(
    { log, world, sites }: History,
    site: Site,
    details: RunDetails,
    listener?: Listener,
  ): Promise<Journal> {
    const { name, sha256 } = await log.addFile('site.json', encodeSite(site));
    sites.set(name, site);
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
    world?.apply(run);
    const journal = new Journal(log, world ?? new World(run, () => site));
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
    await log.sync();
    return journal;
  }

  record<B extends Body>(body: B): B & Envelope {
    const record = this.log.append(body);
    this.world.apply(record);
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
    await this.log.close();
  }
}
