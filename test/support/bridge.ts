import { onTestFinished } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { scratchDir } from './files.ts';

export const OPERATOR = { name: 'operator-1', role: 'operator' };

export const box = (left, bottom, right, top) => [
  [left, bottom],
  [right, bottom],
  [right, top],
  [left, top],
];

/** A small hall. The robot faces C-1 from 0.35 m, so arm actions need no drive first. */
export function hall(changes = {}) {
  return parseSite({
    version: 1,
    name: 'hall',
    bounds: [
      [0, 0],
      [9, 6],
    ],
    bays: [{ id: 'bay-1', pose: [1, 4.5, 0] }],
    robots: [{ id: 'picker-1', pose: [2, 2, 0] }],
    cartons: [{ id: 'C-1', pose: [2.9, 2, 0], mass: 5 }],
    ...changes,
  });
}

/** An open bridge that is closed when the test ends, with the records that it writes. */
export async function bridgeOn(site, options = {}) {
  const records = [];
  const bridge = await openBridge({ site, log: scratchDir(), ...options, onRecord: (record) => records.push(record) });
  onTestFinished(() => bridge.close());
  const ofType = (type) => records.filter((record) => record.type === type);
  const propose = (action, identity = OPERATOR) => bridge.propose({ action }, identity);
  return { bridge, records, ofType, propose };
}

export const gapBetween = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
