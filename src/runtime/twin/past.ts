import type { TwinEvent } from '../../../adapters/twin/setup.ts';
import type { TwinSnapshot } from '../../../adapters/twin/snapshot.ts';
import { GRIPPER } from '../../../safety/schema/readings.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { BodyOf, LogRecord } from '../../log/records/record.ts';

/** A record of something that a person did to a carton. */
export type ByHand = BodyOf<'stocked' | 'collected' | 'reconcile'>;

export type SavedTwinPast = Pick<TwinPast, 'snapshot' | 'robot' | 'since' | 'events'> & {
  stocked: BodyOf<'stocked'>[];
};

/** What a log says of the twin's world. */
export class TwinPast {
  snapshot: TwinSnapshot | undefined;
  /** Whose snapshot that is. */
  robot: string | undefined;
  /** Stocked cartons that are still there. The site file knows nothing of their mass or bolts. */
  readonly stocked: Map<string, BodyOf<'stocked'>>;
  /** What people did after the last snapshot, such as at a desk while the bridge was down. */
  since: ByHand[];
  /** What was done to the running twin. No snapshot holds a bolt or a dropped obstacle. */
  events: TwinEvent[];

  constructor(saved?: SavedTwinPast) {
    this.snapshot = saved?.snapshot;
    this.robot = saved?.robot;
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
      this.robot = record.robot;
      for (const edit of this.since) {
        if (edit.type === 'stocked') this.stocked.set(edit.carton.id, edit);
        else if (edit.type === 'collected' || !edit.pose) this.stocked.delete(edit.carton);
      }
      this.since = [];
    } else if (record.type === 'stocked' || record.type === 'collected' || record.type === 'reconcile') {
      this.since.push(record);
    }
  }

  /** The last snapshot, as one robot has it. One that it does not know stands where the site puts it. */
  snapshotOf({ id, pose, arm }: RobotSpec): TwinSnapshot | undefined {
    if (!this.snapshot) return undefined;
    const { seconds, cartons, removed, others = [], ...first } = this.snapshot;
    const bodies = [{ id: this.robot ?? id, ...first }, ...others];
    const stowed = { extension: 0, lift: arm.deckHeight, opening: GRIPPER.open };
    const { id: _own, ...body } = bodies.find((each) => each.id === id) ?? { id, robot: pose, arm: stowed };
    return { seconds, ...body, cartons, removed, others: bodies.filter((each) => each.id !== id) };
  }

  save(): SavedTwinPast {
    return {
      snapshot: this.snapshot,
      robot: this.robot,
      since: this.since,
      events: this.events,
      stocked: [...this.stocked.values()],
    };
  }
}
