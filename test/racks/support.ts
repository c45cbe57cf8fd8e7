import { expect } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { hall } from '../support/bridge.ts';

/** From x = 3.6 to 8.4, with its face at y = 1.3. Slot n has its middle at x = 3.3 + 0.6 n. */
export const RACK = { id: 'A', pose: [6, 1, 0], size: [4.8, 0.6], slots: 8, levels: [0.1, 0.6, 1.1] };

export const STOCK = [
  { id: 'C-1', sku: '007', location: 'A-03-2', mass: 4 },
  { id: 'C-2', sku: '008', location: 'A-03-1', mass: 4 },
  { id: 'C-3', sku: '008', location: 'A-03-3', mass: 4 },
  { id: 'C-4', sku: '009', location: 'A-04-2', mass: 4 },
];

export const racked = (changes = {}) =>
  hall({ racks: [RACK], cartons: STOCK, robots: [{ id: 'picker-1', pose: [3, 3.5, 0] }], ...changes });

/** The stock, with some cartons changed. */
export const stockWith = (changes) => STOCK.map((carton) => ({ ...carton, ...changes[carton.id] }));

/** Where the twin really has a carton, worked out apart from the product. */
export function trueLocation(bridge, id) {
  const { cartons, elevations } = bridge.truth();
  const [x, y] = cartons[id];
  const level = RACK.levels.findIndex((height) => Math.abs(height - elevations[id]) < 0.002) + 1;
  return y > 0.7 && y < 1.3 && level > 0 ? `A-0${Math.ceil((x - 3.6) / 0.6)}-${level}` : undefined;
}

export async function expectSound(bridge) {
  expect(bridge.truth().violations).toEqual([]);
  await bridge.close();
  expect((await auditLog(bridge.logDir)).findings).toEqual([]);
}
