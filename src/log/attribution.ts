import type { StoredRecord } from './record.ts';

/** What one robot has in hand between two records. It is replaced and never changed, so it may be kept. */
export interface Work {
  readonly task?: { seq: number; carton?: string; bay?: string };
  /** `id` is the seq of its first record. */
  readonly step?: { id: number; stage: 'chosen' | 'shown' | 'proposed' | 'interrupted'; proposal?: number };
  /** The seq of the latest observation. */
  readonly observation?: number;
}

/** The fields that attribution reads. Those of a stored record may be anything. */
type Attributable = { seq: number; type: string } & Partial<
  Record<'format' | 'robot' | 'task' | 'carton' | 'bay' | 'end' | 'context' | 'proposal' | 'effect', unknown>
>;

/** The step that a record belongs to, given what its robot had in hand just before it. */
export function stepOf({ step }: Work, record: Attributable): number | undefined {
  const running = step?.stage === 'proposed' ? step.id : undefined;
  switch (record.type) {
    case 'choice':
      return record.end === undefined ? record.seq : undefined;
    case 'context':
      return step?.stage === 'chosen' ? step.id : record.seq;
    case 'proposal':
    case 'refusal':
      return step?.stage === 'chosen' || (step?.stage === 'shown' && record.context !== undefined)
        ? step.id
        : record.seq;
    case 'decision':
    case 'approval':
    case 'decline':
    case 'permit':
    case 'grant':
    case 'effect':
    case 'twin':
    case 'observation':
    case 'belief':
      return running;
    case 'readback':
      // One without an effect is a later look, made after its step has ended.
      return record.effect === undefined ? undefined : running;
    case 'outcome':
      return step?.proposal !== undefined && step.proposal === record.proposal ? step.id : undefined;
    default:
      return undefined;
  }
}

export function workAfter(work: Work, record: Attributable): Work {
  const { seq } = record;
  const id = stepOf(work, record);
  // A choice that no proposal has followed by now has come to nothing.
  const proposed = work.step?.proposal === undefined ? undefined : work.step;
  switch (record.type) {
    case 'run':
      return { ...work, step: proposed && { ...proposed, stage: 'interrupted' } };
    case 'intent':
      return { ...work, step: proposed, task: { seq, carton: record.carton as string, bay: record.bay as string } };
    case 'result':
      return { ...work, step: proposed, task: record.task === work.task?.seq ? undefined : work.task };
    case 'choice':
      return { ...work, step: id === undefined ? proposed : { id, stage: 'chosen' } };
    case 'context':
      return { ...work, step: { id: id ?? seq, stage: 'shown' } };
    case 'proposal':
      return { ...work, step: { id: id ?? seq, stage: 'proposed', proposal: seq } };
    case 'refusal':
    case 'outcome':
      return id === undefined ? work : { ...work, step: undefined };
    case 'observation':
      return { ...work, observation: seq };
    default:
      return work;
  }
}

export interface SavedAttribution {
  format: unknown;
  robot: string | undefined;
  work: [robot: string, work: Work][];
}

const IDLE: Work = {};
/** No site has as many, so only a forged log reaches this. */
const MAX_ROBOTS = 10_000;

/**
 * Says which robot and which step each record belongs to. The writer fills the envelope from it, a reader of format 1
 * makes up for the envelope with it, and the audit holds the envelope against it.
 */
export class Attribution {
  #format: unknown;
  /** That of the latest run. */
  #robot: string | undefined;
  readonly #work: Map<string, Work>;

  constructor(saved?: SavedAttribution) {
    this.#format = saved?.format;
    this.#robot = saved?.robot;
    this.#work = new Map(saved?.work);
  }

  /** What the record's robot has in hand. To be asked before `apply`. */
  workBefore(record: Attributable): Work {
    return this.#work.get(this.#robotOf(record) ?? '') ?? IDLE;
  }

  /** The `robot` and `step` that are due in the record's envelope. */
  envelopeOf(record: Attributable): { robot?: string; step?: number } {
    const robot = this.#robotOf(record);
    const step = stepOf(this.workBefore(record), record);
    if (robot === undefined) return {};
    return step === undefined ? { robot } : { robot, step };
  }

  apply(record: Attributable): void {
    if (record.type === 'run') {
      this.#format = record.format;
      this.#robot = typeof record.robot === 'string' ? record.robot : undefined;
      if (this.#robot !== undefined && this.#work.size < MAX_ROBOTS)
        this.#work.set(this.#robot, this.workBefore(record));
    }
    const robot = this.#robotOf(record) ?? '';
    const work = this.#work.get(robot);
    if (work) this.#work.set(robot, workAfter(work, record));
  }

  /** Applies a stored record, and gives one of format 1 the envelope of format 2. */
  upgrade(record: StoredRecord): StoredRecord {
    if ((record.type === 'run' ? record.format : this.#format) === 1) {
      const { robot, step } = this.envelopeOf(record);
      // The `robot` of a run or an approval is in format 1 too, and is evidence.
      if (robot !== undefined) record.robot ??= robot;
      if (step !== undefined) record.step = step;
    }
    this.apply(record);
    return record;
  }

  save(): SavedAttribution {
    return { format: this.#format, robot: this.#robot, work: [...this.#work] };
  }

  /** A record counts for the robot that it names only if that has begun a run. */
  #robotOf({ type, robot }: Attributable): string | undefined {
    return typeof robot === 'string' && (type === 'run' || this.#work.has(robot)) ? robot : this.#robot;
  }
}
