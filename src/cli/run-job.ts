import type { LoadedSite } from '../../adapters/files/site.ts';
import type { Outcome, Planner } from '../../adapters/ports/planner.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';

export interface Setting {
  loaded: LoadedSite;
  identity: Identity;
  planner: Planner | undefined;
  isFleet: boolean;
  /** Whether the log may know cartons that the site file does not. */
  continuesALog: boolean;
}

export interface Report {
  /** Of the JSON document, to which `run` adds the log and the twin's truth. */
  fields: { tasks?: { outcome: Outcome }[] } & Record<string, unknown>;
  lines: string[];
}

/** What `run` was asked to do, once its input has been found usable. */
export interface Job {
  tell(record: LogRecord): void;
  work(workers: Bridge | Fleet, interrupt: AbortSignal): Promise<Report>;
}
