import { z } from 'zod';
import { decodeSite } from '../../adapters/files/site-codec.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { Site } from '../../safety/schema/site.ts';
import { readSideFile } from '../log/reader.ts';
import { type StoredRecord, withEnvelope } from '../log/record.ts';
import { bodySchema, type LogRecord, type RecordOf } from '../log/records/record.ts';
import { type LogOptions, type LogWriter, openLog } from '../log/writer.ts';
import { type SiteOf, World } from '../state/world.ts';
import { Carryover, type SavedState, SNAPSHOT_VERSION } from './carryover.ts';

export function typedRecord(stored: StoredRecord, dir: string): LogRecord {
  const parsed = bodySchema.safeParse(stored);
  const record = parsed.success ? withEnvelope(parsed.data, stored) : z.prettifyError(parsed.error);
  if (typeof record !== 'string') return record;
  throw new InputError(`${dir}: record ${stored.seq} is not one that this version knows: ${record}`);
}

/** All that follows from the records of a log so far. */
export class LogState {
  /** Absent until the first run. */
  world: World | undefined;
  readonly carryover: Carryover;
  /** Sites that need not be read from their side file, by its name. */
  readonly sites = new Map<string, Site>();
  readonly #siteOf: SiteOf;

  constructor(dir: string, saved?: SavedState) {
    const fileOf = (name: string, { files }: RecordOf<'run' | 'shift'>): Buffer =>
      readSideFile(dir, name, files[name] ?? '');
    this.#siteOf = (run) => this.sites.get(run.site) ?? decodeSite(fileOf(run.site, run));
    this.world = saved && World.from(saved.world.run, this.#siteOf, saved.world);
    this.carryover = new Carryover((shift) => fileOf(shift.picks, shift), saved);
  }

  apply(record: LogRecord): void {
    if (this.world) this.world.apply(record);
    else if (record.type === 'run') this.world = World.from(record, this.#siteOf);
    this.carryover.apply(record);
  }

  save(): SavedState | undefined {
    return this.world && this.carryover.save(this.world);
  }
}

/** A log that is open, and what follows from it, before a new run is begun in it. */
export interface History {
  log: LogWriter;
  state: LogState;
}

export type HistoryOptions = Omit<LogOptions, 'onRecord' | 'resumer'>;

/** Begins at the log's snapshot if that can be used, and else at its first record. */
export async function openHistory(dir: string, options: HistoryOptions = {}): Promise<History> {
  let state = new LogState(dir);
  const resume = (saved: unknown): void => {
    state = new LogState(dir, saved as SavedState);
  };
  const log = await openLog(dir, {
    ...options,
    resumer: { version: SNAPSHOT_VERSION, resume },
    onRecord: (stored) => state.apply(typedRecord(stored, dir)),
  });
  return { log, state };
}
