import { isContainer } from '../../adapters/files/source.ts';
import { originOf } from '../log/checkpoint.ts';
import { messageOf } from '../log/errors.ts';
import type { StoredRecord } from '../log/record.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { Snapshot } from '../log/snapshot.ts';
import type { VerifiedLog } from '../log/verify.ts';
import { Carryover, SNAPSHOT_VERSION } from '../runtime/carryover.ts';
import { described, difference } from './difference.ts';
import { fileWithinLimits, requireBoundedLedger } from './limits.ts';
import type { AuditPass, PassContext } from './pass.ts';
import type { Trail } from './trail.ts';
import { typed } from './typed.ts';

/** The bridge saves a record as it was given, and a reader drops the fields that its type does not have. */
function asRead(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(asRead);
  if (!isContainer(value)) return value;
  if ('seq' in value && 'prev' in value) return typed(value as unknown as StoredRecord, 0);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asRead(item)]));
}

function departure(stored: () => unknown, expected: unknown): string | undefined {
  try {
    const other = difference(stored(), expected);
    return other && described(other);
  } catch (error) {
    return messageOf(error);
  }
}

/** Whether the state from which a restart would begin is the one that the records lead to. */
export class SnapshotCheck implements AuditPass {
  readonly family = 'authority';
  readonly #context: PassContext;
  readonly #snapshot: Snapshot;
  #carryover: Carryover | undefined;
  /** How many records the trail has taken in. */
  #size = 1;
  #isOfLog = true;

  constructor(context: PassContext, snapshot: Snapshot) {
    this.#context = context;
    this.#snapshot = snapshot;
  }

  /** Undefined, with a note, for a snapshot that this release would not use either. */
  static of(context: PassContext, snapshot: Snapshot): SnapshotCheck | undefined {
    if (snapshot.version === SNAPSHOT_VERSION) return new SnapshotCheck(context, snapshot);
    context.findings.note(
      `The snapshot is of version ${snapshot.version}, not ${SNAPSHOT_VERSION}, so only its signature and its place in ` +
        'the log were checked. This release does not restart from it.',
    );
    return undefined;
  }

  record(record: LogRecord, trail: Trail): void {
    // The seal's check reports the snapshot of another log.
    if (record.seq === 1) this.#isOfLog = originOf(record.prev) === this.#snapshot.head.origin;
    this.finish(trail);
    this.#size = record.seq + 1;
    if (this.#size > this.#snapshot.head.size) return;
    const carryover = this.#carryoverOf(trail);
    carryover.apply(record);
    if (record.type === 'shift' || record.type === 'order') requireBoundedLedger(carryover.ledger);
  }

  finish(trail: Trail): void {
    const { head, state } = this.#snapshot;
    if (this.#size !== head.size || !this.#isOfLog) return;
    const other = departure(() => asRead(state()), this.#carryoverOf(trail).save(trail.world));
    this.#carryover = undefined;
    if (!other) return;
    const message = `The snapshot does not hold the state that the first ${head.size} records lead to: ${other}.`;
    this.#context.findings.add('authority.snapshot', head.size - 1, message);
  }

  /** The index is the scan's to build, so this comes after it. */
  checkIndex({ scan }: VerifiedLog): void {
    const { findings } = this.#context;
    const { head, index } = this.#snapshot;
    if (scan.roots.get(head.size) !== head.root) return;
    const other = departure(index, scan.indexAtSnapshot);
    if (other) findings.add('integrity.snapshot', null, `The snapshot's index is not that of the records: ${other}.`);
  }

  #carryoverOf({ world }: Trail): Carryover {
    if (this.#carryover) return this.#carryover;
    this.#carryover = new Carryover(({ picks, files }) => fileWithinLimits(this.#context.dir, picks, files));
    // A pass is not shown the record that opens the log.
    this.#carryover.apply(world.run);
    return this.#carryover;
  }
}
