// What a near pick and lint cost with a small and a large stock. After `npm run build`: npx tsx test/bench/stock.bench.ts
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packagedFile } from '../../adapters/package.ts';
import { slotsOf } from '../../safety/space/racks.ts';
import { scratchDir } from '../support/files.ts';

process.env.PICKBRIDGE_HOME = mkdtempSync(join(tmpdir(), 'pickbridge-stock-'));
process.on('exit', () => rmSync(process.env.PICKBRIDGE_HOME, { recursive: true }));

const racks = Array.from({ length: 252 }, (_, index) => [12 + (index % 18) * 10.4, 8 + Math.floor(index / 18) * 6.4])
  .flatMap(([x, y]) => [
    [x, y - 0.6, Math.PI],
    [x, y, 0],
  ])
  .map((pose, index) => ({ id: `R${index}`, pose, size: [8.4, 0.6], slots: 14, levels: [0.1, 0.55, 1] }));

function siteWith(cartons) {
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
  };
  writeFileSync(join(dir, 'site.json'), JSON.stringify(site));
  return join(dir, 'site.json');
}

const USAGE = 'data:text/javascript,process.on("exit",()=>console.error(JSON.stringify(process.resourceUsage())))';

function cost(...args) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', USAGE, packagedFile('dist', 'cli.js'), ...args], {
    encoding: 'utf8',
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr.trim().split('\n').at(-1));
  const [wall, cpu] = [(performance.now() - start) / 1000, (userCPUTime + systemCPUTime) / 1e6];
  return `exit ${status}, ${wall.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${(maxRSS / 1024).toFixed(0)} MB`;
}

for (const cartons of [200, 20_000]) {
  const site = siteWith(cartons);
  console.log(`${cartons} cartons, a near pick: ${cost('run', 'move C-16 to bay 1', '--site', site)}`);
  console.log(`${cartons} cartons, lint: ${cost('lint', site)}`);
}
