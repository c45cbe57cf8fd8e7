import { linesOf } from '../audit/report/lines.ts';
import type { LogRecord } from '../log/records/record.ts';
import { describeTask } from '../state/describe.ts';

const labelled = (label: string, text: string): string => `  ${label.padEnd(9)}${text}`;

function linesFor(record: LogRecord): string[] {
  const words = (): { text: string; details: string[] } => linesOf(record)[0] ?? { text: '', details: [] };
  switch (record.type) {
    case 'recovery':
      return [`Recovered: ${words().text}.`];
    case 'intent':
      return [`Task: ${describeTask(record)}, for ${record.identity.name}`];
    case 'proposal':
      return [`#${record.seq} ${words().text}${record.why ? `: ${record.why}` : ''}`];
    case 'decision':
      return [labelled('verdict', words().text), ...words().details.map((detail) => labelled('', detail))];
    case 'belief':
      return record.carton && record.before.movable !== record.after.movable ? [labelled('belief', words().text)] : [];
    case 'effect':
    case 'outcome':
      return [labelled(record.type, words().text)];
    case 'latch':
      return [`Latched: ${words().text}. "pickbridge reset ${record.seq}" lifts it.`];
    default:
      return [];
  }
}

/** Lays out the words for a record as `run` prints them. Most records get no line. */
export function narrate(record: LogRecord, namesRobot = false): string[] {
  return linesFor(record).map((line) => (namesRobot ? `${record.robot}  ${line}` : line));
}
