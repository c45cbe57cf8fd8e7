// 504 racks with room for 21,168 cartons.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { slotsOf } from '../../safety/space/racks.ts';
import { scratchDir } from '../support/files.ts';

const racks = Array.from({ length: 252 }, (_, index) => [12 + (index % 18) * 10.4, 8 + Math.floor(index / 18) * 6.4])
  .flatMap(([x, y]) => [
    [x, y - 0.6, Math.PI],
    [x, y, 0],
  ])
  .map((pose, index) => ({ id: `R${index}`, pose, size: [8.4, 0.6], slots: 14, levels: [0.1, 0.55, 1] }));

export function siteWith(cartons, changes = {}) {
  const dir = scratchDir();
  const rows = racks.flatMap(slotsOf).map(({ id }, index) => `C-${index},${index % 900},${id},${1 + (index % 7)}`);
  writeFileSync(join(dir, 'stock.csv'), ['carton,sku,location,mass', ...rows.slice(0, cartons)].join('\n'));
  const site = {
    version: 1,
    bounds: [
      [0, 0],
      [200, 100],
    ],
    racks,
    inventory: 'stock.csv',
    bays: [{ id: 'bay-1', pose: [10, 3, 0] }],
    robots: [{ id: 'picker', pose: [13, 4, 0] }],
    ...changes,
  };
  writeFileSync(join(dir, 'site.json'), JSON.stringify(site));
  return join(dir, 'site.json');
}
