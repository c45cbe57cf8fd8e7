import { spawnSync } from 'node:child_process';
import { linkSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McapStreamReader } from '@mcap/core';
import { beforeAll, expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { csvCell } from '../../src/audit/report/export/csv.ts';
import { exportLog } from '../../src/audit/report/export/export.ts';
import { verifyReceiptFile } from '../../src/audit/report/export/verify.ts';
import { encounter, nearMissLog } from '../support/encounter.ts';
import { scratchDir } from '../support/files.ts';
import { altered, HOSTILE, recordsIn, writeDay } from './support.ts';

const PYTHON = process.env.PICKBRIDGE_TEST_PYTHON ?? 'python3';
const hasPythonMcap = spawnSync(PYTHON, ['-c', 'import mcap']).status === 0;

let log, damaged, records;
beforeAll(async () => {
  log = await writeDay(join(scratchDir(), 'log'), HOSTILE);
  damaged = altered(log, join(scratchDir(), 'log'), (lines) =>
    lines.map((line) => line.replace('"speed":5', '"speed":1')),
  );
  records = recordsIn(log);
});

async function exported(dir, what, filter = {}) {
  const to = join(scratchDir(), 'out');
  return { result: await exportLog(dir, { what, filter, to }), path: to, bytes: readFileSync(to) };
}

function rowsOf(bytes) {
  const [head, ...rows] = new TextDecoder()
    .decode(bytes)
    .split('\r\n')
    .slice(0, -1)
    .map((line) =>
      [...`${line},`.matchAll(/(?:"((?:[^"]|"")*)"|([^,"]*)),/gy)].map(
        (cell) => cell[1]?.replaceAll('""', '"') ?? cell[2],
      ),
    );
  for (const row of rows) expect(row).toHaveLength(head.length);
  return rows.map((row) => Object.fromEntries(head.map((name, index) => [name, row[index]])));
}

function contentOf(bytes) {
  const reader = new McapStreamReader({ validateCrcs: true });
  reader.append(bytes);
  const all = [];
  for (let record = reader.nextRecord(); record; record = reader.nextRecord()) all.push(record);
  expect(reader.done()).toBe(true);
  const topicOf = (id) => all.find((record) => record.type === 'Channel' && record.id === id).topic;
  const messages = all
    .filter(({ type }) => type === 'Message')
    .map(({ channelId, logTime, data }) => ({
      topic: topicOf(channelId),
      logTime,
      ...JSON.parse(Buffer.from(data).toString()),
    }));
  return { messages, metadata: all.find(({ type }) => type === 'Metadata').metadata };
}

