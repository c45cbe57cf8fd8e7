import { holds } from '../../../../adapters/ports/planner.ts';
import { printable, truncated } from '../../../../adapters/text.ts';
import { describeAction, distanceDriven } from '../../../state/describe.ts';
import { describeReading } from '../../../state/grounding/diagnosis.ts';
import type { ActionEntry, Entry } from '../entries.ts';
import type { Write } from '../out-file.ts';
import { durationOf, trackOf } from '../scenery.ts';
import { endingOf } from '../summary.ts';
import type { Exporter } from './exporter.ts';

type Cell = string | number | undefined;

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_CELL = 32_000;

const COLUMNS = {
  seq: ({ seq }) => seq,
  time: ({ time }) => time,
  robot: ({ run }) => run?.robot,
  operator: ({ proposal }) => proposal.identity.name,
  role: ({ proposal }) => proposal.identity.role,
  planner: ({ proposal }) => proposal.planner,
  task: ({ proposal }) => proposal.task,
  intent: ({ task }) => task?.text,
  carton: ({ cartons }) => cartons[0],
  bay: ({ action, task }) => (action?.type === 'place' ? action.bay : task?.bay),
  type: ({ action }) => action?.type ?? 'invalid',
  action: ({ proposal }) => describeAction(proposal.action),
  why: ({ proposal }) => proposal.why,
  verdict: ({ decisions }) => decisions.at(-1)?.verdict,
  rules: ({ decisions }) => [...new Set(decisions.at(-1)?.violations.map(({ rule }) => rule))].join(' '),
  approver: ({ approval }) => approval?.by.name,
  status: ({ effect }) => effect?.status,
  outcome: endingOf,
  reason: ({ outcome }) => outcome?.reason,
  seconds: (entry) => entry.effect && durationOf(entry),
  metres: ({ effect }) => effect && distanceDriven(effect.track),
  end_x: (entry) => trackOf(entry).at(-1)?.[1],
  end_y: (entry) => trackOf(entry).at(-1)?.[2],
  peak_speed: ({ effect }) => effect?.peak.speed,
  peak_push: ({ effect }) => effect?.peak.push,
  peak_lift: ({ effect }) => effect?.peak.lift,
  peak_grip: ({ effect }) => effect?.peak.grip,
  closest: ({ effect }) => effect?.closest,
  held_seconds: ({ effect }) => effect?.holds.reduce((sum, { seconds }) => sum + seconds, 0),
  checks: ({ readback }) => readback?.checks.length,
  checks_agreeing: ({ readback }) => readback?.checks.filter(holds).length,
  ended_by: ({ effect }) => effect?.endedBy,
  limits: ({ effect }) => effect?.limits,
  confidence: ({ proposal }) => proposal.prediction.confidence,
  expected_bits: ({ choice }) => choice?.gain,
  reading: ({ belief }) => belief?.reading && describeReading(belief.reading),
  movable_before: ({ belief }) => (belief?.carton === undefined ? undefined : belief.before.movable),
  movable_after: ({ belief }) => (belief?.carton === undefined ? undefined : belief.after.movable),
  authenticated: ({ proposal }) => String(proposal.identity.authenticated === true),
  nearest_person: ({ effect }) => effect?.nearestPerson?.distance,
} satisfies Record<string, (entry: ActionEntry) => Cell>;

/**
 * Text that a spreadsheet would run as a formula gets an apostrophe before it. So does such text after a semicolon,
 * where a spreadsheet that splits on those would begin a cell.
 */
export function csvCell(value: Cell): string {
  if (value === undefined) return '';
  if (typeof value === 'number') return String(Number(value.toFixed(4)));
  const whole = printable(value);
  const text = truncated(whole, MAX_CELL);
  const safe = text.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'");
  return /[",;]|^\s|\s$/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export const csvRow = (cells: readonly Cell[]): string => `${cells.map(csvCell).join(',')}\r\n`;

/** One row an action. Each row says how the log stood, so that a row which is copied elsewhere still does. */
export function csvExporter(write: Write, integrity: string): Exporter {
  // Excel takes a file for UTF-8 only by its byte-order mark.
  let pending = `\uFEFF${csvRow([...Object.keys(COLUMNS), 'log_integrity'])}`;
  const drain = async (): Promise<void> => {
    await write(pending);
    pending = '';
  };
  return {
    visit(entry: Entry, isSelected: boolean): void {
      if (isSelected && entry.kind === 'action')
        pending += csvRow([...Object.values(COLUMNS).map((cell) => cell(entry)), integrity]);
    },
    drain,
    end: () => drain().then(() => []),
  };
}
