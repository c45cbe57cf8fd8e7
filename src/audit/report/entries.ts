import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { LogReadError } from '../../log/errors.ts';
import { LineStream } from '../../log/lines.ts';
import { parseRecord } from '../../log/record.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { typed } from '../typed.ts';

/** What the filters go by. `seq` and `time` are those of an entry's first record. */
interface About {
  seq: number;
  time: string;
  run: RecordOf<'run'> | undefined;
  cartons: string[];
  people: string[];
}

/** One proposal with all that came of it. A damaged or unfinished log may lack any part. */
export interface ActionEntry extends About {
  kind: 'action';
  /** What its planner answered, where that is kept. A fault may have made the proposal another. */
  choice?: RecordOf<'choice'>;
  proposal: RecordOf<'proposal'>;
  /** Absent if what was proposed is no action. */
  action: Action | undefined;
  task: RecordOf<'intent'> | undefined;
  /** The carton that the robot held when this was proposed. */
  carrying: string | undefined;
  /** Two if an approval led to a second one. The last counts. */
  decisions: RecordOf<'decision'>[];
  approval?: RecordOf<'approval'>;
  decline?: RecordOf<'decline'>;
  permit?: RecordOf<'permit'>;
  effect?: RecordOf<'effect'>;
  observation?: RecordOf<'observation'>;
  readback?: RecordOf<'readback'>;
  belief?: RecordOf<'belief'>;
  outcome?: RecordOf<'outcome'>;
}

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

/** One bridge does one thing at a time, so only a damaged log has more than a few open. */
const MAX_OPEN = 64;
const MAX_DECISIONS = 8;
const UNREAD = new Set(['twin', 'context', 'request', 'close']);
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

/** Reads a log as actions, tasks and events, in flat memory. It checks no hash, and goes on past damage. */
export class EntryReader {
  readonly gaps: Gaps = { unreadable: 0, stray: 0 };
  readonly #actions = new Map<number, ActionEntry>();
  readonly #tasks = new Map<number, TaskEntry>();
  readonly #visit: (entry: Entry) => void;
  #run: RecordOf<'run'> | undefined;
  #load: string | undefined;
  /** The action that last got a permit. After a crash, its readback comes later than its outcome. */
  #permitted: ActionEntry | undefined;
  /** Until its proposal comes. */
  #choice: RecordOf<'choice'> | undefined;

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
    this.#releaseChoice();
    for (const entry of [...this.#actions.values(), ...this.#tasks.values()]) this.#visit(entry);
  }

  #line(line: Buffer): void {
    const stored = parseRecord(line);
    if (typeof stored !== 'string' && UNREAD.has(stored.type)) return;
    const record = typeof stored === 'string' ? stored : typed(stored, line.length);
    if (typeof record === 'string') this.gaps.unreadable += 1;
    else this.#record(record);
  }

  #record(record: LogRecord): void {
    if (this.#choice && ENDS_A_CHOICE.has(record.type)) this.#releaseChoice();
    if (record.type === 'run') this.#run = record;
    if (record.type === 'observation') this.#load = record.load?.id;
    if (record.type === 'reconcile' && record.carton === this.#load) this.#load = undefined;
    switch (record.type) {
      case 'intent': {
        const about = this.#about(record, [record.carton], record.identity.name);
        this.#open(this.#tasks, { kind: 'task', intent: record, ...about });
        this.#visit({ kind: 'event', record, ...about });
        break;
      }
      case 'choice':
        this.#choice = record;
        break;
      case 'proposal':
        this.#open(this.#actions, this.#proposed(record));
        this.#choice = undefined;
        break;
      case 'result':
        this.#close(this.#tasks, record.task, { result: record });
        break;
      case 'outcome':
        this.#close(this.#actions, record.proposal, { outcome: record });
        break;
      case 'decision':
      case 'approval':
      case 'decline':
      case 'permit':
      case 'effect':
        if (!this.#attach(record)) this.gaps.stray += 1;
        break;
      default:
        if (!this.#attach(record)) this.#visit(this.#event(record));
    }
  }

  #releaseChoice(): void {
    if (this.#choice) this.#visit(this.#event(this.#choice));
    this.#choice = undefined;
  }

  #about({ seq, time }: LogRecord, cartons: (string | undefined)[], person?: string): About {
    return { seq, time, run: this.#run, cartons: distinct(cartons), people: distinct([person]) };
  }

  #proposed(proposal: RecordOf<'proposal'>): ActionEntry {
    const action = actionIn(proposal.action);
    const task = this.#tasks.get(proposal.task ?? -1)?.intent;
    const target = action && 'target' in action ? action.target : undefined;
    const about = this.#about(proposal, [target, this.#load, task?.carton], proposal.identity.name);
    // The spread comes last, since one that keys follow is slow on Node 20.
    return {
      kind: 'action',
      choice: this.#choice,
      proposal,
      action,
      task,
      carrying: this.#load,
      decisions: [],
      ...about,
    };
  }

  #event(record: LogRecord): EventEntry {
    let cartons = OF_NO_CARTON.has(record.type) ? [] : [this.#load];
    if ('carton' in record) cartons = [typeof record.carton === 'string' ? record.carton : record.carton?.id];
    if (record.type === 'readback') cartons = this.#permitted?.cartons ?? [];
    // A stop, a crash or a refusal in the middle of a task is part of its carton's story.
    if (['latch', 'recovery', 'refusal'].includes(record.type))
      cartons.push(...[...this.#tasks.values()].map(({ intent }) => intent.carton));
    const person = 'identity' in record ? record.identity : 'by' in record ? record.by : undefined;
    return { kind: 'event', record, ...this.#about(record, cartons, person?.name) };
  }

  /** Adds a record to the open action that it belongs to, if there is one. */
  #attach(record: LogRecord): boolean {
    const running = this.#actions.get(this.#permitted?.seq ?? -1);
    let entry: ActionEntry | undefined;
    if (record.type === 'decision' || record.type === 'decline' || record.type === 'permit')
      entry = this.#actions.get(record.proposal);
    else if (record.type === 'approval')
      entry = [...this.#actions.values()].find(({ decisions }) => decisions.at(-1)?.seq === record.decision);
    else if (record.type === 'effect' || record.type === 'readback')
      entry = running?.permit?.seq === record.permit ? running : undefined;
    else if (record.type === 'belief') entry = running?.effect?.seq === record.effect ? running : undefined;
    else if (record.type === 'observation') entry = running?.effect && running;
    if (!entry) return false;

    if (record.type === 'decision') {
      entry.decisions = [...entry.decisions, record].slice(-MAX_DECISIONS);
      return true;
    }
    if (record.type in entry) return false;
    (entry as Partial<Record<LogRecord['type'], unknown>>)[record.type] = record;
    if ('by' in record && record.by) entry.people.push(record.by.name);
    if (record.type === 'permit') this.#permitted = entry;
    return true;
  }

  #open<E extends Entry>(open: Map<number, E>, entry: E): void {
    const displaced = open.get(entry.seq) ?? (open.size >= MAX_OPEN ? open.values().next().value : undefined);
    if (displaced) this.#close(open, displaced.seq, {});
    open.set(entry.seq, entry);
  }

  #close<E extends Entry>(open: Map<number, E>, seq: number, ending: Partial<E>): void {
    const entry = open.get(seq);
    open.delete(seq);
    if (entry) this.#visit(Object.assign(entry, ending));
    else this.gaps.stray += 1;
  }
}
