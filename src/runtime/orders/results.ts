import type { Ending, Outcome } from '../../../adapters/ports/planner.ts';
import type { OrderedPick } from '../../log/records/shift.ts';
import { isOpen, type PickState } from '../../state/ledger.ts';
import type { TimeSpent } from './time-sheet.ts';

/** What became of one carton that the list asks for. */
export interface PickResult {
  /** Its index among the picks. */
  pick: number;
  line: number;
  /** Null if no carton was chosen for its SKU. */
  carton: string | null;
  sku?: string;
  bay: string;
  outcome: Outcome;
  reason: string;
  /** The robot that last set out for it. */
  robot?: string;
  /** The seq of its last task, by which the log gives its receipt. */
  task?: number;
  passedOver?: PickState['passedOver'];
  /** Whether giving the same list again takes it up. */
  open: boolean;
}

export interface Tally {
  picks: number;
  outcomes: Record<Outcome, number>;
  /** On the robot's clock, over all runs of the shift. */
  seconds: number;
  /** Verified ones. */
  picksPerHour: number;
}

export interface ShiftResult extends Tally {
  /** The seq of its record. */
  shift: number;
  resumed: boolean;
  /** Of this run alone. */
  time: TimeSpent;
  /** Why it ended before its last line. */
  halted?: string;
  tasks: PickResult[];
}

export type ShiftEvent =
  | { type: 'pick'; result: PickResult; done: number; tally: Tally }
  | { type: 'full'; bay: string }
  | { type: 'waiting'; bays: string[]; collectable: string[] };

/** `forNow` stands in for an ending that the log does not have. */
export function resultOf(index: number, pick: OrderedPick, state: PickState | undefined, forNow: Ending): PickResult {
  const { line, sku, bay } = pick;
  const ending = state?.ending;
  return {
    pick: index,
    line,
    carton: state?.start?.carton ?? pick.carton ?? null,
    ...(sku !== undefined && { sku }),
    bay,
    ...(ending ?? forNow),
    ...(state?.task !== undefined && { task: state.task }),
    ...(state?.robot !== undefined && { robot: state.robot }),
    ...(state?.passedOver && { passedOver: state.passedOver }),
    open: isOpen(pick, state),
  };
}

export function tallyOf(picks: number, endings: Iterable<{ outcome: Outcome } | undefined>, seconds: number): Tally {
  const outcomes = { verified: 0, failed: 0, refused: 0, abstained: 0, unknown: 0 };
  for (const ending of endings) if (ending) outcomes[ending.outcome] += 1;
  return { picks, outcomes, seconds, picksPerHour: seconds > 0 ? (3600 * outcomes.verified) / seconds : 0 };
}
