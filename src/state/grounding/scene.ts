import type { Carton, RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { Load } from '../../../safety/schema/state.ts';
import type { RecordOf } from '../../log/records/record.ts';
import type { Events } from './events.ts';
import type { Memories } from './memory.ts';

/** The part of the world state that learning reads. It stands as it did just before the record in hand. */
export interface Known {
  readonly run: RecordOf<'run'>;
  readonly site: Site;
  readonly robot: RobotSpec;
  readonly cartons: ReadonlyMap<string, Carton>;
  readonly load: Load | undefined;
  readonly observation: RecordOf<'observation'> | undefined;
}

/** The records of the latest step, as far as it has come. */
export interface StepSoFar {
  proposal: RecordOf<'proposal'>;
  permit?: RecordOf<'permit'>;
  effect?: RecordOf<'effect'>;
  readback?: RecordOf<'readback'>;
}

/** What each part of the picker's learning is handed with a record. */
export interface Scene {
  readonly known: Known;
  readonly events: Events;
  readonly memories: Memories;
  /** Seconds on the robot's clock, added up over all runs. */
  now: number;
  task: RecordOf<'intent'> | undefined;
  /** It includes the record in hand. */
  step: StepSoFar | undefined;
}

/** Events and memories about a carton carry this subject, by which the permitted context withholds them. */
export function cartonSubject(id: string): string {
  return `carton ${id}`;
}
