import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeReceipt, verifyReceipt } from '../../src/log/receipt.ts';
import { formatSnapshot, readSnapshot } from '../../src/log/snapshot.ts';
import { scratchDir } from '../support/files.ts';
import * as log from './support.ts';

const OPTIONS = { segmentBytes: 50_000, checkpointEveryMs: 1e9 };

/** A log of so many records, with a snapshot near its end. */
async function logOf(records) {
  const writer = await log.startRun(scratchDir(), OPTIONS);
  for (let seq = 1; seq < records - 1; seq++) writer.append({ type: 'note', text: 'é'.repeat(seq % 7) });
  await writer.snapshot('1', () => ({}));
  await log.endRun(writer);
  return writer.dir;
}

async function resumed(dir) {
  const read = [];
  const resumer = { version: '1', resume() {} };
  const writer = await log.open(dir, { ...OPTIONS, resumer, onRecord: ({ type }) => read.push(type) });
  onTestFinished(() => writer.close().catch(() => {}));
  expect(read).toEqual(['close']);
  return writer;
}

async function recordsFrom({ archive }, first) {
  const records = [];
  for await (const { record } of archive.from(first)) records.push(record);
  return records;
}

test.each([3, 512, 513, 1536, 2700])(
  'in a log of %i records, the index gives what a pass over all of it gives',
  async (size) => {
    const writer = await resumed(await logOf(size));
    const stored = log.storedLines(writer.dir).map((line) => JSON.parse(line));
    for (const seq of [0, 1, 511, 512, 1023, 1024, 2047, 2560, size - 1].filter((each) => each < size)) {
      const receipt = await writer.receipt(seq);
      expect(receipt).toEqual(await makeReceipt(writer.dir, seq));
      expect(verifyReceipt(receipt, [log.key.verifier])).toMatchObject({ ok: true, record: stored[seq] });
      expect(await recordsFrom(writer, seq)).toEqual(stored.slice(seq));
    }
    await expect(writer.receipt(size)).rejects.toThrow(/no signed record/);
  },
);

test('records that are not on disk yet are found, also across the end of a block', async () => {
  const writer = await resumed(await logOf(510));
  const added = Array.from({ length: 5 }, () => writer.append({ type: 'note' }));
  expect(await recordsFrom(writer, 510)).toEqual(added);
});

/** Changes a record as a failing disk does, without a trace in the file's times. */
async function rotted() {
  const dir = await logOf(1500);
  const name = '000000000000.jsonl';
  const { head, version, index, files } = readSnapshot(dir, [log.key.verifier]);
  writeFileSync(join(dir, name), readFileSync(join(dir, name), 'utf8').replace('"note"', '"nose"'));
  const { ino, ctimeNs, mtimeNs } = statSync(join(dir, name), { bigint: true });
  const known = files().map((file) => (file.name === name ? { ...file, stamp: `${ino}:${ctimeNs}:${mtimeNs}` } : file));
  const draft = { head, version, index: JSON.stringify(index()), state: '{}' };
  writeFileSync(join(dir, 'state.snapshot'), formatSnapshot(draft, known, log.key));
  return resumed(dir);
}

test('a record that has rotted under a snapshot is not given out, and is a fault of the log', async () => {
  const writer = await rotted();
  expect(await recordsFrom(writer, 600)).toHaveLength(900);
  expect(await recordsFrom(writer, 1)).toEqual([]);
  expect(writer.fault.message).toMatch(/records 0 to 511 was changed/);
});

test('nor is it proved', async () => {
  const writer = await rotted();
  await expect(writer.receipt(1)).rejects.toThrow(/do not match its checkpoint/);
  expect(writer.wasChanged).toBe(true);
});
