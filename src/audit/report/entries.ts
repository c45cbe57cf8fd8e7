import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { LogReadError } from '../../log/errors.ts';
import { LineStream } from '../../log/lines.ts';
import { RecordReader } from '../../log/reader.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { isProposed, type ProposedStep, Steps } from '../../state/steps.ts';
import { typed } from '../typed.ts';

/** What the filters go by. `seq` and `time` are those of an entry's first record. */
interface About {
  seq: number;
  time: string;
  run: RecordOf<'run'> | undefined;
  cartons: string[];
  people: string[];
}

/** What is known of an action from its proposal on. */
interface Proposed extends About {
  kind: 'action';
  /** Absent if what was proposed is no action. */
  action: Action | undefined;
  task: RecordOf<'intent'> | undefined;
  /** The carton that the robot held when this was proposed. */
  carrying: string | undefined;
}

/** One proposal with all that came of it. A damaged or unfinished log may lack any part. */
export type ActionEntry = Proposed & ProposedStep;

/** Given out when the task ends, or without a result when the log does. */
export interface TaskEntry extends About {
  kind: 'task';
  intent: RecordOf<'intent'>;
  result?: RecordOf<'result'>;
}

/** A record that is no part of an action. */
export interface EventEntry extends About {
  kind: 'event';
  record: LogRecord;
}

export type Entry = ActionEntry | TaskEntry | EventEntry;

/** What could not be read, and so is in no figure. */
export interface Gaps {
  unreadable: number;
  /** Records of an action or a task whose beginning is missing. */
  stray: number;
  /** Why the reading ended early. */
  cutShort?: string;
}

/** A robot does one thing at a time, so only a damaged log has more open. */
const MAX_OPEN = 1024;
const UNREAD = new Set(['twin', 'context', 'request', 'close', 'grant']);
/** After one of these, no proposal will come of the last choice. */
const ENDS_A_CHOICE = new Set(['choice', 'refusal', 'result', 'intent', 'run']);
/** Whatever the robot carries, these are no part of that carton's story. */
const OF_NO_CARTON = new Set(['telemetry', 'promise', 'restore', 'protocol']);

const distinct = (names: (string | undefined)[]): string[] => [...new Set(names)].filter((name) => name !== undefined);

export function recordsOf(entry: ActionEntry): LogRecord[] {
  const { choice, proposal, decisions, approval, decline, permit, effect, observation, readback, belief, outcome } =
    entry;
  return [choice, proposal, ...decisions, approval, decline, permit, effect, observation, readback, belief, outcome]
    .filter((record) => record !== undefined)
    .sort((a, b) => a.seq - b.seq);
}

/** Where one robot's records have got to. */
interface Lane {
  run?: RecordOf<'run'>;
  load?: string;
  /** The action that last got a permit. After a crash, its readback comes later than its outcome. */
  permitted?: ActionEntry;
  /** Unless a proposal comes of it, it is an event by itself. */
  choice?: RecordOf<'choice'>;
}

/** Reads a log as actions, tasks and events, in flat memory. It checks no hash, and goes on past damage. */
export class EntryReader {
  readonly gaps: Gaps = { unreadable: 0, stray: 0 };
  readonly #steps = new Steps();
  /** By the id of the step. */
  readonly #actions = new Map<number, ActionEntry>();
  readonly #tasks = new Map<number, TaskEntry>();
  readonly #reader = new RecordReader();
  readonly #visit: (entry: Entry) => void;
  readonly #lanes = new Map<string, Lane>();
  /** That of the record in hand. */
  #lane: Lane = {};

  constructor(visit: (entry: Entry) => void) {
    this.#visit = visit;
  }

  /** Reads no more than `lines`, since a live log may have grown past what was audited. */
  async read(dir: string, lines: number, afterBlock?: () => Promise<void>): Promise<Gaps> {
    let left = lines;
    try {
      for await (const block of new LineStream(dir)) {
        for (; left > 0 && block.advance(); left -= 1) this.#line(block.line());
        await afterBlock?.();
        if (left === 0) break;
      }
    } catch (error) {
      if (!(error instanceof LogReadError)) throw error;
      this.gaps.cutShort = error.message;
    }
    this.end();
    await afterBlock?.();
    return this.gaps;
  }

  /** In place of `read`, for records that someone else has read. */
  add(record: LogRecord): void {
    if (!UNREAD.has(record.type)) this.#record(record);
  }

