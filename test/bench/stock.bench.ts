// What a near pick and lint cost with a small and a large stock. After `npm run build`: npx tsx test/bench/stock.bench.ts
import './home.ts';
import { spawnSync } from 'node:child_process';
import { packagedFile } from '../../adapters/package.ts';
import { siteWith } from './stock-site.ts';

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
