import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { readCheckpoint } from '../../src/log/checkpoint.ts';
import { listSegments, segmentName } from '../../src/log/folder.ts';
import { generateSigningKey } from '../../src/log/keys.ts';
import { leafHash } from '../../src/log/merkle.ts';
import { MAX_LINE_BYTES } from '../../src/log/record.ts';
import { scratchDir } from '../support/files.ts';
import * as log from './support.ts';

test('records get their envelope, and a reopened log hands them back', async () => {
  const dir = join(scratchDir(), 'not', 'yet');
  const writer = await log.startRun(dir, { wallClock: () => new Date(0) });
  const record = writer.append({ type: 'step', text: 'a\nb', nothing: null });
  await log.endRun(writer);
  await writer.close();
  const lines = log.storedLines(dir);
  const envelope = { seq: 1, time: '1970-01-01T00:00:00.000Z', prev: leafHash(lines[0]) };
  expect(record).toEqual({ ...envelope, type: 'step', text: 'a\nb', nothing: null });
  expect(() => writer.append({ type: 'late' })).toThrow(/closed/);

  const seen = [];
  const again = await log.open(dir, { onRecord: (each) => seen.push(each) });
  await again.close();
  expect(seen).toEqual(lines.map((line) => JSON.parse(line)));
  expect(seen[0].prev).toBe('0'.repeat(64));
  expect(again.recovery).toBeUndefined();
});

test('a body that would not read back is refused and leaves no trace', async () => {
  const writer = await log.startRun(scratchDir());
  const bodies = [
    { deep: [{ force: Number.NaN }] },
    { speed: Number.NEGATIVE_INFINITY },
    { path: new Float64Array([1, Number.NaN]) },
    { count: 1n },
    { seq: 7 },
    { time: 1 },
    { files: { '../outside': 'a'.repeat(64) } },
    { text: 'x'.repeat(MAX_LINE_BYTES) },
  ];
  for (const body of bodies) expect(() => writer.append({ type: 'bad', ...body })).toThrow();
  await log.endRun(writer);
  expect(await log.audit(writer.dir)).toMatchObject({ ok: true, records: 2 });
});

test('callers that wait together share one sync', async () => {
  const sync = vi.fn(async () => {});
  const disk = { ...log.quickDisk, open: async (...args) => ({ ...(await log.quickDisk.open(...args)), sync }) };
  const writer = await log.startRun(scratchDir(), { disk, checkpointEveryMs: 1e9 });
  await writer.sync();
  sync.mockClear();
  await Promise.all(Array.from({ length: 50 }, () => writer.append({ type: 'step' }) && writer.sync()));
  expect(sync).toHaveBeenCalledTimes(1);
  expect(log.storedLines(writer.dir)).toHaveLength(51);
  await writer.close();
});

test.each([
  ['records', { checkpointEveryRecords: 4, checkpointEveryMs: 1e9 }],
  ['time', { checkpointEveryMs: 5 }],
])('checkpoints come by themselves after so much %s', async (_, options) => {
  const writer = await log.startRun(scratchDir(), options);
  await writer.checkpoint();
  for (let step = 0; step < 4; step++) writer.append({ type: 'step' });
  await vi.waitFor(() => expect(readCheckpoint(writer.dir).size).toBe(5), 60_000);
  await writer.close();
});

test('segments rotate, also after names that someone else chose', async () => {
  const dir = await log.closedLog(20, { segmentBytes: 500 });
  expect(listSegments(dir).length).toBeGreaterThan(5);
  log.replaceSegments(dir, { 'part-zz.jsonl': log.storedBytes(dir) });
  await log.writeRun(dir, 20, { segmentBytes: 500 });
  expect(listSegments(dir)[1]).toBe('part-zz_000000000022.jsonl');
  expect(await log.audit(dir)).toMatchObject({ ok: true, records: 44 });
  for (const previous of ['9.jsonl', 'a_999999999999.jsonl', '000000000005.jsonl']) {
    expect(segmentName(5, previous) > previous).toBe(true);
  }
});

