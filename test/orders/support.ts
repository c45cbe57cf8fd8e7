import { parsePickList } from '../../adapters/files/pick-list.ts';
import { builtInPlanner } from '../../src/planning/built-in/built-in.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { hall, OPERATOR } from '../support/bridge.ts';
import { standingIn } from '../support/stages.ts';

export const listOf = (text, partial) => parsePickList(Buffer.from(text), { name: 'list', partial });

/** Three cartons of one SKU and one of another. `bay-2` has room for one. */
export function store(truths = {}, changes = {}) {
  const carton = (id, sku, y) => ({ id, sku, pose: [3.9, y, 0], mass: 2, ...(truths[id] && { twin: truths[id] }) });
  return hall({
    bounds: [
      [0, 0],
      [4.5, 6],
    ],
    bays: [
      { id: 'bay-1', pose: [1, 4.5, 0] },
      { id: 'bay-2', pose: [1, 1, 0], size: [0.55, 0.55] },
    ],
    robots: [{ id: 'picker-1', pose: [2.9, 2, 0] }],
    cartons: [carton('C-1', '007', 2), carton('C-2', '007', 3), carton('C-3', '007', 4), carton('C-4', 'X', 5)],
    ...changes,
  });
}

export async function work(bridge, text, { partial, newShift, identity = OPERATOR, ...options } = {}) {
  const orders = await checkOrders(bridge, await listOf(text, partial), identity, { partial, newShift });
  return runShift(bridge, orders, identity, options);
}

/** The built-in planner, unless `givesUp` says otherwise. */
export const faltering = (givesUp) => ({
  name: 'faltering',
  begin() {
    const next = builtInPlanner.begin();
    return async (context) => (givesUp(context) ? { end: 'failed', reason: 'it gave up' } : next(context));
  },
});

export const outcomesOf = ({ tasks }) => tasks.map(({ carton, outcome }) => `${carton} ${outcome}`);

/** By the twin's truth. */
export const cartonsIn = (bridge, bay) =>
  standingIn(
    bridge.truth(),
    bridge.site.bays.find(({ id }) => id === bay),
  );
