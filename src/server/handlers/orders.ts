import { acceptOrder, OrderClashError, ordersInLine } from '../../runtime/orders/order-book.ts';
import { openIn, verifiedIn } from '../../state/ledger.ts';
import { BOUNDS, type OrderResult, type OrderView } from '../contract.ts';
import { blaming, Refused } from '../refused.ts';
import type { Station } from '../station.ts';
import type { Call, Handlers } from './handler.ts';

const DEFAULT_PAGE = 100;
/** For each station, the end of the last order's acceptance. */
const lines = new WeakMap<Station, Promise<unknown>>();

function viewOf({ bridge, dispatcher }: Station, reference: string): OrderView {
  const { ledger } = bridge.journal;
  const known = ledger.referenced(reference);
  if (!known) throw new Refused('not-found', 'There is no order with this reference.', 'params.reference');
  const shift = ledger.get(known.seq);
  const status = (shift && dispatcher.statusOf(shift)) ?? (known.isCancelled ? 'cancelled' : 'done');
  const counts = shift && { picks: shift.ordered.length, open: openIn(shift).length, verified: verifiedIn(shift) };
  return { reference, seq: known.seq, status, priority: shift?.order?.priority, ...counts };
}

/** What the sender is told must still hold after a crash. */
async function durably<T>({ bridge }: Station, answer: T): Promise<T> {
  await bridge.journal.log.sync().catch((error: Error) => {
    throw new Refused('unavailable', error.message);
  });
  return answer;
}

async function accept({ station, identity, body }: Call<'submitOrder'>): Promise<void> {
  const { bridge, dispatcher } = station;
  await durably(station, undefined);
  if (!bridge.journal.ledger.referenced(body.reference) && dispatcher.view.open >= BOUNDS.ordersOpen)
    throw new Refused('queue-full', `${BOUNDS.ordersOpen} orders are open already. Try again when some are done.`);
  await blaming('body.lines', () => acceptOrder(bridge, body, identity)).catch((error: unknown) => {
    throw error instanceof OrderClashError ? new Refused('conflict', error.message) : error;
  });
  dispatcher.wake();
}

export const orderHandlers = {
  async submitOrder(call) {
    const { station, body } = call;
    const accepted = (lines.get(station) ?? Promise.resolve()).then(() => accept(call));
    lines.set(
      station,
      accepted.catch(() => {}),
    );
    await accepted;
    await durably(station, undefined);
    return viewOf(station, body.reference);
  },
  listOrders: ({ station, identity }) => ({
    orders: ordersInLine(station.bridge.journal).map(({ record }) => viewOf(station, record.name)),
    held: station.view(identity).redact(station.dispatcher.view.held),
  }),
  getOrder: ({ station, params }) => viewOf(station, params.reference),
  cancelOrder({ station, identity, params: { reference } }) {
    const shift = station.bridge.journal.ledger.get(viewOf(station, reference).seq);
    if (shift) station.dispatcher.cancel(shift, identity);
    return durably(station, viewOf(station, reference));
  },
  resumeOrders({ station, identity }) {
    const obstacle = station.dispatcher.release();
    if (obstacle !== undefined)
      throw new Refused('conflict', `The orders stay held: ${station.view(identity).redact(obstacle)}.`);
    station.changed();
    return station.dispatcher.view;
  },

  async orderResults({ station, identity, query: { after = -1, limit = DEFAULT_PAGE } }) {
    const { head } = station.records;
    await durably(station, undefined);
    const results: OrderResult[] = [];
    let next = after;
    for await (const record of station.records.after(after)) {
      if (record.seq > head || results.length >= limit || record.seq - after > BOUNDS.resultsSearched) break;
      next = record.seq;
      if (record.type !== 'orderResult') continue;
      const { seq: cursor, reference, time, line, carton, bay, outcome, reason, task: receipt = cursor } = record;
      const told = station.view(identity).redact({ carton, reason });
      results.push({ cursor, reference, time, line, bay, outcome, receipt, ...told });
    }
    return { results, next, more: next < head };
  },
} satisfies Partial<Handlers>;
