import { onTestFinished } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { checkOrders, openFleet, parsePickList, runShift } from '../../src/index.ts';
import { logOptions } from '../audit/support.ts';
import { OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';

/** Two robots in an open hall, each of which faces a carton from 0.35 m. */
export const HALL = {
  version: 1,
  name: 'hall',
  bounds: [
    [0, 0],
    [9, 7],
  ],
  bays: [
    { id: 'bay-1', pose: [7.5, 1.5, 0] },
    { id: 'bay-2', pose: [7.5, 5.5, 0] },
  ],
  robots: [
    { id: 'r1', pose: [2, 1.5, 0] },
    { id: 'r2', pose: [2, 5.5, 0] },
  ],
  cartons: [
    { id: 'C-1', pose: [2.9, 1.5, 0], mass: 3 },
    { id: 'C-2', pose: [2.9, 5.5, 0], mass: 3 },
  ],
  policy: { people: { presence: 'none' } },
};

export const hallWith = (changes = {}) => parseSite({ ...HALL, ...changes });

export async function fleetOn(site = hallWith(), options = {}) {
  const records = [];
  const fleet = await openFleet({
    site,
    log: scratchDir(),
    logOptions,
    ...options,
    onRecord: (each) => records.push(each),
  });
  onTestFinished(() => fleet.close());
  return { fleet, records, ofType: (type) => records.filter((record) => record.type === type) };
}

export async function workList(fleet, lines, options) {
  const list = await parsePickList(Buffer.from(['carton,bay', ...lines].join('\n')), { name: 'list.csv' });
  return runShift(fleet, await checkOrders(fleet, list, OPERATOR), OPERATOR, options);
}

/** Calls back once, after the first record that passes the test. */
export function atFirst(fleet, test, callback) {
  const unlisten = fleet.listen((record) => {
    if (!test(record)) return;
    unlisten();
    queueMicrotask(() => callback(record));
  });
}

export const isNear = ([x, y], [east, north], within = 0.7) => Math.hypot(x - east, y - north) < within;
