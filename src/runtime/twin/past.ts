import type { TwinEvent } from '../../../adapters/twin/setup.ts';
import type { TwinSnapshot } from '../../../adapters/twin/snapshot.ts';
import type { BodyOf, LogRecord } from '../../log/records/record.ts';

/** A record of something that a person did to a carton. */
export type ByHand = BodyOf<'stocked' | 'collected' | 'reconcile'>;

export type SavedTwinPast = Pick<TwinPast, 'snapshot' | 'since' | 'events'> & { stocked: BodyOf<'stocked'>[] };

/** What a log says of the twin's world. */
export class TwinPast {
  snapshot: TwinSnapshot | undefined;
  /** Stocked cartons that are still there. The site file knows nothing of their mass or bolts. */
  readonly stocked: Map<string, BodyOf<'stocked'>>;
  /** What people did after the last snapshot, such as at a desk while the bridge was down. */
  since: ByHand[];
  /** What was done to the running twin. No snapshot holds a bolt or a dropped obstacle. */
  events: TwinEvent[];

  constructor(saved?: SavedTwinPast) {
    this.snapshot = saved?.snapshot;
    this.stocked = new Map(saved?.stocked.map((record) => [record.carton.id, record]));
    this.since = saved?.since ?? [];
    this.events = saved?.events ?? [];
  }

  note(record: LogRecord): void {
    if (record.type === 'twinControl' && record.event) this.events.push(record.event);
    if (record.type === 'stocked') {
      this.events = this.events.filter((event) => !('carton' in event) || event.carton !== record.carton.id);
    }
    if (record.type === 'twin') {
      this.snapshot = record.snapshot;
      for (const edit of this.since) {
        if (edit.type === 'stocked') this.stocked.set(edit.carton.id, edit);
        else if (edit.type === 'collected' || !edit.pose) this.stocked.delete(edit.carton);
      }
      this.since = [];
    } else if (record.type === 'stocked' || record.type === 'collected' || record.type === 'reconcile') {
      this.since.push(record);
    }
  }

  save(): SavedTwinPast {
    return { snapshot: this.snapshot, since: this.since, events: this.events, stocked: [...this.stocked.values()] };
  }
}
