import type { Call } from '../../../adapters/ports/beliefs.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { LogRecord, RecordOf } from '../../log/records/record.ts';
import { isContact } from '../../state/grounding/posterior.ts';
import { probeKindOf } from '../../state/grounding/probes.ts';
import { readingOf } from '../../state/grounding/reading.ts';
import { type Answer, callFor } from './trial.ts';

/** An order's answer, and where the last reading of its carton and the belief after that pointed. */
export interface Trace extends Answer {
  reading?: Call;
  belief?: Call;
  /** The chance of "movable" that the planner was shown at its first choice. */
  prior?: number;
}

export const TRACED_RECORDS = ['choice', 'permit', 'effect', 'observation', 'readback', 'belief', 'result'] as const;

/** Takes the records of one order. The reading comes from the receipt, so it shows even if no belief took it in. */
export function traceOf(records: readonly LogRecord[], carton: string, robot: RobotSpec): Trace {
  const trace: Trace = { probes: 0 };
  let permit: RecordOf<'permit'> | undefined;
  let effect: RecordOf<'effect'> | undefined;
  let after: RecordOf<'observation'> | undefined;
  for (const record of records) {
    if (record.type === 'choice') trace.prior ??= record.movable;
    else if (record.type === 'permit') permit = record;
    else if (record.type === 'effect') effect = record;
    else if (record.type === 'observation') after = record;
    else if (record.type === 'belief' && record.carton === carton) trace.belief = callFor(record.after.movable >= 0.5);
    else if (record.type === 'result') trace.call = record.call;
    else if (record.type === 'readback' && permit && effect && after && probeKindOf(permit.terms.action)) {
      trace.probes += 1;
      const { reading } = readingOf({ robot, terms: permit.terms, effect, after });
      if (reading && isContact(reading)) trace.reading = callFor(reading.result === 'moved');
    }
  }
  return trace;
}
