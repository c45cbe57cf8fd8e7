import { breakdown, total } from '../audit/report/text.ts';
import type { PermittedView } from '../runtime/context/view.ts';
import type { Orders } from '../runtime/orders/orders.ts';
import {
  type PickResult,
  resultOf,
  type ShiftEvent,
  type ShiftResult,
  type Tally,
  tallyOf,
} from '../runtime/orders/results.ts';
import { count } from '../state/describe.ts';
import type { Ledger } from '../state/ledger.ts';
import type { PickView, ShiftProgress } from './contract.ts';
import type { JobEnd } from './jobs.ts';

export interface Page {
  from?: number;
  limit?: number;
}

const DEFAULT_PAGE = 100;
const NOT_WAITING: Pick<ShiftProgress, 'waitingFor' | 'collectable'> = { waitingFor: [], collectable: [] };
const UNDER_WAY = { outcome: 'unknown', reason: '' } as const;

function viewOfPick({ pick, line, carton, sku, bay, outcome, reason, task }: PickResult, hasEnded: boolean): PickView {
  return { pick, line, carton, sku, bay, task, ...(hasEnded && { outcome, reason }) };
}

/** A list spells names as its author liked, so one who is not shown everything gets only how each line of it ended. */
export function permittedPick(result: PickView, view: PermittedView, isOwn: boolean): PickView {
  if (view.isWhole) return result;
  const { pick, line, outcome, reason, task } = result;
  return isOwn ? { ...result, reason: view.redact(reason) } : { pick, line, carton: null, outcome, task };
}

/** One run of a shift, as clients follow it. Until it ends, its results are read from the ledger of the log. */
export class ShiftJob {
  /** The name of whoever gave the list as a file, and so knows what it says. */
  readonly author: string | undefined;
  readonly #orders: Orders;
  readonly #ledger: Ledger;
  #waiting = NOT_WAITING;
  /** The log has the time only up to the start of the last pick. */
  #seconds = 0;
  #result: ShiftResult | undefined;

  constructor(orders: Orders, ledger: Ledger, author: string | undefined) {
    this.author = author;
    this.#orders = orders;
    this.#ledger = ledger;
  }

  note(event: ShiftEvent): void {
    if (event.type === 'waiting') this.#waiting = { waitingFor: event.bays, collectable: event.collectable };
    if (event.type === 'pick') this.#seconds = event.tally.seconds;
  }

  /** Room may have been made. If not, the shift says again that it waits. */
  wake(): void {
    this.#waiting = NOT_WAITING;
  }

  end(result: ShiftResult): JobEnd {
    this.#result = result;
    this.wake();
    const { picks, outcomes, halted } = result;
    const reason = `${count(picks, 'pick')}: ${breakdown(outcomes)}${halted === undefined ? '' : `; halted: ${halted}`}`;
    return { outcome: outcomes.verified === picks ? 'verified' : 'failed', reason };
  }

  /** `seq` is that of its shift's record, once it has begun. */
  progress(seq: number | undefined, { from = 0, limit = DEFAULT_PAGE }: Page): ShiftProgress {
    const summed = ({ picks, outcomes, seconds, picksPerHour }: Tally, results: PickView[]): ShiftProgress => {
      const halted = this.#result?.halted;
      return { picks, done: total(outcomes), outcomes, seconds, picksPerHour, ...this.#waiting, halted, results };
    };
    if (this.#result) {
      const page = this.#result.tasks.slice(from, from + limit);
      return summed(
        this.#result,
        page.map((result) => viewOfPick(result, true)),
      );
    }
    const { picks } = this.#orders;
    const shift = seq === undefined ? undefined : this.#ledger.get(seq);
    const results = picks.slice(from, from + limit).map((pick, offset) => {
      const state = shift?.picks.get(from + offset);
      return viewOfPick(resultOf(from + offset, pick, state, UNDER_WAY), state?.ending !== undefined);
    });
    const endings = [...(shift?.picks.values() ?? [])].map(({ ending }) => ending);
    return summed(tallyOf(picks.length, endings, Math.max(shift?.worked ?? 0, this.#seconds)), results);
  }
}
