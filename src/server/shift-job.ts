import type { Planner } from '../../adapters/ports/planner.ts';
import { count } from '../../adapters/text.ts';
import { breakdown, total } from '../audit/report/text.ts';
import type { OrderedPick } from '../log/records/shift.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { PermittedView } from '../runtime/context/view.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';
import type { Journal } from '../runtime/journal.ts';
import type { Orders } from '../runtime/orders/orders.ts';
import {
  type PickResult,
  resultOf,
  type ShiftEvent,
  type ShiftResult,
  type Tally,
  tallyOf,
} from '../runtime/orders/results.ts';
import { runShift, type ShiftOptions } from '../runtime/orders/shift.ts';
import { type Ledger, openIn, type ShiftState } from '../state/ledger.ts';
import { BOUNDS, type Job, type PickView, type ShiftProgress } from './contract.ts';
import type { Session } from './identity/sessions.ts';
import type { Asked, JobEnd, JobWork } from './jobs.ts';

export interface Page {
  from?: number;
  limit?: number;
}

const DEFAULT_PAGE = 100;
const NOT_WAITING: Pick<ShiftProgress, 'waitingFor' | 'collectable'> = { waitingFor: [], collectable: [] };
const UNDER_WAY = { outcome: 'unknown', reason: '' } as const;

function viewOfPick(
  { pick, line, carton, sku, bay, outcome, reason, task, open }: PickResult,
  hasEnded: boolean,
): PickView {
  return { pick, line, carton, sku, bay, task, open, ...(hasEnded && { outcome, reason }) };
}

/** A list spells names as its author liked, so one who is not shown everything gets only how each line of it ended. */
export function permittedPick(result: PickView, view: PermittedView, isOwn: boolean): PickView {
  if (view.isWhole) return result;
  const { pick, line, outcome, reason, task, open } = result;
  return isOwn ? { ...result, reason: view.redact(reason) } : { pick, line, carton: null, outcome, task, open };
}

function progressOf(
  { picks, outcomes, seconds, picksPerHour }: Tally,
  open: number,
  results: PickView[],
): ShiftProgress {
  return { picks, done: total(outcomes), open, outcomes, seconds, picksPerHour, ...NOT_WAITING, results };
}

/** As the ledger has it. `shift` is absent before the shift has begun. */
export function loggedProgress(
  picks: readonly OrderedPick[],
  shift: ShiftState | undefined,
  { from = 0, limit = DEFAULT_PAGE }: Page,
  seconds = 0,
): ShiftProgress {
  const results = picks.slice(from, from + limit).map((pick, offset) => {
    const state = shift?.picks.get(from + offset);
    return viewOfPick(resultOf(from + offset, pick, state, UNDER_WAY), state?.ending !== undefined);
  });
  const endings = [...(shift?.picks.values() ?? [])].map(({ ending }) => ending);
  const tally = tallyOf(picks.length, endings, Math.max(shift?.worked ?? 0, seconds));
  return progressOf(tally, shift ? openIn(shift).length : picks.length, results);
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

  get result(): ShiftResult | undefined {
    return this.#result;
  }

  get fullBays(): string[] {
    return this.#waiting.waitingFor;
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
  progress(seq: number | undefined, page: Page): ShiftProgress {
    if (!this.#result) {
      const shift = seq === undefined ? undefined : this.#ledger.get(seq);
      return { ...loggedProgress(this.#orders.picks, shift, page, this.#seconds), ...this.#waiting };
    }
    const { from = 0, limit = DEFAULT_PAGE } = page;
    const { tasks, halted } = this.#result;
    const results = tasks.slice(from, from + limit).map((result) => viewOfPick(result, true));
    return { ...progressOf(this.#result, tasks.filter(({ open }) => open).length, results), halted };
  }
}

/** What of a server a shift needs. */
export interface ShiftHost {
  journal: Journal;
  planner: Planner;
  /** By the id of its job. */
  shifts: Map<string, ShiftJob>;
  changed(): void;
}

/** Who works a shift, and the queue in which it waits for them. */
export interface Crew {
  workers: Bridge | Fleet;
  submit(asked: Asked, session: Session, work: JobWork): Job;
}

/** Queues one run of a shift. `resumed` is its record, if its lines come from the log and not from the sender. */
export function queueShift(
  host: ShiftHost,
  crew: Crew,
  session: Session,
  orders: Orders,
  optionsOf: (job: string) => ShiftOptions,
  resumed?: number,
): { job: Job; run: ShiftJob } {
  const { journal, planner, shifts } = host;
  const { ledger } = journal;
  const author = resumed === undefined ? session.identity : ledger.get(resumed)?.record.by;
  const run = new ShiftJob(orders, ledger, author?.name);
  const job = crew.submit({ kind: 'shift', text: orders.name }, session, async (signal, id) => {
    const unlisten = journal.listen(({ type }) => (type === 'collected' || type === 'reconcile') && run.wake());
    const options = optionsOf(id);
    const onProgress = (event: ShiftEvent): void => {
      run.note(event);
      options.onProgress?.(event);
      host.changed();
    };
    return run.end(
      await runShift(crew.workers, orders, session.identity, { ...options, planner, signal, onProgress }).finally(
        unlisten,
      ),
    );
  });
  shifts.set(job.id, run);
  if (shifts.size > BOUNDS.shiftsKept) shifts.delete(shifts.keys().next().value as string);
  return { job, run };
}
