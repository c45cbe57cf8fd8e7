import type { LogRecord, RecordOf } from '../log/records/record.ts';

const OPENERS = ['choice', 'context', 'proposal', 'refusal'] as const;
/** The records that follow from a proposal. */
export const SEQUELS = [
  'decision',
  'approval',
  'decline',
  'permit',
  'effect',
  'observation',
  'readback',
  'belief',
  'outcome',
] as const;
const PARTS = [...OPENERS, ...SEQUELS] as const;

type Part = (typeof PARTS)[number];

/**
 * The records of one turn of the loop, as far as it has come. `decision` is the latest, and `observation` the first
 * after the effect. A damaged log, or a view that withholds records, may lack any part.
 */
export type Step = {
  /** The `step` in the envelopes of its records. */
  id: number;
  robot: string;
  /** An approval leads to a second. */
  decisions: RecordOf<'decision'>[];
} & { [T in Part]?: RecordOf<T> };

export type ProposedStep = Step & { proposal: RecordOf<'proposal'> };

export const isProposed = (step: Step | undefined): step is ProposedStep => step?.proposal !== undefined;

const IS_OPENER = new Set<string>(OPENERS);
const IS_PART = new Set<string>(PARTS);
/** Only a forged log reaches these. */
const MAX = { open: 1000, decisions: 8 } as const;

/** Assembles records into steps by the `step` in their envelopes. It keeps only the step that each robot has open. */
export class Steps {
  readonly #open: Map<number, Step>;

  constructor(open: readonly Step[] = []) {
    this.#open = new Map(open.map((step) => [step.id, step]));
  }

  /** The open step with this id. */
  get(id: number | undefined): Step | undefined {
    return id === undefined ? undefined : this.#open.get(id);
  }

  /** Gives the step that took the record in, if one did. It is the same object for all of a step's records. */
  add(record: LogRecord): Step | undefined {
    const { step: id, type } = record;
    if (id === undefined || !IS_PART.has(type)) return undefined;
    const step = this.#open.get(id) ?? (IS_OPENER.has(type) ? this.#begin(id, record.robot) : undefined);
    if (!step) return undefined;
    if (record.type === 'decision') step.decisions = [...step.decisions, record].slice(-MAX.decisions);
    else if (type in step || (type === 'observation' && !step.effect)) return undefined;
    (step as Partial<Record<LogRecord['type'], unknown>>)[type] = record;
    if (type === 'outcome' || type === 'refusal') this.#open.delete(id);
    return step;
  }

  save(): Step[] {
    return [...this.#open.values()];
  }

  /** A robot does one thing at a time, so whatever it had open has come to nothing. */
  #begin(id: number, robot: string): Step {
    for (const earlier of this.#open.values()) {
      if (earlier.robot === robot || this.#open.size >= MAX.open) this.#open.delete(earlier.id);
    }
    const step = { id, robot, decisions: [] };
    this.#open.set(id, step);
    return step;
  }
}
