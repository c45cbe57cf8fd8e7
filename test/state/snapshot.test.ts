import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parsePickList } from '../../adapters/files/pick-list.ts';
import { generateSigningKey } from '../../src/log/keys.ts';
import { readRecords } from '../../src/log/reader.ts';
import { formatSnapshot, readSnapshot } from '../../src/log/snapshot.ts';
import { LogState, openHistory, typedRecord } from '../../src/runtime/history.ts';
import { checkOrders } from '../../src/runtime/orders/orders.ts';
import { runShift } from '../../src/runtime/orders/shift.ts';
import { randomShift } from '../audit/random-shift.ts';
import { ann, audit, codesOf, inSeconds, logOptions, recordsOf, session, viewer } from '../audit/support.ts';
import { aisle, dropAt, to } from '../experience/support.ts';
import * as log from '../log/support.ts';
import { repoRoot, scratchDir } from '../support/files.ts';
import { xRay } from './x-ray.ts';

const SNAPSHOT = 'state.snapshot';
const SEGMENT = '000000000000.jsonl';

function copyOf(dir) {
  const copy = scratchDir();
  cpSync(dir, copy, { recursive: true });
  return copy;
}

/** The state that a restart begins with, and how many records it read for that. */
async function restart(dir, options = {}) {
  const apply = vi.spyOn(LogState.prototype, 'apply');
  try {
    const { log: writer, state } = await openHistory(dir, { ...logOptions, ...options });
    await writer.close();
    return { state: xRay(state), read: apply.mock.calls.length };
  } finally {
    apply.mockRestore();
  }
}

function replayed(dir) {
  const copy = copyOf(dir);
  rmSync(join(copy, SNAPSHOT), { force: true });
  return restart(copy);
}

test('the judge sees private fields', () => {
  class Counter {
    #counts = new Map([['a', { n: -0 }]]);
    #last = 'a';
    get last() {
      return this.#counts.get(this.#last);
    }
  }
  expect(xRay(new Counter())).toEqual({ '#counts': [['a', { n: -0 }]], '#last': 'a' });
});

/** Occupied space, a blocked place, a promise and brakes that have run long. */
function blockedAisle(watch = () => {}) {
  const work = async (bridge, propose) => {
    watch(bridge);
    await bridge.promise({ zone: 'aisle-2' }, ann);
    inSeconds(bridge, 2, () => bridge.stop());
    for (let tries = 0; tries < 3; tries++) await propose(to(12, 0.8));
    const { occupied, braking } = bridge.state();
    expect([occupied.length > 0, braking < 1]).toEqual([true, true]);
  };
  return session(work, { site: aisle({ twin: { braking: 0.5, events: [dropAt(8)] } }) });
}

describe('state that is saved and taken up again', () => {
  const AHEAD = 20;
  test.each([
    ['a log with every type of record', () => join(repoRoot, 'test/fixtures/log-b465e64/log')],
    ['a halted shift', () => join(repoRoot, 'test/fixtures/log-halted-shift/log')],
    ['a blocked aisle', () => blockedAisle()],
    ['seed 3', () => randomShift(3)],
  ])('after any record of %s is that of a full replay, and goes on like it', async (_name, logOf) => {
    const dir = await logOf();
    const recordsIn = async () => {
      const records = [];
      for await (const stored of readRecords(dir)) records.push(typedRecord(stored, dir));
      return records;
    };
    const [records, tail] = [await recordsIn(), await recordsIn()];
    const whole = new LogState(dir);
    const moments = records.map((record) => {
      whole.apply(record);
      return { saved: JSON.stringify(whole.save()), state: xRay(whole) };
    });
    for (const [seq, { saved, state }] of moments.entries()) {
      const resumed = new LogState(dir, JSON.parse(saved));
      expect(xRay(resumed), `after record ${seq}`).toEqual(state);
      const next = tail.slice(seq + 1, seq + 1 + AHEAD);
      for (const record of next) resumed.apply(record);
      expect(xRay(resumed), `from record ${seq} on`).toEqual(moments[seq + next.length].state);
    }
  });
});

