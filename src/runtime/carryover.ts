import { z } from 'zod';
import { VERSION } from '../../adapters/package.ts';
import { AUTHORITY_VERSION } from '../../safety/decide.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import type { Source } from '../log/records/run.ts';
import { pickSchema } from '../log/records/shift.ts';
import { BELIEF_MODEL } from '../state/grounding/posterior.ts';
import { Ledger, type SavedLedger } from '../state/ledger.ts';
import { Requests, type SavedRequests } from '../state/requests.ts';
import type { SavedWorld, World } from '../state/world.ts';
import { type SavedTwinPast, TwinPast } from './twin/past.ts';

/** Goes up whenever what a snapshot holds, or how that is derived, changes within one release. */
const LAYOUT = 2;

/** A snapshot of any other version is passed over, and the state is derived from the records again. */
export const SNAPSHOT_VERSION = [VERSION, AUTHORITY_VERSION, BELIEF_MODEL, LAYOUT].join('/');

/** All that a restart takes from a log. */
export interface SavedState {
  world: SavedWorld;
  ledger: SavedLedger;
  requests: SavedRequests;
  twin: SavedTwinPast;
  source: Source['kind'] | undefined;
}

/** What carries over from one run to the next, besides the world state. It is a function of the log too. */
export class Carryover {
  readonly ledger: Ledger;
  readonly requests: Requests;
  readonly twin: TwinPast;
  /** Whether the runs so far were on the twin or on a connected robot. */
  source: Source['kind'] | undefined;

  /** `picksFileOf` gives the bytes of a shift's side file. */
  constructor(picksFileOf: (shift: RecordOf<'shift'>) => Buffer, saved?: SavedState) {
    this.ledger = new Ledger((shift) => z.array(pickSchema).parse(JSON.parse(picksFileOf(shift).toString())));
    if (saved) this.ledger.resume(saved.ledger);
    this.requests = new Requests(saved?.requests);
    this.twin = new TwinPast(saved?.twin);
    this.source = saved?.source;
  }

  apply(record: LogRecord): void {
    if (record.type === 'run' && record.source.kind !== 'desk') this.source = record.source.kind;
    this.requests.apply(record);
    this.twin.note(record);
    this.ledger.apply(record);
  }

  /** `world` must stand at the same record. */
  save(world: World): SavedState {
    const { ledger, requests, twin, source } = this;
    return { world: world.save(), ledger: ledger.save(), requests: requests.save(), twin: twin.save(), source };
  }
}
