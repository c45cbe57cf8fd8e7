import { appendFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { listSegments } from '../../src/log/folder.ts';
import { generateSigningKey } from '../../src/log/keys.ts';
import * as log from '../log/support.ts';
import { scratchDir } from '../support/files.ts';

function keepCheckpoint(dir) {
  const path = join(scratchDir(), 'kept');
  writeFileSync(path, readFileSync(join(dir, 'checkpoint')));
  return path;
}

const otherDigit = (_, before, digit) => before + (digit === '0' ? '1' : '0');
const editStep = (record) => (record.seq === 4 ? { ...record, step: -1 } : record);

describe.each([false, true])('with integrityOnly %s', (integrityOnly) => {
  const audit = (dir, options) => log.audit(dir, { integrityOnly, ...options });
  const found = async (dir, options) => log.found(await audit(dir, options));

  test('a sound log passes unchanged, with a word on the missing outside checkpoint', async () => {
    const dir = await log.closedLog();
    const before = log.snapshot(dir);
    const notes = [expect.stringMatching(/No outside checkpoint/)];
    expect(await audit(dir)).toMatchObject({ ok: true, records: 10, findings: [], notes });
    expect(await audit(dir, { checkpoint: keepCheckpoint(dir) })).toMatchObject({ ok: true, notes: [] });
    expect(log.snapshot(dir)).toEqual(before);
  });

  test.each(['time', 'prev', 'seq'])(
    'an edit to the %s of any record gives one finding, at that record',
    async (field) => {
      const files = log.snapshot(await log.closedLog(4));
      for (let seq = 0; seq < 6; seq++) {
        const dir = log.restore(files);
        log.editLines(dir, (lines) => {
          lines[seq] = lines[seq].replace(new RegExp(`("${field}":"?)(.)`), otherDigit);
        });
        expect(await found(dir)).toEqual([[field === 'time' && seq === 5 ? 'root' : 'edited', seq]]);
      }
    },
  );

  test.each([
    ['a deletion', (lines) => lines.splice(3, 2), [['gap', 3]]],
    ['a lost start', (lines) => lines.shift(), [['gap', 0]]],
    ['truncation', (lines) => lines.splice(6), [['truncated', 6]]],
    [
      'a swap',
      (lines) => lines.splice(3, 2, lines[4], lines[3]),
      [
        ['gap', 3],
        ['order', 5],
      ],
    ],
    ['an old line again', (lines) => lines.splice(7, 0, lines[1]), [['order', 7]]],
    ['a blank line', (lines) => lines.splice(4, 0, ''), [['malformed', 4]]],
    ['garbage', (lines) => lines.splice(4, 1, '[1]'), [['malformed', 4]]],
  ])('%s is named', async (_, edit, expected) => {
    const dir = await log.closedLog();
    log.editLines(dir, edit);
    expect(await found(dir)).toEqual(expected);
  });

  test('a missing or unreadable segment is named by its first record', async () => {
    const dir = await log.closedLog(12, { segmentBytes: 500 });
    const name = listSegments(dir)[2];
    rmSync(join(dir, name));
    expect(await found(dir)).toEqual([['gap', Number.parseInt(name, 10)]]);
    mkdirSync(join(dir, name));
    expect((await found(dir))[0]).toEqual(['malformed', Number.parseInt(name, 10)]);
  });

  test('where a segment ends means nothing', async () => {
    const dir = await log.closedLog(12, { segmentBytes: 500 });
    const bytes = log.storedBytes(dir);
    const cut = bytes.indexOf('\n', 900) + 1;
    const [a, c, d] = [bytes.subarray(0, cut), bytes.subarray(cut, cut + 9), bytes.subarray(cut + 9)];
    log.replaceSegments(dir, { 'a.jsonl': a, 'b.jsonl': '', 'c.jsonl': c, 'd.jsonl': d, '._a.jsonl': 'metadata' });
    expect(await audit(dir)).toMatchObject({ ok: true, records: 14 });
  });

  test('a crash is a finding until a restart signs for it, then a note', async () => {
    const dir = await log.crashedLog(3);
    appendFileSync(join(dir, listSegments(dir)[0]), '{"seq"');
    expect(await found(dir)).toEqual([
      ['unsigned', 1],
      ['torn', 4],
    ]);
    const { ok, notes } = await audit(await log.writeRun(dir, 0));
    expect(ok).toBe(true);
    expect(notes[1]).toMatch(/Record 5 is a recovery.*records 1 to 3.*6 bytes/);
  });

  test('a last run without a close is a note', async () => {
    const { ok, notes } = await audit(await log.crashedLog(0));
    expect(ok).toBe(true);
    expect(notes[1]).toMatch(/no close record/);
  });

  test('an empty or missing log never passes', async () => {
    expect(await found(scratchDir())).toEqual([['empty', null]]);
    await expect(audit(join(scratchDir(), 'absent'))).rejects.toThrow(InputError);
  });

  test('a rebuilt chain fails, and so does one signed by a key that only the log vouches for', async () => {
    const dir = await log.closedLog();
    log.rewrite(dir, { edit: editStep });
    expect(await found(dir)).toEqual([['root', 9]]);
    const signer = generateSigningKey();
    log.rewrite(dir, { edit: (record) => ({ ...record, key: signer.verifier.text }), signer });
    expect(await found(dir)).toEqual([['key', null]]);
    expect(await found(dir, { keys: [] })).toEqual([['key', null]]);
  });

  test('an outside checkpoint shows growth, rollback, a fork and another log', async () => {
    const dir = await log.closedLog();
    const [old, early] = [log.restore(log.snapshot(dir)), keepCheckpoint(dir)];
    const late = keepCheckpoint(await log.writeRun(dir, 2));
    expect(await audit(dir, { checkpoint: early })).toMatchObject({
      ok: true,
      notes: [expect.stringMatching(/10 of 14/)],
    });
    expect(await found(old)).toEqual([]);
    expect(await found(old, { checkpoint: late })).toEqual([['rollback', 10]]);
    log.rewrite(dir, { edit: editStep, signer: log.key });
    expect(await found(dir)).toEqual([]);
    expect(await found(dir, { checkpoint: early })).toEqual([['fork', null]]);
    const other = await log.closedLog(8, { wallClock: () => new Date(0) });
    expect(await found(other, { checkpoint: early })).toEqual([['origin', null]]);
    log.rewrite(other, { signer: generateSigningKey() });
    expect(await found(old, { checkpoint: keepCheckpoint(other) })).toEqual([['key', null]]);
  });

  test.each([
    ['ours', JSON.stringify],
    ['reversed', (record) => JSON.stringify(Object.fromEntries(Object.entries(record).reverse()))],
    ['spaced', (record) => JSON.stringify(record).replaceAll('":', '": ').replaceAll(',"', ', "')],
    ['escaped', (record) => JSON.stringify(record).replace('"files"', '"fi\\u006ces"')],
  ])('in the layout "%s" a log passes, and a side file of any record is checked', async (_, print) => {
    const writer = await log.startRun(scratchDir());
    const { name, sha256 } = await writer.addFile('map.pgm', 'P5');
    for (const files of [undefined, undefined, { [name]: sha256 }]) writer.append({ type: 'step', files });
    await log.endRun(writer);
    log.rewrite(writer.dir, { print, signer: log.key });
    expect(await found(writer.dir)).toEqual([]);
    writeFileSync(join(writer.dir, name), 'P6');
    expect(await found(writer.dir)).toEqual([['file', 3]]);
    rmSync(join(writer.dir, name));
    expect(await found(writer.dir)).toEqual([['file', 3]]);
  });

  test.each([
    ['a path out of the folder', { files: { '../site': 'a'.repeat(64) } }, 'malformed'],
    ['a later format', { type: 'run', format: 3 }, 'format'],
    ['a wrong number', { seq: 40 }, 'edited'],
  ])('a valid signature does not excuse %s', async (_, fields, code) => {
    const dir = await log.closedLog();
    log.rewrite(dir, { edit: (record) => (record.seq === 4 ? { ...record, ...fields } : record), signer: log.key });
    expect(await found(dir)).toEqual([[code, 4]]);
  });

  test('findings are bounded, and the rest are counted', async () => {
    const dir = await log.closedLog(0);
    appendFileSync(join(dir, listSegments(dir)[0]), 'x\n'.repeat(500));
    const { findings, notes } = await audit(dir);
    expect(findings).toHaveLength(101);
    expect(notes).toContain('400 more findings of integrity.malformed are not listed.');
  });
});
