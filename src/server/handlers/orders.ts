import { acceptOrder, OrderClashError, ordersInLine } from '../../runtime/orders/order-book.ts';
import { openIn, verifiedIn } from '../../state/ledger.ts';
import { BOUNDS, type OrderResult, type OrderView } from '../contract.ts';
import type { Hub } from '../hub.ts';
import { blaming, Refused } from '../refused.ts';
import type { Call, Handlers } from './handler.ts';

const DEFAULT_PAGE = 100;
/** For each server, the end of the last order's acceptance. */
const lines = new WeakMap<Hub, Promise<unknown>>();

function viewOf({ journal: { ledger }, dispatcher }: Hub, reference: string): OrderView {
  const known = ledger.referenced(reference);
  if (!known) throw new Refused('not-found', 'There is no order with this reference.', 'params.reference');
  const shift = ledger.get(known.seq);
  const status = (shift && dispatcher.statusOf(shift)) ?? (known.isCancelled ? 'cancelled' : 'done');
  const counts = shift && { picks: shift.ordered.length, open: openIn(shift).length, verified: verifiedIn(shift) };
  return { reference, seq: known.seq, status, priority: shift?.order?.priority, ...counts };
}

/** What the sender is told must still hold after a crash. */
async function durably<T>({ journal }: Hub, answer: T): Promise<T> {
  await journal.log.sync().catch((error: Error) => {
    throw new Refused('unavailable', error.message);
  });
  return answer;
}

async function accept({ hub, station: { bridge }, identity, body }: Call<'submitOrder'>): Promise<void> {
  const { dispatcher } = hub;
  await durably(hub, undefined);
  if (!bridge.journal.ledger.referenced(body.reference) && dispatcher.view.open >= BOUNDS.ordersOpen)
    throw new Refused('queue-full', `${BOUNDS.ordersOpen} orders are open already. Try again when some are done.`);
  await blaming('body.lines', () => acceptOrder(bridge, body, identity)).catch((error: unknown) => {
    throw error instanceof OrderClashError ? new Refused('conflict', error.message) : error;
  });
  dispatcher.wake();
}

export const orderHandlers = {
  async submitOrder(call) {
    const { hub, body } = call;
    const accepted = (lines.get(hub) ?? Promise.resolve()).then(() => accept(call));
    lines.set(
      hub,
      accepted.catch(() => {}),
    );
    await accepted;
    await durably(hub, undefined);
    return viewOf(hub, body.reference);
  },
  listOrders: ({ hub, station, identity }) => ({
    orders: ordersInLine(hub.journal).map(({ record }) => viewOf(hub, record.name)),
    held: station.view(identity).redact(hub.dispatcher.view.held),
  }),
  getOrder: ({ hub, params }) => viewOf(hub, params.reference),
  cancelOrder({ hub, identity, params: { reference } }) {
    const shift = hub.journal.ledger.get(viewOf(hub, reference).seq);
    if (shift) hub.dispatcher.cancel(shift, identity);
    return durably(hub, viewOf(hub, reference));
  },
  resumeOrders({ hub, station, identity }) {
    const obstacle = hub.dispatcher.release();
    if (obstacle !== undefined)
      throw new Refused('conflict', `The orders stay held: ${station.view(identity).redact(obstacle)}.`);
    hub.changed();
    return hub.dispatcher.view;
  },

  async orderResults({ hub, station, identity, query: { after = -1, limit = DEFAULT_PAGE } }) {
    const { head } = hub.records;
    await durably(hub, undefined);
    const results: OrderResult[] = [];
    let next = after;
    for await (const record of hub.records.after(after)) {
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
