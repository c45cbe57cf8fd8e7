import { type Action, actionSchema } from '../../../safety/schema/action.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';

/** A proposal, and as much as has come of it so far. */
export interface Step {
  proposal: RecordOf<'proposal'>;
  /** Absent if what was proposed is no action. */
  action: Action | undefined;
  /** The last one. An approval leads to a second. */
  decision?: RecordOf<'decision'>;
  approval?: RecordOf<'approval'>;
  permit?: RecordOf<'permit'>;
  effect?: RecordOf<'effect'>;
  belief?: RecordOf<'belief'>;
  outcome?: RecordOf<'outcome'>;
}

export type Entry = { seq: number } & (
  | { kind: 'task'; intent: RecordOf<'intent'>; steps: Step[]; result?: RecordOf<'result'> }
  | { kind: 'drive'; steps: Step[] }
  | { kind: 'step'; step: Step }
  | { kind: 'event'; record: LogRecord }
);

export interface Timeline {
  /** The oldest first. */
  entries: Entry[];
  /** By the `seq` of the proposal. */
  steps: Map<number, Step>;
  latest: Step | undefined;
}

/** These belong in a receipt, and would only crowd a timeline. */
const QUIET = new Set<LogRecord['type']>([
  'context',
  'observation',
  'readback',
  'twin',
  'request',
  'close',
  'choice',
  'pickStart',
  'telemetry',
]);

/** The timeline is built anew for every record, and a path may have a thousand points to check. */
const parsed = new WeakMap<LogRecord, Action | undefined>();

function stepOf(proposal: RecordOf<'proposal'>): Step {
  if (!parsed.has(proposal)) parsed.set(proposal, actionSchema.safeParse(proposal.action).data);
  return { proposal, action: parsed.get(proposal) };
}

function file(entries: Entry[], step: Step): void {
  const { seq, task, identity } = step.proposal;
  const last = entries.at(-1);
  const owner = task === undefined ? undefined : entries.findLast((entry) => entry.seq === task);
  if (owner?.kind === 'task') owner.steps.push(step);
  else if (step.action?.type !== 'jog') entries.push({ kind: 'step', seq, step });
  else if (last?.kind === 'drive' && last.steps[0]?.proposal.identity.name === identity.name) last.steps.push(step);
  else entries.push({ kind: 'drive', seq, steps: [step] });
}

/** Groups records into tasks, steps and runs of jogs. Those whose beginning is not among them are left out. */
export function timelineOf(records: readonly LogRecord[]): Timeline {
  const entries: Entry[] = [];
  const steps = new Map<number, Step>();
  const stepAt = new Map<number, Step>();
  let latest: Step | undefined;
  const attach = (record: LogRecord, to: number): void => {
    const step = stepAt.get(to);
    if (step) stepAt.set(record.seq, Object.assign(step, { [record.type]: record }));
  };
  for (const record of records) {
    const { seq } = record;
    switch (record.type) {
      case 'intent':
        entries.push({ kind: 'task', seq, intent: record, steps: [] });
        break;
      case 'result': {
        const task = entries.findLast((entry) => entry.seq === record.task);
        if (task?.kind === 'task') task.result = record;
        break;
      }
      case 'proposal':
        latest = stepOf(record);
        steps.set(seq, latest);
        stepAt.set(seq, latest);
        file(entries, latest);
        break;
      case 'decision':
      case 'permit':
      case 'outcome':
        attach(record, record.proposal);
        break;
      case 'approval':
        attach(record, record.decision);
        break;
      case 'effect':
        attach(record, record.permit);
        break;
      case 'belief':
        attach(record, record.effect);
        break;
      default:
        if (!QUIET.has(record.type)) entries.push({ kind: 'event', seq, record });
    }
  }
  return { entries, steps, latest };
}
