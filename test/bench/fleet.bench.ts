// npx tsx test/bench/fleet.bench.ts [ROBOTS,ROBOTS,…] [SEED] [SECONDS]: picks per hour on the soak's warehouse and list.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FLEET_HEAP_GROWTH, limitHeapGrowth } from '../../src/cli/heap.ts';
import { checkOrders, openFleet, parsePickList, runShift } from '../../src/index.ts';
import { sharedPath } from '../support/files.ts';
import { cartonsFor, rowsOf, siteAround } from './soak-site.ts';

const OPERATOR = { name: 'operator-1', role: 'operator' };
/** So many of the robots are also run alone, on the same site. */
const ALONE = 3;

const [counts = '1,10,30', seed = 1, seconds = 900] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'pickbridge-fleet-'));
process.env.PICKBRIDGE_HOME = scratch;
// As the command does for a fleet.
limitHeapGrowth(FLEET_HEAP_GROWTH);
const bytes = readFileSync(sharedPath('data', 'pick-list', 'df_lines.csv'));

/** The list's first lines whose slots differ, as the whole stock has to stand in the racks at once. */
function workFor(robots) {
  const bays = Math.min(40, Math.max(4, robots));
  const rows = rowsOf(bytes, bays);
  const places = [...rows.values()].map(({ place }) => place);
  const loaded = siteAround(places, { robots, bays });
  const lines = [...rows.keys()].map((line) => ({ line, sku: 'any', quantity: 1 }));
  const bySlot = new Map();
  for (const stocked of cartonsFor(
    lines.slice(0, 100 + Math.max(30, seconds / 20) * robots),
    rows,
    loaded.site,
    seed,
  )) {
    const slot = String([stocked.carton.pose, stocked.carton.elevation]);
    if (!bySlot.has(slot)) bySlot.set(slot, stocked);
  }
  const stock = [...bySlot.values()];
  const site = { ...loaded.site, cartons: stock.map(({ carton }) => carton) };
  const twin = { ...loaded.twin, cartons: stock.map(({ carton, truth }) => ({ id: carton.id, ...truth })) };
  const list = site.cartons.map(({ id }) => `${id},${rows.get(Number.parseInt(id.slice(1), 10)).bay}`);
  return { loaded: { ...loaded, site, twin }, list };
}

async function shiftOf(loaded, lines) {
  const [began, cpu] = [performance.now(), process.cpuUsage()];
  const log = process.env.KEEP_LOG ?? mkdtempSync(join(scratch, 'log-'));
  const fleet = await openFleet({ site: loaded, seed: Number(seed), log });
  const list = await parsePickList(Buffer.from(['carton,bay', ...lines].join('\n')), { name: 'list.csv' });
  const over = new AbortController();
  fleet.listen(({ type, at }) => type === 'observation' && at >= seconds && queueMicrotask(() => over.abort('time')));
  const onProgress = ({ result }) =>
    result?.outcome === 'verified' && queueMicrotask(() => fleet.robots[0].collect(result.carton, OPERATOR));
  const orders = await checkOrders(fleet, list, OPERATOR);
  const shift = await runShift(fleet, orders, OPERATOR, { signal: over.signal, onProgress });
  await fleet.close();
  const { violations, seconds: simulated } = fleet.truth();
  const { user, system } = process.cpuUsage(cpu);
  const missed = shift.tasks.filter(({ outcome, open }) => outcome !== 'verified' && !open).length;
  const pace = [(1000 * simulated) / (performance.now() - began), (1e6 * simulated) / (user + system)];
  return { rate: (3600 * shift.outcomes.verified) / simulated, missed, violations, pace };
}

try {
  for (const robots of counts.split(',').map(Number)) {
    const { loaded, list } = workFor(robots);
    const { rate, missed, violations, pace } = await shiftOf(loaded, list);
    const memory = (process.resourceUsage().maxRSS / 1024).toFixed(0);
    console.log(
      `${robots} robots: ${rate.toFixed(1)} picks per hour, ${missed} missed, ${violations.length} violations`,
    );
    console.log(
      `  ${pace[0].toFixed(1)} times real time (${pace[1].toFixed(1)} by CPU time), at most ${memory} MB so far`,
    );
    if (process.env.KEEP_LOG) continue;
    let alone = 0;
    for (let index = 0; index < ALONE; index += 1) {
      const only = [loaded.site.robots[Math.floor((index * robots) / ALONE)]];
      const own = list.slice(Math.floor((index * list.length) / ALONE));
      alone += (await shiftOf({ ...loaded, site: { ...loaded.site, robots: only } }, own)).rate / ALONE;
    }
    console.log(`  with no one in their way: ${(robots * alone).toFixed(1)}`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
