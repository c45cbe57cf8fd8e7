import { describeAction, distanceDriven } from '../../../state/describe.ts';
import type { ActionEntry, Entry, EventEntry, TaskEntry } from '../entries.ts';
import { approachIn, isNearMiss } from '../moments.ts';
import { durationOf } from '../scenery.ts';
import { endingOf } from '../summary.ts';

export type ColumnType = 'STRING' | 'INT64' | 'DOUBLE' | 'BOOLEAN' | 'TIMESTAMP';
export type Row = Record<string, unknown>;

/** `seq` is the record that holds the row's facts, so that `export --receipt` can prove them. */
const SOURCE = { log: 'STRING', seq: 'INT64', time: 'TIMESTAMP', robot: 'STRING' } as const;
const WHO = { operator: 'STRING', authenticated: 'BOOLEAN' } as const;
const ENDING = { outcome: 'STRING', reason: 'STRING', outcome_seq: 'INT64' } as const;
const PLACE = { x: 'DOUBLE', y: 'DOUBLE' } as const;

export const TABLES = {
  steps: {
    ...SOURCE,
    ...WHO,
    task: 'INT64',
    planner: 'STRING',
    type: 'STRING',
    action: 'STRING',
    carton: 'STRING',
    verdict: 'STRING',
    approver: 'STRING',
    seconds: 'DOUBLE',
    metres: 'DOUBLE',
    peak_speed: 'DOUBLE',
    ...ENDING,
  },
  tasks: { ...SOURCE, ...WHO, text: 'STRING', carton: 'STRING', bay: 'STRING', ended: 'TIMESTAMP', ...ENDING },
  violations: { ...SOURCE, step: 'INT64', verdict: 'STRING', rule: 'STRING', subject: 'STRING', message: 'STRING' },
  approaches: { ...SOURCE, step: 'INT64', distance: 'DOUBLE', speed: 'DOUBLE', near_miss: 'BOOLEAN', ...PLACE },
  custody: { ...SOURCE, ...WHO, carton: 'STRING', event: 'STRING', bay: 'STRING', ...PLACE },
  // Last, so that an export which is cut short is made up for by the next.
  logs: { log: 'STRING', folder: 'STRING', records: 'INT64', checkpoint: 'STRING' },
} satisfies Record<string, Record<string, ColumnType>>;

export type TableName = keyof typeof TABLES;
type Rows = Generator<[TableName, Row]>;

const sourceOf = ({ seq, time, robot }: { seq: number; time: string; robot: string }): Row => ({ seq, time, robot });
const placeOf = ([x, y]: readonly number[] = []): Row => ({ x, y });
const whoIs = ({ name, authenticated = false }: { name: string; authenticated?: boolean }): Row => ({
  operator: name,
  authenticated,
});

function* rowsOfAction(entry: ActionEntry): Rows {
  const { seq: step, proposal, action, decisions, approval, effect, observation, outcome, carrying } = entry;
  const who = whoIs(proposal.identity);
  yield [
    'steps',
    {
      ...sourceOf(proposal),
      ...who,
      task: proposal.task,
      planner: proposal.planner,
      type: action?.type ?? 'invalid',
      action: describeAction(proposal.action),
      carton: entry.cartons[0],
      verdict: decisions.at(-1)?.verdict,
      approver: approval?.by.name,
      seconds: effect && durationOf(entry),
      metres: effect && distanceDriven(effect.track),
      peak_speed: effect?.peak.speed,
      outcome: endingOf(entry),
      reason: outcome?.reason,
      outcome_seq: outcome?.seq,
    },
  ];
  for (const decision of decisions)
    for (const { rule, subject, message } of decision.violations)
      yield ['violations', { ...sourceOf(decision), step, verdict: decision.verdict, rule, subject, message }];
  const approach = approachIn(entry);
  if (approach && effect) {
    const place = placeOf(effect.nearestPerson?.position);
    yield ['approaches', { ...approach, seq: effect.seq, step, near_miss: isNearMiss(approach), ...place }];
  }
  if (!observation) return;
  const { load, setDown } = observation;
  const seen = { ...sourceOf(observation), ...who };
  if (load && load.id !== carrying) yield ['custody', { ...seen, carton: load.id, event: 'picked' }];
  const bay = action?.type === 'place' && outcome?.outcome === 'verified' ? action.bay : undefined;
  if (setDown) yield ['custody', { ...seen, carton: setDown.id, event: 'set down', bay, ...placeOf(setDown.pose) }];
}

function* rowsOfEvent({ record }: EventEntry): Rows {
  const row = (by: Parameters<typeof whoIs>[0], facts: Row): [TableName, Row] => [
    'custody',
    { ...sourceOf(record), ...whoIs(by), ...facts },
  ];
  if (record.type === 'stocked')
    yield row(record.by, { carton: record.carton.id, event: 'stocked', ...placeOf(record.carton.pose) });
  if (record.type === 'collected') yield row(record.by, { carton: record.carton, event: 'collected', bay: record.bay });
  if (record.type === 'reconcile')
    yield row(record.by, {
      carton: record.carton,
      event: record.pose ? 'moved by hand' : 'removed',
      ...placeOf(record.pose),
    });
  if (record.type === 'observation' && record.setDown) {
    const { id, pose } = record.setDown;
    yield ['custody', { ...sourceOf(record), carton: id, event: 'set down', ...placeOf(pose) }];
  }
}

function rowOfTask({ intent, result }: TaskEntry): Row {
  const { text, carton, bay } = intent;
  const ending = { ended: result?.time, outcome: result?.outcome ?? 'open', reason: result?.reason };
  return { ...sourceOf(intent), ...whoIs(intent.identity), text, carton, bay, ...ending, outcome_seq: result?.seq };
}

export function rowsOf(entry: Entry): Iterable<[TableName, Row]> {
  if (entry.kind === 'task') return [['tasks', rowOfTask(entry)]];
  return entry.kind === 'action' ? rowsOfAction(entry) : rowsOfEvent(entry);
}
