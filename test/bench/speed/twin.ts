// A list of orders on the depot site: the twin, the planner, the authority, the monitor and the log on a real disk.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { loadSite } from '../../../adapters/files/site.ts';
import { openBridge } from '../../../src/app/open.ts';
import { OPERATOR } from '../../safety/support/scene.ts';
import { sharedPath } from '../../support/files.ts';
import { clock, count, figure, report, sized, skip } from './row.ts';

const TARGET = 100;
const ORDERS = sized(40, 8);
/** The others on that site cannot be fetched. */
const CARTONS = ['C-101', 'C-104'];
const DEPOT = sharedPath('sites', 'depot.yaml');

async function workOrders(loaded) {
  const { bays, cartons } = loaded.site;
  const bridge = await openBridge({ site: loaded });
  try {
    for (let order = 0; order < ORDERS; order++) {
      const carton = cartons.find(({ id }) => id === CARTONS[order % CARTONS.length]);
      const bay = bays[Math.floor(order / CARTONS.length) % bays.length];
      const { outcome, reason } = await bridge.run({ carton: carton.id, bay: bay.id }, OPERATOR);
      assert.equal(outcome, 'verified', reason);
      await bridge.collect(carton.id, OPERATOR);
      await bridge.stock(carton, OPERATOR);
    }
    return bridge.truth();
  } finally {
    await bridge.close();
  }
}

const WORK = `The twin with the loop and the log, ${ORDERS} orders on the depot site`;
if (existsSync(DEPOT)) {
  const start = clock();
  const { seconds: simSeconds, violations } = await workOrders(loadSite(DEPOT));
  const seconds = (clock() - start) / 1000;
  assert.deepEqual(violations, []);
  report({
    work: WORK,
    measured: `${figure(seconds)} s, ${figure(simSeconds / seconds)}× real time`,
    peer: `The twin's clock: ${count(Math.round(simSeconds))} s`,
    target: `At least ${TARGET}×`,
    isMet: simSeconds / seconds >= TARGET,
    figures: { seconds, simSeconds },
  });
} else {
  skip(WORK, '../shared/sites/depot.yaml is absent');
}