  /** Gives out what is still open. */
  end(): void {
    for (const lane of this.#lanes.values()) {
      this.#lane = lane;
      this.#releaseChoice();
    }
    for (const entry of [...this.#actions.values(), ...this.#tasks.values()]) this.#visit(entry);
  }

  #line(line: Buffer): void {
    const stored = this.#reader.read(line);
    if (typeof stored !== 'string' && UNREAD.has(stored.type)) return;
    const record = typeof stored === 'string' ? stored : typed(stored, line.length);
    if (typeof record === 'string') this.gaps.unreadable += 1;
    else this.#record(record);
  }

  #record(record: LogRecord): void {
    this.#lane = this.#lanes.get(record.robot) ?? {};
    if (this.#lanes.size < MAX_OPEN) this.#lanes.set(record.robot, this.#lane);
    if (this.#lane.choice && ENDS_A_CHOICE.has(record.type)) this.#releaseChoice();
    if (record.type === 'run') this.#lane.run = record;
    if (record.type === 'observation') this.#lane.load = record.load?.id;
    if (record.type === 'reconcile')
      for (const lane of this.#lanes.values()) if (lane.load === record.carton) lane.load = undefined;
    const step = this.#steps.add(record);
    const action = step && this.#actions.get(step.id);
    if (action && 'by' in record && record.by) action.people.push(record.by.name);
    if (action && record.type === 'permit') this.#lane.permitted = action;
    switch (record.type) {
      case 'intent': {
        const about = this.#about(record, [record.carton], record.identity.name);
        this.#open(this.#tasks, record.seq, { kind: 'task', intent: record, ...about });
        this.#visit({ kind: 'event', record, ...about });
        break;
      }
      case 'choice':
        this.#lane.choice = record;
        break;
      case 'proposal':
        if (isProposed(step)) this.#open(this.#actions, step.id, this.#proposed(step));
        else this.gaps.stray += 1;
        if (step?.choice === this.#lane.choice) this.#lane.choice = undefined;
        break;
      case 'result':
        this.#close(this.#tasks, record.task, { result: record });
        break;
      case 'outcome':
        this.#close(this.#actions, record.step ?? -1, { outcome: record });
        break;
      case 'decision':
      case 'approval':
      case 'decline':
      case 'permit':
      case 'effect':
        if (!action) this.gaps.stray += 1;
        break;
      default:
        if (!action) this.#visit(this.#event(record));
    }
  }

  #releaseChoice(): void {
    if (this.#lane.choice) this.#visit(this.#event(this.#lane.choice));
    this.#lane.choice = undefined;
  }

  #about({ seq, time }: LogRecord, cartons: (string | undefined)[], person?: string): About {
    return { seq, time, run: this.#lane.run, cartons: distinct(cartons), people: distinct([person]) };
  }

  /** The entry is the step itself, so that it has each further record as that is assembled. */
  #proposed(step: ProposedStep): ActionEntry {
    const { proposal } = step;
    const action = actionIn(proposal.action);
    const task = this.#tasks.get(proposal.task ?? -1)?.intent;
    const target = action && 'target' in action ? action.target : undefined;
    const about = this.#about(proposal, [target, this.#lane.load, task?.carton], proposal.identity.name);
    return Object.assign(step, about, { kind: 'action', action, task, carrying: this.#lane.load } as const);
  }

  #event(record: LogRecord): EventEntry {
    let cartons = OF_NO_CARTON.has(record.type) ? [] : [this.#lane.load];
    if ('carton' in record) cartons = [typeof record.carton === 'string' ? record.carton : record.carton?.id];
    if (record.type === 'readback') cartons = this.#lane.permitted?.cartons ?? [];
    // A stop, a crash or a refusal in the middle of a task is part of its carton's story.
    if (['latch', 'incident', 'recovery', 'refusal'].includes(record.type))
      cartons.push(
        ...[...this.#tasks.values()].map(({ intent }) => (intent.robot === record.robot ? intent.carton : undefined)),
      );
    const person = 'identity' in record ? record.identity : 'by' in record ? record.by : undefined;
    return { kind: 'event', record, ...this.#about(record, cartons, person?.name) };
  }

  #open<E extends Entry>(open: Map<number, E>, key: number, entry: E): void {
    const displaced = open.has(key) ? key : open.size >= MAX_OPEN ? open.keys().next().value : undefined;
    if (displaced !== undefined) this.#close(open, displaced, {});
    open.set(key, entry);
  }

  #close<E extends Entry>(open: Map<number, E>, seq: number, ending: Partial<E>): void {
    const entry = open.get(seq);
    open.delete(seq);
    if (entry) this.#visit(Object.assign(entry, ending));
    else this.gaps.stray += 1;
  }
}