test('the CSV has a row for each action, and no cell that a spreadsheet would run', async () => {
  const rows = rowsOf((await exported(log, 'csv')).bytes);
  expect(rows.map(({ seq }) => Number(seq))).toEqual(
    records.filter(({ type }) => type === 'proposal').map(({ seq }) => seq),
  );
  expect(rows[0]).toMatchObject({
    type: 'navigate',
    outcome: 'verified',
    log_integrity: 'ok',
    operator: expect.stringMatching(/^'=1\+1;'@x"/),
  });
  expect(rows.at(-1)).toMatchObject({ type: 'jog', verdict: 'allow', approver: 'bo' });
  for (const cell of rows.flatMap(Object.values)) expect(cell).not.toMatch(/(^|;)\s*[=+\-@]|[\p{Cc}\u202e]/u);
  expect(rowsOf((await exported(log, 'csv', { operator: 'ben' })).bytes)).toHaveLength(3);
});

test('a number stays a number, and text that looks like a formula does not', () => {
  expect([-1.5, '-1.5', ' =A1', '\t=A1', '＝A1', 'a,"b"', 'C-1'].map(csvCell)).toEqual([
    '-1.5',
    "'-1.5",
    "' =A1",
    '\\u0009=A1',
    "'＝A1",
    '"a,""b"""',
    'C-1',
  ]);
});

test('the MCAP has every pose, in time order, and the carton ends in its bay', async () => {
  const { messages, metadata } = contentOf((await exported(log, 'mcap')).bytes);
  const on = (name) => messages.filter(({ topic }) => topic === name);
  const track = records.filter(({ type }) => type === 'effect').flatMap((effect) => effect.track);
  expect(on('/pose').map(({ pose }) => pose.position.x)).toEqual(expect.arrayContaining(track.map(([, x]) => x)));
  expect(messages.every(({ logTime }, index) => logTime >= (messages[index - 1]?.logTime ?? 0n))).toBe(true);
  const [first, delivered] = [on('/cartons')[0], on('/cartons').at(-2)];
  const idsIn = ({ entities }) => entities.map(({ id }) => id).sort();
  expect(idsIn(delivered)).toEqual(expect.arrayContaining(idsIn(first)));
  const { position } = delivered.entities.find(({ id }) => id === `${HOSTILE}C-1`).cubes[0].pose;
  expect(Math.max(Math.abs(position.x - 1.5), Math.abs(position.y - 4))).toBeLessThan(0.5);
  expect(on('/cartons').at(-1).deletions).toMatchObject([{ id: `${HOSTILE}C-1` }]);
  expect(metadata.get('integrity')).toBe('ok');
});

test('the MCAP shows where a person was while the robot drove', async () => {
  const { log: dir, logged } = await encounter(5, scratchDir());
  const people = contentOf((await exported(dir, 'mcap')).bytes).messages.filter(({ topic }) => topic === '/people');
  const gaps = people.map(({ entities: [{ cubes }] }) => {
    const { x, y } = cubes[0].pose.position;
    return Math.hypot(x - logged.position[0], y - logged.position[1]);
  });
  expect(Math.min(...gaps)).toBeLessThan(0.5);
});

test('the MCAP has the scans of a near miss, each at the time when the robot was there', async () => {
  const { messages } = contentOf((await exported(await nearMissLog(scratchDir()), 'mcap')).bytes);
  const [scans, poses] = ['/scan', '/pose'].map((name) => messages.filter(({ topic }) => topic === name));
  expect(scans.length).toBeGreaterThan(7);
  for (const { logTime, pose, ranges } of scans) {
    const then = poses.findLast((each) => each.logTime <= logTime && each.pose.position.x < 8.9);
    expect(Math.abs(then.pose.position.x - pose.position.x)).toBeLessThan(0.7);
    expect(Math.max(...ranges)).toBeGreaterThan(2);
  }
});

test.skipIf(!hasPythonMcap)("Python's mcap reads it", async () => {
  const { path, bytes } = await exported(log, 'mcap');
  const script = `import json, sys
from mcap.reader import make_reader
with open(sys.argv[1], "rb") as file:
    print(json.dumps([s.name for s, _, m in make_reader(file, validate_crcs=True).iter_messages() if json.loads(m.data) and json.loads(s.data)]))`;
  const names = JSON.parse(spawnSync(PYTHON, ['-c', script, path], { encoding: 'utf8' }).stdout);
  expect(names).toHaveLength(contentOf(bytes).messages.length);
  expect(names).toEqual(expect.arrayContaining(['foxglove.PoseInFrame', 'foxglove.SceneUpdate', 'foxglove.Log']));
});

test('an export of a damaged log says so itself, and no receipt is made', async () => {
  const { result, bytes } = await exported(damaged, 'csv');
  expect(result.ok).toBe(false);
  expect(new Set(rowsOf(bytes).map((row) => row.log_integrity))).toEqual(new Set(['FAILED: integrity.edited']));
  const { messages, metadata } = contentOf((await exported(damaged, 'mcap')).bytes);
  expect(messages[0]).toMatchObject({ topic: '/log', level: 4, message: expect.stringContaining('FAILED') });
  expect(metadata.get('integrity')).toMatch(/^FAILED/);

  const folder = scratchDir();
  await expect(exportLog(damaged, { what: { receipt: 3 }, filter: {}, to: join(folder, 'out') })).rejects.toThrow(
    /do not match/,
  );
  expect(readdirSync(folder)).toEqual([]);
});

test('a receipt verifies alone, and not once it is changed', async () => {
  const { path, bytes } = await exported(log, { receipt: 3 });
  expect(await verifyReceiptFile(path)).toMatchObject({ ok: true, records: records.length, record: records[3] });
  expect(bytes.toString()).not.toMatch(/\u202e/);
  writeFileSync(path, bytes.toString().replace('operator', 'supervisor'));
  expect(await verifyReceiptFile(path)).toEqual({ ok: false, reason: 'The line is not the one that the log signed.' });
});

test('nothing is written into the log, by any name', async () => {
  const links = scratchDir();
  symlinkSync(log, join(links, 'folder'));
  symlinkSync(join(log, 'checkpoint'), join(links, 'file'));
  const write = (to) => exportLog(log, { what: 'csv', filter: {}, to });
  for (const to of [
    join(log, 'checkpoint'),
    join(log, 'new.jsonl'),
    join(links, 'folder', 'new.csv'),
    join(links, 'file'),
  ]) {
    await expect(write(to)).rejects.toThrow(/would change the log/);
  }
  linkSync(join(log, 'checkpoint'), join(links, 'hard'));
  await write(join(links, 'hard'));
  await expect(write(join(links, 'missing', 'out.csv'))).rejects.toThrow(/no such file or folder/);
  expect((await auditLog(log, { integrityOnly: true })).ok).toBe(true);
});
