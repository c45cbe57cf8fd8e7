import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { exportTables } from '../../src/audit/report/export/parquet.ts';
import { earlierRows } from '../../src/audit/report/export/table-file.ts';
import { TABLES } from '../../src/audit/report/export/tables.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { bridgeOn, hall, OPERATOR } from '../support/bridge.ts';
import { encounter } from '../support/encounter.ts';
import { scratchDir } from '../support/files.ts';
import { altered, recordsIn } from './support.ts';

const PYTHON = process.env.PICKBRIDGE_TEST_PYTHON ?? 'python3';
const hasDuckDb = spawnSync(PYTHON, ['-c', 'import duckdb']).status === 0;
const MANUAL = readFileSync('docs/inquiry.md', 'utf8');
const CARELESS = { people: { speed: 0.01, margin: 0.01 } };
const TOO_FAST = { type: 'jog', speed: 9, turnRate: 0, duration: 0.1 };

async function work(log, intent) {
  const { bridge, propose } = await bridgeOn(hall(), { log });
  if (intent) expect((await bridge.run(intent, OPERATOR)).outcome).toBe('verified');
  await propose(TOO_FAST);
  await bridge.close();
  return log;
}

async function rowsIn(folder, table) {
  const rows = [];
  for await (const row of earlierRows(folder, table)) rows.push(row);
  return rows;
}

const statuses = async (...given) => (await exportTables(...given)).map(({ status }) => status);

it.skipIf(!hasDuckDb)("gives DuckDB the audit's counts, by the manual's queries", async () => {
  const logs = [await work(scratchDir(), 'move C-1 to bay 1')];
  for (const seed of [4, 5, 9, 11]) logs.push((await encounter(seed, scratchDir(), CARELESS)).log);
  const folder = scratchDir();
  await exportTables(logs, folder);
  const queries = [...MANUAL.matchAll(/```sql\n(.*?)```/gs)].map(([, query]) => query);
  const script = 'import duckdb, json, sys; print(json.dumps([duckdb.sql(each).fetchall() for each in sys.argv[1:]]))';
  const { stdout, stderr } = spawnSync(PYTHON, ['-c', script, ...queries], { cwd: folder, encoding: 'utf8' });
  expect(stderr).toBe('');
  const [misses, rules, custody] = JSON.parse(stdout);

  const summaries = await Promise.all(
    logs.map(async (log) => (await readLog(log, await auditLog(log), { filter: {} })).summary),
  );
  const nearMisses = summaries.reduce((sum, each) => sum + each.nearMisses, 0);
  expect(nearMisses).toBeGreaterThan(0);
  expect(misses.reduce((sum, row) => sum + row[2], 0)).toBe(nearMisses);
  expect(Object.fromEntries(rules)).toEqual(
    Object.fromEntries(summaries[0].denials.map(({ rule, count }) => [rule, count])),
  );
  expect(custody.map(([event, , bay, dir]) => [event, bay, dir])).toEqual([
    ['picked', null, logs[0]],
    ['set down', 'bay-1', logs[0]],
  ]);
  expect(recordsIn(logs[0])[custody[1][4]].setDown.id).toBe('C-1');
});

it('adds only what is new, and takes no log that is damaged or rolled back', async () => {
  const [first, second, copy, folder] = [
    await work(scratchDir()),
    await work(scratchDir()),
    scratchDir(),
    scratchDir(),
  ];
  expect(await statuses([first, first], folder)).toEqual(['added', 'unchanged']);
  const { ino } = statSync(join(folder, 'steps.parquet'));
  expect([await statuses([first], folder), statSync(join(folder, 'steps.parquet')).ino]).toEqual([['unchanged'], ino]);
  const kept = await rowsIn(folder, 'steps');
  const damaged = altered(second, join(scratchDir(), 'log'), (lines) =>
    lines.map((line) => line.replace('"speed":9', '"speed":1')),
  );
  expect(await statuses([damaged, scratchDir(), second], folder)).toEqual(['refused', 'refused', 'added']);
  expect(await rowsIn(folder, 'steps')).toEqual([...kept, expect.objectContaining({ verdict: 'deny' })]);

  cpSync(first, copy, { recursive: true });
  expect(await statuses([await work(first)], folder)).toEqual(['updated']);
  expect(await exportTables([copy], folder)).toMatchObject([
    { status: 'refused', findings: [{ code: 'integrity.rollback' }] },
  ]);
  expect([(await rowsIn(folder, 'steps')).length, (await rowsIn(folder, 'logs')).length]).toEqual([3, 2]);
  await expect(exportTables([second], first)).rejects.toThrow('holds a log');
});

it('has each column in the manual', () => {
  for (const [table, columns] of Object.entries(TABLES)) {
    const row = MANUAL.split('\n').find((line) => line.startsWith(`| \`${table}.parquet\``));
    const own = Object.keys(columns).filter((name) => !['log', 'seq', 'time', 'robot'].includes(name));
    expect(own.filter((name) => !row.includes(`\`${name}\``))).toEqual([]);
  }
});
