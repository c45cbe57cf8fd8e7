import { setImmediate } from 'node:timers/promises';
import type { Task } from '../../adapters/ports/task.ts';
import { taskOf } from '../../adapters/ports/task.ts';
import type { Filed } from '../log/archive.ts';
import { type Work, workAfter } from '../log/attribution.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { LogWriter } from '../log/writer.ts';
import type { Journal } from '../runtime/journal.ts';
import { Steps } from '../state/steps.ts';
import { BOUNDS } from './contract.ts';

/** The records of one step or one task. */
export interface Span {
  /** Its intent, proposal or refusal. */
  subject: number;
  /** False while it is under way. */
  complete: boolean;
  records: LogRecord[];
}

type Entry = Filed<LogRecord>;

/** How many records are handed out before the event loop gets a turn. */
const BATCH = 16;

const taskAround = ({ record, before }: Entry): Work['task'] =>
  record.type === 'intent' ? workAfter(before, record).task : before.task;

/** The log for readers: the latest records of this run from memory, and older ones by the log's index. */
export class RecordStore {
  readonly #log: LogWriter;
  readonly #kept: number;
  readonly #recent = new Map<number, Entry>();
  /** For each record that was handed out. */
  readonly #tasks = new WeakMap<LogRecord, Task | undefined>();
  /** By robot. */
  readonly #work = new Map<string, Work>();
  #lastTurn = Promise.resolve();
  /** The seq with which the present run began. */
  firstOfRun = 0;
  /** The last seq. */
  head = -1;

  constructor(log: LogWriter, kept: number = BOUNDS.recordsKept) {
    this.#log = log;
    this.#kept = kept;
  }

  /** Tells this log from any other: the hash of its first record. */
  get identity(): string {
    return this.#log.firstLeaf ?? '';
  }

  /** Reads what the present run has recorded, and keeps up with it from then on. `onRecord` gets each of those. */
  async follow(journal: Journal, onRecord: (record: LogRecord) => void): Promise<void> {
    const add = (record: LogRecord, before = this.#work.get(record.robot) ?? {}): void => {
      if (record.seq <= this.head) return;
      this.head = record.seq;
      this.#recent.set(record.seq, { record, before });
      this.#recent.delete(record.seq - this.#kept);
      this.#work.set(record.robot, workAfter(before, record));
      onRecord(record);
    };
    this.firstOfRun = journal.world.run.seq;
    const meanwhile: LogRecord[] = [];
    const unlisten = journal.listenToAll((record) => meanwhile.push(record));
    try {
      for await (const { record, before } of this.#fromDisk(this.firstOfRun)) add(record, before);
      if (this.#log.fault) throw this.#log.fault;
    } finally {
      unlisten();
    }
    for (const record of meanwhile) add(record);
    journal.listenToAll((record) => add(record));
  }

  /** The task that a robot is working on. */
  taskOf(robot: string): Task | undefined {
    return plain(this.#work.get(robot)?.task);
  }

  /** The task during which a record was made. It must be one that this store gave out. */
  taskAt(record: LogRecord): Task | undefined {
    if (!this.#tasks.has(record)) throw new RangeError(`Record ${record.seq} did not come from the store.`);
    return this.#tasks.get(record);
  }

  /** In order, until it has caught up. It never keeps the event loop for long. */
  async *after(seq: number): AsyncGenerator<LogRecord> {
    for await (const { record } of this.#entriesAfter(seq)) yield record;
  }

  async at(seq: number): Promise<LogRecord | undefined> {
    return (await this.#entryAt(seq))?.record;
  }

  /** The step that a record fell in, after its task's intent and the observation that it began from. Or else the task. */
  async spanAt(seq: number): Promise<Span | undefined> {
    const entry = await this.#entryAt(seq);
    if (!entry) return undefined;
    const step = entry.record.step ?? entry.before.step?.id;
    const task = taskAround(entry)?.seq;
    const { robot } = entry.record;
    return (
      (step === undefined ? undefined : await this.#stepFrom(step, robot)) ??
      (task === undefined ? undefined : await this.#taskFrom(task, robot))
    );
  }

  /** Undefined if nothing was proposed in it. */
  async #stepFrom(id: number, robot: string): Promise<Span | undefined> {
    const steps = new Steps();
    const entries: Entry[] = [];
    let [subject, complete]: [number | undefined, boolean] = [undefined, false];
    for await (const entry of this.#entriesAfter(id - 1)) {
      const { record, before } = entry;
      if (record.robot !== robot) continue;
      if (record.step !== id && (record.step !== undefined || before.step?.id !== id)) break;
      entries.push(entry);
      const { proposal, refusal, outcome } = steps.add(record) ?? {};
      subject ??= (proposal ?? refusal)?.seq;
      complete = (outcome ?? refusal) !== undefined;
      if (complete) break;
    }
    if (subject === undefined) return undefined;
    const { task, observation } = (entries[0] as Entry).before;
    const earlier: LogRecord[] = [];
    for (const seq of [task?.seq, observation]) {
      const record = seq === undefined ? undefined : await this.at(seq);
      if (record) earlier.push(record);
    }
    return { subject, complete, records: [...earlier, ...entries.map(({ record }) => record)] };
  }

  async #taskFrom(subject: number, robot: string): Promise<Span> {
    const records: LogRecord[] = [];
    for await (const record of this.after(subject - 1)) {
      if (record.robot === robot) records.push(record);
      if (record.type === 'result' && record.task === subject) return { subject, complete: true, records };
    }
    return { subject, complete: false, records };
  }

  async #entryAt(seq: number): Promise<Entry | undefined> {
    for await (const entry of this.#entriesAfter(seq - 1)) return entry.record.seq === seq ? entry : undefined;
    return undefined;
  }

  async *#entriesAfter(seq: number): AsyncGenerator<Entry> {
    let last = seq;
    while (last < this.head) {
      const from = last;
      for await (const entry of this.#recent.has(last + 1) ? this.#fromMemory(last + 1) : this.#fromDisk(last + 1)) {
        this.#tasks.set(entry.record, plain(taskAround(entry)));
        yield entry;
        last = entry.record.seq;
        if (last % BATCH === 0) await this.#takeTurn();
        if (last >= this.head) return;
      }
      // What the disk never got or has lost, and memory no longer has, is gone.
      if (last === from) last = this.head - this.#recent.size;
    }
  }

  /** One reader goes on in each round of the event loop, however many there are. */
  #takeTurn(): Promise<void> {
    this.#lastTurn = this.#lastTurn.then(() => setImmediate());
    return this.#lastTurn;
  }

  *#fromMemory(first: number): Generator<Entry> {
    for (let entry = this.#recent.get(first); entry; entry = this.#recent.get(entry.record.seq + 1)) yield entry;
  }

  /** These are the very lines that a run of the bridge has written or has parsed. */
  #fromDisk(first: number): AsyncGenerator<Entry> {
    return this.#log.archive.from(first) as AsyncGenerator<Filed<unknown>> as AsyncGenerator<Entry>;
  }
}

function plain(task: Task | undefined): Task | undefined {
  return task && taskOf(task);
}