describe('a restart from a snapshot of the running bridge', () => {
  /** Takes a snapshot after the first record of each type, and keeps the file. */
  function snapshotting(kept) {
    const types = new Set();
    return ({ journal }) =>
      journal.listen(({ type, seq }) => {
        if (types.has(type)) return;
        types.add(type);
        const read = () => ({ type, size: seq + 1, bytes: readFileSync(join(journal.log.dir, SNAPSHOT)) });
        kept.push(journal.snapshot().then(read));
      });
  }

  async function aShift(watch) {
    const dir = await session(async (bridge) => {
      watch(bridge);
      const request = { type: 'request', id: 'job-1', key: '1'.repeat(64), digest: '2'.repeat(64) };
      const list = await parsePickList(Buffer.from('carton,bay\nC-1,1\n'), { name: 'orders.csv' });
      await runShift(bridge, await checkOrders(bridge, list, ann), ann, { request });
      await bridge.report({ metric: 'cpu', value: 99 }, ann);
      await bridge.collect('C-1', ann);
      await bridge.stock({ id: 'C-2', pose: [4, 1, 0] }, ann, { mass: 9 });
      await bridge.emergencyStop(viewer);
    });
    return session((bridge) => bridge.reset(ann), { log: dir });
  }

  test.each([
    ['a shift', aShift],
    ['a blocked aisle', blockedAisle],
    ['seed 1', (watch) => randomShift(1, 2, 6, watch)],
    ['seed 2', (watch) => randomShift(2, 2, 6, watch)],
  ])('in %s reads only the tail, gets the state of a full replay, and passes the audit', async (_name, logOf) => {
    const kept = [];
    const dir = await logOf(snapshotting(kept));
    const whole = await replayed(dir);
    expect(kept.length).toBeGreaterThan(8);
    for (const { type, size, bytes } of await Promise.all(kept)) {
      const copy = copyOf(dir);
      writeFileSync(join(copy, SNAPSHOT), bytes);
      expect((await audit(copy)).findings, `after the ${type}`).toEqual([]);
      expect(await restart(copy), `after the ${type}`).toEqual({ state: whole.state, read: whole.read - size });
    }
  });
});