test('a side file is stored once, under a plain name that is never a segment', async () => {
  const writer = await log.startRun(scratchDir());
  const names = ['../../up.yaml', 'orders.jsonl', 'checkpoint', '', `${'é'.repeat(300)}\n`];
  for (const name of names) {
    const [stored, again] = await Promise.all([writer.addFile(name, name), writer.addFile(name, name)]);
    expect(again).toEqual(stored);
    expect(readFileSync(join(writer.dir, stored.name), 'utf8')).toBe(name);
    writer.append({ type: 'step', files: { [stored.name]: stored.sha256 } });
  }
  await log.endRun(writer);
  expect(log.found(await log.audit(writer.dir))).toEqual([]);
});

test.each([
  ['an edit', (dir) => log.editLines(dir, (lines) => lines.splice(3, 1, lines[3].replace('Bü', 'Bu'))), /Record 3 was/],
  ['a deletion', (dir) => log.editLines(dir, (lines) => lines.splice(3, 1)), /skips record 3/],
  ['truncation', (dir) => log.editLines(dir, (lines) => lines.splice(7)), /records 7 to 9/],
  [
    'a cut signed line',
    (dir) => log.replaceSegments(dir, { 'a.jsonl': log.storedBytes(dir).subarray(0, -1) }),
    /record 9/,
  ],
  ['lost segments', (dir) => log.replaceSegments(dir, {}), /records 0 to 9/],
  ['a rebuilt chain', (dir) => log.rewrite(dir, { edit: (record) => ({ ...record, x: 1 }) }), /integrity.root/],
  ["a stranger's signature", (dir) => log.rewrite(dir, { signer: generateSigningKey() }), /not a trusted key/],
  ['an emptied checkpoint', (dir) => writeFileSync(join(dir, 'checkpoint'), ''), /not a checkpoint/],
  [
    'a lost side file',
    (dir) =>
      rmSync(
        join(
          dir,
          [...log.snapshot(dir).keys()].find((name) => /site/.test(name)),
        ),
      ),
    /missing/,
  ],
  [
    'a later format',
    (dir) => log.rewrite(dir, { edit: (record) => ({ ...record, format: 3 }), signer: log.key }),
    /format 3/,
  ],
])('after %s the writer refuses, changes nothing and keeps no lock', async (_, damage, message) => {
  const dir = await log.closedLog();
  const sound = log.snapshot(dir);
  damage(dir);
  const damaged = log.snapshot(dir);
  const choke = () => expect.unreachable();
  const error = await log.open(dir, { onRecord: choke }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(log.snapshot(dir)).toEqual(damaged);
  await (await log.open(log.restore(sound, dir))).close();
});

test("an error from the caller's onRecord comes through", async () => {
  const onRecord = () => JSON.parse('{');
  await expect(log.open(await log.closedLog(), { onRecord })).rejects.toThrow(SyntaxError);
});

test.each([
  ['notes.txt', 'hello'],
  ['orders.jsonl', '{"carton":"C-104"}'],
  ['orders.jsonl', '{"carton":"C-104"}\n'],
])('a folder that holds %s is no log, and is left alone', async (name, content) => {
  const files = new Map([[name, Buffer.from(content)]]);
  const dir = log.restore(files);
  await expect(log.open(dir)).rejects.toThrow(/is not a log folder/);
  await expect(log.open(join(dir, name))).rejects.toThrow(InputError);
  expect(log.snapshot(dir)).toEqual(files);
});

test('a log goes on under a new key, and keeps its origin', async () => {
  const dir = await log.closedLog();
  const { origin } = readCheckpoint(dir);
  const next = generateSigningKey();
  await log.writeRun(dir, 1, { key: next, trustedKeys: [log.key.verifier] });
  expect(await log.audit(dir, { keys: [next.verifier.text] })).toMatchObject({ ok: true, records: 13 });
  expect(readCheckpoint(dir).origin).toBe(origin);
});

test('a writer that logged nothing leaves a folder that can still start a log', async () => {
  const dir = scratchDir();
  await (await log.open(dir)).close();
  expect(existsSync(join(dir, 'checkpoint'))).toBe(false);
  expect((await log.audit(await log.writeRun(dir, 0))).ok).toBe(true);
});
