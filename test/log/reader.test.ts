import { appendFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generateSigningKey } from '../../src/log/keys.ts';
import { sha256 } from '../../src/log/merkle.ts';
import { readRecords, readSideFile } from '../../src/log/reader.ts';
import { makeReceipt, verifyReceipt } from '../../src/log/receipt.ts';
import { MAX_LINE_BYTES } from '../../src/log/record.ts';
import { scratchDir } from '../support/files.ts';
import * as log from './support.ts';

async function readAll(dir, options) {
  const records = [];
  for await (const record of readRecords(dir, options)) records.push(record);
  return records;
}

test('lines of any length come back whole across reads and segments', async () => {
  const writer = await log.startRun(scratchDir(), { segmentBytes: 1 << 20 });
  const texts = [1, 100_000, 700_000, 3, 131_000, 0].map((length) => 'é'.repeat(length));
  for (const text of texts) writer.append({ type: 'step', text });
  await log.endRun(writer);
  expect((await readAll(writer.dir)).slice(1, -1).map(({ text }) => text)).toEqual(texts);
  expect((await log.audit(writer.dir, { integrityOnly: true })).ok).toBe(true);
});

test('a half-written line needs more, and a bad one is corrupt', async () => {
  const dir = await log.closedLog(1);
  const segment = join(dir, '000000000000.jsonl');
  appendFileSync(segment, '{"seq":3');
  await expect(readAll(dir)).rejects.toMatchObject({ kind: 'incomplete' });
  expect(await readAll(dir, { allowTorn: true })).toHaveLength(3);
  appendFileSync(segment, '\n');
  await expect(readAll(dir)).rejects.toMatchObject({ kind: 'corrupt', message: expect.stringContaining('Record 3') });
  writeFileSync(segment, Buffer.alloc(MAX_LINE_BYTES + 1));
  await expect(readAll(dir)).rejects.toMatchObject({ kind: 'corrupt' });
  expect(log.found(await log.audit(dir))[0]).toEqual(['malformed', 0]);
});

test('a side file is read only from the folder, and only with the right hash', () => {
  const [dir, elsewhere] = [scratchDir(), scratchDir()];
  for (const folder of [dir, elsewhere]) writeFileSync(join(folder, 'site'), 'text');
  symlinkSync(join(elsewhere, 'site'), join(dir, 'link'));
  const digest = sha256('text');
  expect(String(readSideFile(dir, 'site', digest))).toBe('text');
  expect(() => readSideFile(dir, 'site', sha256('other'))).toThrow(/does not have the hash/);
  expect(() => readSideFile(dir, 'absent', digest)).toThrow(/missing/);
  expect(() => readSideFile(dir, 'link', digest)).toThrow(/is a link/);
  for (const name of ['../x', join(elsewhere, 'site'), '..', '', 'a\\b', 'a\0']) {
    expect(() => readSideFile(dir, name, digest)).toThrow(/not the name of a side file/);
  }
});

test('a receipt for any record verifies alone, and not once it is changed', async () => {
  const dir = await log.closedLog(9, { segmentBytes: 600 });
  const keys = [log.key.verifier];
  for (let index = 0; index < 11; index++) {
    const receipt = JSON.parse(JSON.stringify(await makeReceipt(dir, index)));
    expect(verifyReceipt(receipt, keys)).toMatchObject({ ok: true, record: { seq: index } });
    expect(verifyReceipt(receipt, [generateSigningKey().verifier]).ok).toBe(false);
    const changes = [
      { line: `${receipt.line} ` },
      { index: index ^ 1 },
      { proof: receipt.proof.slice(1) },
      { checkpoint: receipt.checkpoint.replace('\n11\n', '\n12\n') },
      { checkpoint: '' },
      { verdict: 'allow' },
    ];
    for (const change of changes) expect(verifyReceipt({ ...receipt, ...change }, keys).ok).toBe(false);
  }
});

test('there is no receipt for an unsigned record or from a damaged log', async () => {
  const crashed = await log.crashedLog(2);
  expect(verifyReceipt(await makeReceipt(crashed, 0), [log.key.verifier]).ok).toBe(true);
  await expect(makeReceipt(crashed, 1)).rejects.toThrow(/no signed record 1/);
  const damaged = await log.closedLog();
  log.editLines(damaged, (lines) => lines.splice(5, 1, '{}'));
  await expect(makeReceipt(damaged, 1)).rejects.toThrow(/do not match/);
});
