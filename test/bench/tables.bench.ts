// DuckDB on the tables of many logs, beside the audit's own counts. After `npm run build`:
// PICKBRIDGE_TEST_PYTHON=PYTHON_WITH_DUCKDB npx tsx test/bench/tables.bench.ts [LOGS] [RECORDS_EACH]
import './home.ts';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { loadSite } from '../../adapters/files/site.ts';
import { packagedFile } from '../../adapters/package.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { writeLongLog } from '../audit/long-log.ts';
import { key, rewrite } from '../log/support.ts';
import { scratchDir } from '../support/files.ts';

const [LOGS = 20, RECORDS = 500_000] = process.argv.slice(2).map(Number);
const ROBOTS = ['picker-1', 'picker-2'];
const [MONDAY, WEEK] = [Date.parse('2026-01-05T00:00:00Z'), 7 * 86_400_000];
const [, QUERY] = /-- Near misses by robot and week\n(.*?);/s.exec(
  readFileSync(packagedFile('docs', 'inquiry.md'), 'utf8'),
);

const originals = [];
for (const id of ROBOTS) {
  const demo = loadSite();
  const site = { ...demo.site, robots: [{ ...demo.site.robots[0], id }] };
  originals.push(await writeLongLog(scratchDir(), RECORDS, { ...demo, site }));
}

// Each log is one robot's week: a signed copy with that week's times, and random gaps to people.
const logs = Array.from({ length: LOGS }, (_, index) => {
  const { dir: original, records } = originals[index % ROBOTS.length];
  const [dir, start, random] = [
    scratchDir(),
    MONDAY + WEEK * Math.floor(index / ROBOTS.length),
    seedrandom(`${index}`),
  ];
  cpSync(original, dir, { recursive: true, filter: (path) => !path.includes('snapshot') });
  const edit = (record) => {
    if (record.nearestPerson) record.nearestPerson.distance = Math.round(300 + 3700 * random()) / 1000;
    return Object.assign(record, { time: new Date(start + 500 * record.seq).toISOString() });
  };
  rewrite(dir, { edit, signer: key });
  return { dir, records, robot: ROBOTS[index % ROBOTS.length], week: new Date(start).toISOString().slice(0, 10) };
});

const folder = join(scratchDir(), 'tables');
const began = performance.now();
const flags = ['--format', 'parquet', '-o', folder, '--key', key.verifier.text];
execFileSync(process.execPath, [packagedFile('dist', 'cli.js'), 'export', ...logs.map(({ dir }) => dir), ...flags]);
const total = logs.reduce((sum, { records }) => sum + records, 0);
console.log(`exported ${total} records in ${((performance.now() - began) / 1000).toFixed(0)} s`);

const script = `import duckdb, json, sys, time
began = time.perf_counter()
rows = duckdb.sql(sys.argv[1]).fetchall()
print(json.dumps([time.perf_counter() - began, rows]))`;
const python = process.env.PICKBRIDGE_TEST_PYTHON ?? 'python3';
const [seconds, rows] = JSON.parse(execFileSync(python, ['-c', script, QUERY], { cwd: folder }));
console.log(`DuckDB gave ${rows.length} rows in ${seconds.toFixed(3)} s`);

for (const { dir, records, robot, week } of logs) {
  const { nearMisses } = (await readLog(dir, { records, findings: [] }, { filter: {} })).summary;
  assert.equal(rows.find((row) => row[0] === robot && row[1] === week)?.[2], nearMisses);
}
console.log(`each count is the audit's: ${rows.reduce((sum, row) => sum + row[2], 0)} near misses in all`);
