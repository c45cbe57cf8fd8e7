import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { listSegments } from '../../src/log/folder.ts';
import { scratchDir } from '../support/files.ts';
import * as log from './support.ts';

const first = (dir) => join(dir, listSegments(dir)[0]);
const live = (dir) => join(dir, listSegments(dir).at(-1));
const sideFile = (dir) =>
  join(
    dir,
    fs.readdirSync(dir).find((name) => name.endsWith('site.yaml')),
  );
const keptIn = ({ message }) => /is kept in (.+?)\.( |$)/.exec(message)[1];
const typesIn = (dir) => log.storedLines(dir).map((line) => JSON.parse(line).type);

function overwrite(path) {
  const { atime, mtime } = fs.statSync(path);
  fs.writeFileSync(path, 'X', { flag: 'r+' });
  fs.utimesSync(path, atime, mtime);
}

function replace(path) {
  fs.copyFileSync(path, `${path}~`);
  fs.renameSync(`${path}~`, path);
}

/** A second run, over several segments, and the folder as it was a moment before. */
async function running(options = {}) {
  const settings = { segmentBytes: 1000, checkpointEveryMs: 1e9, ...options };
  const writer = await log.startRun(await log.closedLog(12, { segmentBytes: 1000 }), settings);
  onTestFinished(() => writer.close().catch(() => {}));
  await writer.checkpoint();
  const older = log.snapshot(writer.dir);
  writer.append({ type: 'decision' });
  await writer.checkpoint();
  return { writer, dir: writer.dir, older };
}

/** What is done, what the fault says, and whether the writer still holds all of the log. */
const CHANGES = [
  ['the live segment is deleted', (dir) => fs.rmSync(live(dir)), /jsonl was removed/, true],
  ['it is emptied', (dir) => fs.truncateSync(live(dir)), /jsonl was cut from \d+ to 0 bytes/, false],
  ['it loses a byte', (dir) => fs.truncateSync(live(dir), fs.statSync(live(dir)).size - 1), /was cut/, true],
  ['it is replaced, as by sed -i', (dir) => replace(live(dir)), /jsonl was replaced/, true],
  ['it is edited in place, with its size and time kept', (dir) => overwrite(live(dir)), /jsonl was edited/, false],
  ['it is added to', (dir) => fs.appendFileSync(live(dir), '{}\n'), /jsonl was added to/, true],
  ['an earlier segment is deleted', (dir) => fs.rmSync(first(dir)), /0.jsonl was removed/, true],
  ['it is renamed', (dir) => fs.renameSync(first(dir), join(dir, 'old')), /0.jsonl was removed/, true],
  ['it is edited', (dir) => overwrite(first(dir)), /0.jsonl was edited/, false],
  ['a segment is added', (dir) => fs.copyFileSync(first(dir), join(dir, 'copy.jsonl')), /"copy.jsonl" was put/, true],
  ['the checkpoint is deleted', (dir) => fs.rmSync(join(dir, 'checkpoint')), /checkpoint was removed/, true],
  [
    'it is rolled back',
    (dir, older) => fs.writeFileSync(join(dir, 'checkpoint'), older.get('checkpoint')),
    /checkpoint was edited/,
    true,
  ],
  ['a side file is deleted', (dir) => fs.rmSync(sideFile(dir)), /site.yaml was removed/, true],
  ['the folder is deleted', (dir) => fs.rmSync(dir, { recursive: true }), /the folder was removed/, true],
  ['it is renamed', (dir) => fs.renameSync(dir, `${dir}-old`), /the folder was removed/, true],
  [
    'a copy takes its place',
    (dir) => {
      fs.renameSync(dir, `${dir}-old`);
      fs.cpSync(`${dir}-old`, dir, { recursive: true });
    },
    /the folder was replaced/,
    true,
  ],
  [
    'an older copy is written over it',
    (dir, older) => older.forEach((bytes, name) => void fs.writeFileSync(join(dir, name), bytes)),
    /was cut|was edited/,
    true,
  ],
];