describe('a snapshot', () => {
  const SMALL_SEGMENTS = { ...logOptions, segmentBytes: 4000 };

  /** A carton on the deck and a latch, then a snapshot, then `close`. `older` is the folder before the latch. */
  async function latchedLog() {
    let older;
    const work = async (bridge, propose) => {
      await propose('pick');
      await bridge.journal.log.checkpoint();
      older = log.snapshot(bridge.logDir);
      await bridge.emergencyStop(viewer);
      await bridge.journal.snapshot();
    };
    return { dir: await session(work, { logOptions: SMALL_SEGMENTS }), older };
  }

  function editBytes(path, edit) {
    writeFileSync(path, edit(readFileSync(path, 'utf8')));
  }

  /** As whoever holds `key` could. */
  function resign(dir, edit, key = log.key) {
    const { head, version, index, state, files } = readSnapshot(dir, [log.key.verifier]);
    const parts = { head, version, index: index(), state: state() };
    edit(parts);
    const draft = { ...parts, index: JSON.stringify(parts.index), state: JSON.stringify(parts.state) };
    writeFileSync(join(dir, SNAPSHOT), formatSnapshot(draft, files(), key));
  }

  const dropLatch = ({ state }) => state.world.robots[0].latches.pop();
  const quietly = () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    return warn;
  };

  test.each([
    ['is missing', (dir) => rmSync(join(dir, SNAPSHOT)), []],
    ['is empty', (dir) => writeFileSync(join(dir, SNAPSHOT), ''), ['integrity.snapshot']],
    ['is cut', (dir) => editBytes(join(dir, SNAPSHOT), (text) => text.slice(0, -9)), ['integrity.snapshot']],
    [
      'is edited',
      (dir) => editBytes(join(dir, SNAPSHOT), (text) => text.replace('"emergency"', '"link"')),
      ['integrity.snapshot'],
    ],
    [
      'ends in a plain checkpoint',
      (dir) => writeFileSync(join(dir, SNAPSHOT), `{}\n{}\n[]\n${readFileSync(join(dir, 'checkpoint'))}`),
      ['integrity.snapshot'],
    ],
    ['is signed by a stranger', (dir) => resign(dir, dropLatch, generateSigningKey()), ['integrity.snapshot']],
    [
      "is another log's",
      async (dir) => cpSync(join((await latchedLog()).dir, SNAPSHOT), join(dir, SNAPSHOT)),
      ['integrity.snapshot'],
    ],
    ["is another release's", (dir) => resign(dir, (parts) => dropLatch(Object.assign(parts, { version: '9' }))), []],
    ['names segments that were since joined', (dir) => log.editLines(dir, () => {}), []],
  ])('that %s is passed over for the whole log', async (_name, spoil, codes) => {
    quietly();
    const { dir } = await latchedLog();
    const whole = await replayed(dir);
    await spoil(dir);
    expect(codesOf(await audit(dir))).toEqual(codes);
    expect(await restart(dir)).toEqual(whole);
    await session(async (bridge) => expect(bridge.latches()).toHaveLength(1), { log: dir });
    expect((await audit(dir)).findings).toEqual([]);
  });

  test.each([
    ['a latch dropped', dropLatch, 'authority.snapshot', /latches.length is 0, not 1/],
    ['a load dropped', ({ state }) => delete state.world.robots[0].load, 'authority.snapshot', /load is absent/],
    ['a false index', ({ index }) => index.bookmarks[0].offset++, 'integrity.snapshot', /offset is 1, not 0/],
  ])('that the key holder has signed with %s fails the audit', async (_name, edit, code, says) => {
    const { dir } = await latchedLog();
    resign(dir, edit);
    expect((await audit(dir)).findings).toMatchObject([{ code, message: expect.stringMatching(says) }]);
  });

  test('shows that the records under it were rolled back', async () => {
    const { dir, older } = await latchedLog();
    log.restore(new Map([...older, [SNAPSHOT, readFileSync(join(dir, SNAPSHOT))]]), dir);
    expect(codesOf(await audit(dir))).toEqual(['integrity.rollback']);
    await expect(restart(dir)).rejects.toThrow(/rolled back.*remove state.snapshot/);
  });

  test.each([
    ['an old segment is edited', (dir) => editBytes(join(dir, SEGMENT), (text) => text.replace('"2', '"1')), 'edited'],
    ['it is removed', (dir) => rmSync(join(dir, SEGMENT)), 'gap'],
    [
      'the last segment is edited',
      (dir) => {
        const [name] = [...log.snapshot(dir)].find(([each, bytes]) => /jsonl$/.test(each) && bytes.includes('"latch"'));
        editBytes(join(dir, name), (text) => text.replace('stop by vic', 'stop by bob'));
      },
      'edited',
    ],
    [
      'a side file is edited',
      (dir) => editBytes(join(dir, recordsOf(dir)[0].source.setup), (text) => `${text} `),
      'file',
    ],
  ])('does not let a restart go on if %s', async (_name, spoil, code) => {
    const { dir } = await latchedLog();
    spoil(dir);
    await expect(restart(dir)).rejects.toThrow(`integrity.${code}`);
  });

  test('leaves the writer watching the segments that it has not read', async () => {
    const { dir } = await latchedLog();
    const { log: writer } = await openHistory(dir, logOptions);
    onTestFinished(() => writer.close().catch(() => {}));
    const path = join(dir, SEGMENT);
    editBytes(path, (text) => text);
    await writer.check();
    expect(writer.fault).toBeUndefined();
    editBytes(path, (text) => text.replace('"2', '"1'));
    await vi.waitUntil(() => writer.check().then(() => writer.fault), { timeout: 60_000 });
    expect(writer.fault.message).toMatch(/jsonl was edited/);
  });

  test('is signed anew after a rotation, so that an auditor needs only the new key', async () => {
    const { dir } = await latchedLog();
    const key = generateSigningKey();
    await session(async () => {}, { log: dir, logOptions: { ...logOptions, key, trustedKeys: [log.key.verifier] } });
    expect((await audit(dir, { keys: [key.verifier.text] })).findings).toEqual([]);
  });

  test('that cannot be written is a warning, and the log goes on', async () => {
    const warn = quietly();
    const rename = (from, to) =>
      to.endsWith(SNAPSHOT) ? Promise.reject(new Error('no space')) : log.quickDisk.rename(from, to);
    const work = async (bridge, propose) => {
      await bridge.journal.snapshot();
      expect((await propose('pick')).outcome).toBe('verified');
    };
    const dir = await session(work, { logOptions: { ...logOptions, disk: { ...log.quickDisk, rename } } });
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/No snapshot was saved.*no space/));
    expect((await audit(dir)).findings).toEqual([]);
  });

  test('is taken unasked once the log has grown by 2 MiB, and then at its close too', async () => {
    let killed;
    const dir = await session(async ({ journal }) => {
      const note = 'x'.repeat(2000);
      for (let count = 0; count < 1200; count++) journal.record({ type: 'restore', by: ann, subject: 'braking', note });
      await journal.log.checkpoint();
      await journal.log.check();
      killed = copyOf(journal.log.dir);
    });
    const { head } = readSnapshot(killed, [log.key.verifier]);
    expect(head.size).toBeGreaterThan(900);
    expect((await restart(killed)).read).toBe(recordsOf(killed).length - head.size);
    expect((await restart(dir)).read).toBe(0);
  });
});
