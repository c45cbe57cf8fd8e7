import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { readCheckpoint } from '../../src/log/checkpoint.ts';
import { scratchDir } from '../support/files.ts';
import * as log from './support.ts';

const SEGMENT = '000000000000.jsonl';

/** Lists each operation, and fails the one at `failAt`. A failing write gets half of its bytes out. */
function watchedDisk(failAt = -1) {
  const operations = [];
  const step = async (name, run, onFailure) => {
    if (operations.push(name) - 1 !== failAt) return run();
    await onFailure?.();
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  };
  const { quickDisk } = log;
  const disk = {
    async open(path, mode) {
      const name = basename(path);
      const file = await step(`open ${name}`, () => quickDisk.open(path, mode));
      const half = (bytes) => file.append(bytes.subarray(0, bytes.length >> 1));
      return {
        append: (bytes) =>
          step(
            `append ${name}`,
            () => file.append(bytes),
            () => half(bytes),
          ),
        truncate: (size) => step(`truncate ${name}`, () => file.truncate(size)),
        sync: () => step(`sync ${name}`, file.sync),
        close: () => step(`close ${name}`, file.close, file.close),
      };
    },
    rename: (from, to) => step(`rename ${basename(to)}`, () => quickDisk.rename(from, to)),
    remove: (path) => step('remove', () => quickDisk.remove(path)),
    syncFolder: () => step('syncFolder', () => {}),
  };
  return { disk, operations };
}

test('a cut at every byte of the unsigned tail recovers, and every byte is kept', async () => {
  const dir = await log.crashedLog(2);
  const files = log.snapshot(dir);
  const whole = files.get(SEGMENT);
  for (let cut = whole.indexOf('\n') + 1; cut <= whole.length; cut++) {
    const left = whole.subarray(0, cut);
    const kept = left.subarray(0, left.lastIndexOf('\n') + 1);
    const records = kept.toString().split('\n').length - 1;
    const writer = await log.startRun(log.restore(new Map(files).set(SEGMENT, left), dir));
    await log.endRun(writer);
    const { unsigned, torn } = writer.recovery;
    expect(unsigned).toEqual(records > 1 ? [1, records - 1] : undefined);
    const aside = torn ? readFileSync(join(dir, torn.file)) : Buffer.alloc(0);
    expect(Buffer.concat([log.storedBytes(dir).subarray(0, kept.length), aside]).equals(left)).toBe(true);
    expect(await log.audit(dir)).toMatchObject({ ok: true, records: records + 3 });
  }
});

test('a cut in the very first line, or an empty new segment, recovers', async () => {
  const first = log.restore(new Map([[SEGMENT, '{"seq":0,"ty']]));
  const rotated = log.restore(log.snapshot(await log.crashedLog(2)).set('000000000003.jsonl', ''));
  const spread = log.restore(
    log
      .snapshot(await log.crashedLog(2))
      .set('a.jsonl', '{"se')
      .set('b.jsonl', 'q":'),
  );
  for (const dir of [first, rotated, spread])
    expect(log.found(await log.audit(await log.writeRun(dir, 1)))).toEqual([]);
});

test('a deleted checkpoint is never signed over in silence', async () => {
  const dir = await log.closedLog(3);
  const { origin } = readCheckpoint(dir);
  rmSync(join(dir, 'checkpoint'));
  const silent = await log.open(dir);
  silent.append({ type: 'run', format: 1 });
  await silent.checkpoint();
  await silent.close();
  expect(log.found(await log.audit(dir))).toEqual([['checkpoint', null]]);

  const writer = await log.startRun(dir);
  await log.endRun(writer);
  expect(writer.recovery).toEqual({ unsigned: [0, 5], checkpointMissing: true });
  expect(readCheckpoint(dir).origin).toBe(origin);
  expect((await log.audit(dir, { integrityOnly: true })).notes[1]).toMatch(/checkpoint was missing.*records 0 to 5/);
});

test('damage inside the unsigned tail is refused', async () => {
  const dir = await log.crashedLog(4);
  log.editLines(dir, (lines) => lines.splice(2, 1, lines[2].replace('é', 'e')));
  await expect(log.open(dir)).rejects.toThrow(/Record 2 was edited/);
});

test('records are synced before they are signed, and the folder after each new name', async () => {
  const { disk, operations } = watchedDisk();
  const writer = await log.open(scratchDir(), { disk });
  operations.length = 0;
  writer.append({ type: 'run', format: 1 });
  await writer.sync();
  expect(operations).toEqual([
    ...[`open ${SEGMENT}`, 'syncFolder', `append ${SEGMENT}`, `sync ${SEGMENT}`],
    ...['open .draft', 'append .draft', 'sync .draft', 'close .draft', 'rename checkpoint', 'syncFolder'],
  ]);
  await writer.close();
});

test.each(['new', 'torn'])(
  'with a %s log, a disk that fails at any one operation loses nothing synced',
  async (start) => {
    const origin = start === 'new' ? scratchDir() : await log.crashedLog(1);
    if (start === 'torn') appendFileSync(join(origin, SEGMENT), '{"seq":2,"torn');
    const files = log.snapshot(origin);

    for (let failAt = 0; ; failAt++) {
      const dir = log.restore(files, origin);
      const { disk, operations } = watchedDisk(failAt);
      const synced = [];
      let writer = null;
      const failure = await (async () => {
        writer = await log.open(dir, { disk, segmentBytes: 400, checkpointEveryMs: 1e9 });
        await writer.addFile('map.pgm', 'P5');
        writer.append({ type: 'run', format: 1 });
        if (writer.recovery) writer.append({ type: 'recovery', ...writer.recovery });
        for (let step = 0; step < 4; step++) {
          const record = writer.append({ type: 'step', step });
          await (step === 2 ? writer.checkpoint() : writer.sync());
          synced.push(record);
        }
        writer.append({ type: 'close' });
        await writer.close();
        writer = null;
      })().catch((error) => error);
      if (operations.length <= failAt) {
        expect(failAt).toBeGreaterThan(30);
        break;
      }
      expect(failure?.message, operations[failAt]).toMatch(/no space left/);
      if (writer) {
        expect(writer.fault).toBe(failure);
        await expect(writer.sync()).rejects.toBe(failure);
        await expect(writer.close()).rejects.toBe(failure);
        expect(operations.slice(failAt + 1).filter((name) => !name.startsWith('close'))).toEqual([]);
      }

      await log.writeRun(dir, 0);
      const records = log.storedLines(dir).map((line) => JSON.parse(line));
      for (const record of synced) expect(records[record.seq]).toEqual(record);
      expect(log.found(await log.audit(dir))).toEqual([]);
      const named = records.flatMap((record) => Object.keys(record.files ?? {}));
      const aside = [...log.snapshot(dir)].filter(([name]) => name.startsWith('torn-'));
      expect(named).toEqual(expect.arrayContaining(aside.map(([name]) => name)));
      if (start === 'torn') expect(aside.map(([, bytes]) => String(bytes))).toContain('{"seq":2,"torn');
    }
  },
);

test('after a fault a stop can still be appended, and is never called durable', async () => {
  const { disk } = watchedDisk(4);
  const writer = await log.open(scratchDir(), { disk });
  writer.append({ type: 'run', format: 1 });
  await expect(writer.sync()).rejects.toThrow(/no space left/);
  expect(writer.append({ type: 'stop' }).seq).toBe(1);
  await expect(writer.sync()).rejects.toBe(writer.fault);
  await expect(writer.addFile('a', 'b')).rejects.toBe(writer.fault);
  await expect(writer.close()).rejects.toBe(writer.fault);
});