describe('a log that is changed under its writer', () => {
  test.each(CHANGES)('%s', async (_name, change, says, isWhole) => {
    const { writer, dir, older } = await running();
    change(dir, older);
    const left = fs.existsSync(dir) && log.snapshot(dir);
    writer.append({ type: 'permit' });
    await expect(writer.sync()).rejects.toThrow(says);
    writer.append({ type: 'latch' });
    await expect(writer.sync()).rejects.toBe(writer.fault);
    const kept = keptIn(writer.fault);
    expect(fs.readFileSync(live(kept), 'utf8')).toMatch(/"permit".*\n.*"latch"/);
    await expect(log.endRun(writer)).rejects.toBe(writer.fault);

    expect(fs.existsSync(dir) && log.snapshot(dir)).toEqual(left);
    expect((await log.audit(kept)).ok).toBe(isWhole);
    if (!isWhole) return;
    expect(typesIn(kept).slice(-5)).toEqual(['run', 'decision', 'permit', 'latch', 'close']);
    expect((await log.audit(await log.writeRun(kept, 1))).ok).toBe(true);
  });

  test.each(CHANGES)('is not sealed if, with nothing left to write, %s', async (_name, change, says) => {
    const { writer, dir, older } = await running();
    change(dir, older);
    await expect(writer.close()).rejects.toThrow(says);
  });

  test('is noticed while nothing is written, down to a side file', async () => {
    const { writer, dir } = await running({ checkpointEveryMs: 5 });
    overwrite(sideFile(dir));
    await vi.waitUntil(() => writer.fault, { timeout: 60_000 });
    expect(writer.fault.message).toMatch(/site.yaml was edited/);
  });

  test('gets back from memory what it lately wrote', async () => {
    const writer = await log.startRun(scratchDir());
    await writer.sync();
    fs.truncateSync(live(writer.dir));
    await expect(log.endRun(writer)).rejects.toThrow(/was cut/);
    expect(await log.audit(keptIn(writer.fault))).toMatchObject({ ok: true, records: 2 });
  });

  test('stays a fault once the change is undone, and a second change makes no second copy', async () => {
    const { writer, dir } = await running();
    fs.renameSync(dir, `${dir}-old`);
    await writer.check();
    const { message } = writer.fault;
    fs.renameSync(`${dir}-old`, dir);
    await expect(writer.sync()).rejects.toThrow(message);
    fs.rmSync(dir, { recursive: true });
    await expect(log.endRun(writer)).rejects.toThrow(message);
    expect((await log.audit(keptIn(writer.fault))).ok).toBe(true);
  });
});

describe('a restart after such a change', () => {
  async function stoppedAfter(change) {
    const { writer, dir, older } = await running();
    change(dir, older);
    writer.append({ type: 'latch' });
    await log.endRun(writer).catch(() => {});
    return { dir, kept: keptIn(writer.fault) };
  }

  test.each([
    ['an older copy', (dir, older) => log.restore(older, dir), ''],
    ['no folder', (dir) => fs.rmSync(dir, { recursive: true }), ''],
    ['the folder under its new name', (dir) => fs.renameSync(dir, `${dir}-old`), '-old'],
  ])(
    'does not go on from %s, and so forget a stop, until the kept log is moved away',
    async (_name, change, suffix) => {
      const { dir, kept } = await stoppedAfter(change);
      await expect(log.open(dir + suffix)).rejects.toThrow(`are in ${kept}`);
      fs.renameSync(kept, scratchDir());
      expect((await log.audit(await log.writeRun(dir + suffix, 0))).ok).toBe(true);
    },
  );

  test('goes on once the kept log is copied back', async () => {
    const { dir, kept } = await stoppedAfter((folder) => fs.rmSync(folder, { recursive: true }));
    fs.cpSync(kept, dir, { recursive: true });
    expect(typesIn(await log.writeRun(dir, 0)).slice(-4)).toEqual(['latch', 'close', 'run', 'close']);
  });

  test('goes on from the second kept log, and not the first, if that one went too', async () => {
    const { kept } = await stoppedAfter((dir) => fs.rmSync(live(dir)));
    const writer = await log.startRun(kept);
    await writer.sync();
    fs.writeFileSync(join(kept, 'checkpoint'), '');
    await log.endRun(writer).catch(() => {});
    fs.rmSync(join(kept, 'checkpoint'));
    await expect(log.open(kept)).rejects.toThrow(`are in ${keptIn(writer.fault)}`);
    expect((await log.audit(await log.writeRun(keptIn(writer.fault), 0))).ok).toBe(true);
  });
});

