// Works the first lines of a list with coordinates as one shift, and checks the shift's account against the twin's truth.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { cartonsFor, rowsOf, siteAround } from './soak-site.ts';

const OPERATOR = { name: 'operator-1', role: 'operator' };
/** So that the robot meets other cartons than the one that it wants. */
const STOCKED_AHEAD = 8;

/** Stocks each carton by its turn. Many share a place, so one waits until the one before has left. */
function stocker(bridge, supply) {
  const standing = new Map();
  const stocked = new Set();
  return async (_pick, turn) => {
    for (const [ahead, { carton, truth }] of supply.slice(turn, turn + STOCKED_AHEAD).entries()) {
      if (stocked.has(carton.id)) continue;
      const [x, y] = carton.pose;
      const before = standing.get(`${x} ${y} ${carton.elevation}`);
      const pose = bridge.truth().cartons[before];
      if (pose && Math.hypot(pose[0] - x, pose[1] - y) < 0.6) {
        if (ahead > 0) continue;
        await bridge.reconcile({ carton: before, note: 'it was not picked, and its place is needed' }, OPERATOR);
      }
      await bridge.stock(carton, OPERATOR, truth);
      standing.set(`${x} ${y} ${carton.elevation}`, carton.id);
      stocked.add(carton.id);
    }
  };
}

function trueBayOf(bridge, id) {
  const [x, y] = bridge.truth().cartons[id];
  return bridge.site.bays.find(({ pose, size }) =>
    [x, y].every((at, axis) => Math.abs(at - pose[axis]) < size[axis] / 2),
  )?.id;
}

/** Where the shift's results, the list, and what was really taken out of the bays disagree. */
function discrepancies(lines, supply, tasks, collected) {
  const skus = new Map(supply.map(({ carton }) => [carton.id, carton.sku]));
  const verified = tasks.filter(({ outcome }) => outcome === 'verified');
  const cartons = new Set(verified.map(({ carton }) => carton));
  return [
    ...lines.flatMap(({ line, sku, bay, quantity }) => {
      const own = tasks.filter((task) => task.line === line);
      const isWrong = ({ outcome, carton }) =>
        outcome === 'verified' && (skus.get(carton) !== sku || collected.get(carton) !== bay);
      return [
        ...(own.length === quantity ? [] : [`line ${line} has ${own.length} results for ${quantity} cartons`]),
        ...own.filter(isWrong).map(({ carton }) => `line ${line}: ${carton} is not its SKU, or was not in ${bay}`),
      ];
    }),
    ...(cartons.size === verified.length ? [] : ['a carton serves two picks']),
    ...[...collected.keys()].filter((id) => !cartons.has(id)).map((id) => `${id} was in a bay, and is not verified`),
  ];
}

export async function soak(bytes, { lines: count, seed = 1, log, onPick }) {
  const rows = rowsOf(bytes);
  const whole = await parsePickList(bytes, {
    name: 'df_lines.csv',
    columns: { quantity: 'PCS', location: '' },
    bay: '1',
  });
  const lines = whole.lines.slice(0, count).map((line) => ({ ...line, bay: rows.get(line.line).bay }));
  const site = siteAround([...rows.values()].map(({ place }) => place));
  const supply = cartonsFor(lines, rows, site.site, seed);
  const bridge = await openBridge({ site, seed, log });
  const collected = new Map();
  const tally = { fullBays: 0, holdsForPeople: 0 };
  bridge.listen(({ type, holds }) => {
    if (type === 'effect') tally.holdsForPeople += holds.filter(({ cause }) => cause === 'person').length;
  });
  const collect = async (cartons) => {
    for (const id of cartons) {
      collected.set(id, trueBayOf(bridge, id));
      await bridge.collect(id, OPERATOR);
    }
  };

  let shift: Awaited<ReturnType<typeof runShift>>;
  try {
    const expected = supply.map(({ carton }) => carton);
    const orders = await checkOrders(bridge, { ...whole, lines }, OPERATOR, { expected });
    shift = await runShift(bridge, orders, OPERATOR, {
      beforePick: stocker(bridge, supply),
      onFullBay: (_bay, cartons) => {
        tally.fullBays += 1;
        return collect(cartons);
      },
      onProgress: (event) => event.type === 'pick' && onPick?.(event),
    });
    await collect(Object.keys(bridge.truth().cartons).filter((id) => trueBayOf(bridge, id)));
  } finally {
    await bridge.close();
  }
  const { logDir } = bridge;
  return {
    ...tally,
    lines: lines.length,
    shift,
    violations: bridge.truth().violations,
    discrepancies: discrepancies(lines, supply, shift.tasks, collected),
    logBytes: readdirSync(logDir).reduce((sum, name) => sum + statSync(join(logDir, name)).size, 0),
    audit: await auditLog(logDir),
  };
}
