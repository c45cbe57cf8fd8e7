import { setImmediate } from 'node:timers/promises';
import type { Task } from '../../adapters/ports/planner.ts';
import { LineStream } from '../log/lines.ts';
import type { LogRecord } from '../log/records/record.ts';
import type { LogWriter } from '../log/writer.ts';
import type { Journal } from '../runtime/journal.ts';
import { BOUNDS } from './contract.ts';

/** The records of one task or one action. Work is done one piece at a time, so they follow each other. */
export interface Span {
  /** Its intent, proposal or refusal. */
  subject: number;
  first: number;
  /** Absent while it is under way. */
  last?: number;
  /** The look around that an action started from. */
  observation?: number;
  task?: Task;
}

/** How many records are handed out before the event loop gets a turn. */
const BATCH = 16;

function spanAt(spans: readonly Span[], seq: number): Span | undefined {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((spans[middle] as Span).first <= seq) low = middle + 1;
    else high = middle;
  }
  const span = spans[low - 1];
  return span && seq <= (span.last ?? Infinity) ? span : undefined;
}

/** The log for readers: its latest records from memory, and older ones from the disk. */
export class RecordStore {
  readonly #log: LogWriter;
  readonly #kept: number;
  readonly #recent = new Map<number, LogRecord>();
  readonly #tasks: Span[] = [];
  readonly #steps: Span[] = [];
  #observation: number | undefined;
  /** A choice that its proposal may yet follow. */
  #choice: number | undefined;
  /** The last seq. */
  head = -1;
  /** Tells this log from any other: the hash of its first record. */
  identity = '';

  constructor(log: LogWriter, kept: number = BOUNDS.recordsKept) {
    this.#log = log;
    this.#kept = kept;
  }

  /** Reads what the log holds, and keeps up with it from then on. `onRecord` gets every record, old and new. */
  async follow(journal: Journal, onRecord: (record: LogRecord) => void): Promise<void> {
    const add = (record: LogRecord): void => {
      if (record.seq <= this.head) return;
      this.#note(record);
      onRecord(record);
    };
    const meanwhile: LogRecord[] = [];
    const unlisten = journal.listen((record) => meanwhile.push(record));
    try {
      await journal.log.sync();
      for await (const record of this.#fromDisk(-1)) add(record);
    } finally {
      unlisten();
    }
    meanwhile.forEach(add);
    journal.listen(add);
  }

  taskAt(seq: number): Span | undefined {
    return spanAt(this.#tasks, seq);
  }

  stepAt(seq: number): Span | undefined {
    return spanAt(this.#steps, seq);
  }

  /** In order, until it has caught up. It never keeps the event loop for long. */
  async *after(seq: number): AsyncGenerator<LogRecord> {
    let last = seq;
    while (last < this.head) {
      const from = last;
      const source = this.#recent.has(last + 1) ? this.#fromMemory(last) : this.#fromDisk(last);
      for await (const record of source) {
        yield record;
        last = record.seq;
        if (last % BATCH === 0) await setImmediate();
        if (last >= this.head) return;
      }
      // What the disk never got or has lost, and memory no longer has, is gone.
      if (last === from) last = this.head - this.#recent.size;
    }
  }

  *#fromMemory(after: number): Generator<LogRecord> {
    for (let record = this.#recent.get(after + 1); record; record = this.#recent.get(record.seq + 1)) yield record;
  }

  /** The writer verified these lines when it opened the log, or wrote them itself. A log changed since gives none. */
  async *#fromDisk(after: number): AsyncGenerator<LogRecord> {
    await this.#log.check();
    if (this.#log.wasChanged) return;
    let seq = 0;
    for await (const block of new LineStream(this.#log.dir)) {
      for (; block.advance(); seq += 1) if (seq > after) yield JSON.parse(block.line().toString()) as LogRecord;
    }
  }

  #note(record: LogRecord): void {
    const { seq } = record;
    this.head = seq;
    this.#recent.set(seq, record);
    this.#recent.delete(seq - this.#kept);
    if (seq === 1) this.identity = record.prev;
    const close = (span: Span | undefined): void => {
      if (span) span.last = seq;
    };
    switch (record.type) {
      case 'observation':
        this.#observation = seq;
        break;
      case 'choice':
        this.#choice = record.end ? undefined : seq;
        break;
      case 'run':
        this.#choice = undefined;
        break;
      case 'intent':
        this.#tasks.push({ subject: seq, first: seq, task: { carton: record.carton, bay: record.bay } });
        break;
      case 'proposal':
      case 'refusal':
        this.#steps.push({
          subject: seq,
          first: this.#choice ?? record.context ?? seq,
          observation: this.#observation,
        });
        this.#choice = undefined;
        if (record.type === 'refusal') close(this.#steps.at(-1));
        break;
      case 'outcome':
        close(this.stepAt(record.proposal));
        break;
      case 'result':
        close(this.taskAt(record.task));
        this.#choice = undefined;
        break;
    }
  }
}
