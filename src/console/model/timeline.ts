import { type Action, actionSchema } from '../../../safety/schema/action.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { isProposed, type ProposedStep, Steps } from '../../state/steps.ts';

/** A proposal, and as much as has come of it so far. */
export type Step = ProposedStep & {
  /** Absent if what was proposed is no action. */
  action: Action | undefined;
};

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

/** These show within their step or in a receipt, and would only crowd a timeline. */
const QUIET = new Set<LogRecord['type']>([
  'context',
  'decision',
  'approval',
  'permit',
  'effect',
  'belief',
  'outcome',
  'observation',
  'readback',
  'twin',
  'decline',
  'request',
  'close',
  'choice',
  'pickStart',
  'telemetry',
]);

/** The timeline is built anew for every record, and a path may have a thousand points to check. */
const parsed = new WeakMap<LogRecord, Action | undefined>();

function withAction(step: ProposedStep): Step {
  const { proposal } = step;
  if (!parsed.has(proposal)) parsed.set(proposal, actionSchema.safeParse(proposal.action).data);
  return Object.assign(step, { action: parsed.get(proposal) });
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
  const assembler = new Steps();
  let latest: Step | undefined;
  for (const record of records) {
    const { seq } = record;
    const step = assembler.add(record);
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
        if (!isProposed(step)) break;
        latest = withAction(step);
        steps.set(seq, latest);
        file(entries, latest);
        break;
      default:
        if (!QUIET.has(record.type)) entries.push({ kind: 'event', seq, record });
    }
  }
  return { entries, steps, latest };
}

/** A jog ends early whenever its driver lets go or steers anew. The log has it as failed, which is no cause for alarm. */
export function isLetGo({ action, effect }: Step): boolean {
  const isByDriver = effect?.endedBy === 'request' && /^the driver (let go|changed)/.test(effect.detail ?? '');
  return action?.type === 'jog' && isByDriver;
}