describe('a change in the middle of a write', () => {
  /** Calls `meddle` once, just after the next such operation on a file. */
  function meddledDisk() {
    const next = {};
    const then = (name, run) => async (argument) => {
      await run(argument);
      const meddle = next[name];
      next[name] = undefined;
      meddle?.();
    };
    const open = async (...args) => {
      const file = await log.quickDisk.open(...args);
      return { ...file, append: then('append', file.append), sync: then('sync', file.sync) };
    };
    return { next, disk: { ...log.quickDisk, open } };
  }

  test.each([1, 40])('fails that very sync, and each of its %i records is kept once', async (count) => {
    const { next, disk } = meddledDisk();
    const { writer, dir } = await running({ disk });
    next.sync = () => fs.rmSync(dir, { recursive: true });
    for (let step = 0; step < count; step++) writer.append({ type: 'permit' });
    await expect(writer.sync()).rejects.toThrow(/was removed/);
    await expect(writer.close()).rejects.toBe(writer.fault);
    expect(await log.audit(keptIn(writer.fault))).toMatchObject({ ok: true, records: 16 + count });
  });

  test.each([
    ['closing', 1],
    ['the next segment', 40],
  ])('that the write itself hides is found by %s', async (_name, count) => {
    const { next, disk } = meddledDisk();
    const { writer, dir } = await running({ disk });
    next.append = () => overwrite(live(dir));
    for (let step = 0; step < count; step++) writer.append({ type: 'permit' });
    await expect(writer.close()).rejects.toThrow(/jsonl was edited/);
  });
});

test('what leaves the bytes as they are is no fault: a backup, new times or modes, a note in the folder', async () => {
  const { writer, dir } = await running();
  const backup = scratchDir();
  for (const name of fs.readdirSync(dir)) {
    fs.linkSync(join(dir, name), join(backup, name));
    fs.chmodSync(join(dir, name), 0o640);
    fs.utimesSync(join(dir, name), 1, 1);
  }
  fs.writeFileSync(join(dir, 'notes.txt'), 'checked');
  await log.endRun(writer);
  expect([writer.fault, (await log.audit(dir)).ok]).toEqual([undefined, true]);
});

describe('where records are kept', () => {
  const withEnvironment = (values) => {
    for (const [name, value] of Object.entries(values)) vi.stubEnv(name, value);
    onTestFinished(() => vi.unstubAllEnvs());
  };

  test('a disk that fails leaves those that it did not take, and no copy of the log', async () => {
    let isFull = false;
    const open = async (...args) => {
      const file = await log.quickDisk.open(...args);
      return { ...file, append: (bytes) => (isFull ? Promise.reject(new Error('disk full')) : file.append(bytes)) };
    };
    const { writer } = await running({ disk: { ...log.quickDisk, open } });
    isFull = true;
    writer.append({ type: 'permit' });
    await expect(writer.sync()).rejects.toThrow(/disk full/);
    await expect(log.endRun(writer)).rejects.toBe(writer.fault);
    expect(typesIn(keptIn(writer.fault))).toEqual(['permit', 'close']);
  });

  test('if the home folder cannot take them, the temporary folder does', async () => {
    const { writer, dir } = await running();
    const temporary = scratchDir();
    withEnvironment({ PICKBRIDGE_HOME: first(dir), TMPDIR: temporary });
    fs.rmSync(live(dir));
    await expect(log.endRun(writer)).rejects.toThrow(temporary);
    expect((await log.audit(keptIn(writer.fault))).ok).toBe(true);
  });

  test('if nothing can, the fault says so', async () => {
    const { writer, dir } = await running();
    withEnvironment({ PICKBRIDGE_HOME: first(dir), TMPDIR: first(dir) });
    fs.rmSync(live(dir));
    await expect(log.endRun(writer)).rejects.toThrow(/was removed.*could not be kept/);
    expect(writer.fault.message).not.toMatch(/is kept/);
  });

  test('if that place goes too, the fault no longer promises it', async () => {
    const { writer, dir } = await running();
    fs.rmSync(live(dir));
    await writer.check();
    const kept = keptIn(writer.fault);
    fs.renameSync(kept, `${kept}-gone`);
    await expect(log.endRun(writer)).rejects.toThrow(/could not be kept/);
  });
});
