import type { LogRecord } from '../log/records/record.ts';

import { describeAction, describeEffect, describeLimits, describeTask } from '../state/describe.ts';

import { percent } from '../state/grounding/diagnosis.ts';

const line = (label: string, text: string): string => `  ${label.padEnd(9)}${text}`;

/** The lines that `run` prints for a record. Most records have none. */
export function narrate(record: LogRecord): string[] {
  switch (record.type) {
    case 'recovery':
      return ['The last run did not close its log. What it left open is recorded as unknown.'];
    case 'intent':
      return [`Task: ${describeTask(record)}, for ${record.identity.name}`];
    case 'proposal':
      return [`#${record.seq} ${describeAction(record.action)}${record.why ? `: ${record.why}` : ''}`];
    case 'decision':
      return [
        line('verdict', record.verdict),
        ...record.violations.map(({ rule, message }) => line('', `${rule}: ${message}`)),
        ...(record.suggestion ? [line('', `this would pass: ${describeAction(record.suggestion)}`)] : []),
      ];
    case 'effect':
      return [
        line('effect', describeEffect(record) + (record.limits === 'supervised' ? `; ${describeLimits(record)}` : '')),
      ];
    case 'belief': {
      const [before, after] = [record.before, record.after].map(({ movable }) => percent(movable));
      return record.carton && before !== after
        ? [line('belief', `${record.carton} can be moved: ${before} -> ${after}`)]
        : [];
    }
    case 'outcome':
      return [line('outcome', `${record.outcome}: ${record.reason}`)];
    case 'latch':
      return [`Latched: ${record.reason}. "pickbridge reset ${record.seq}" lifts it.`];
    default:
      return [];
  }
}
