import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import seedrandom from 'seedrandom';
import { expect, test } from 'vitest';
import * as log from '../log/support.ts';

const random = seedrandom('tamper');
const below = (count) => Math.floor(random() * count);
const oneOf = (items) => items[below(items.length)];
const spliced = (bytes, at, count, ...added) =>
  Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + count)]);
const onLines = (change) => (bytes) => {
  const lines = bytes.toString().split(/(?<=\n)/);
  change(lines, below(lines.length));
  return Buffer.from(lines.join(''));
};

/** Each gives a file's new content, or nothing to delete it. */
const CHANGES = {
  flipBit: (bytes, at) => spliced(bytes, at, 1, bytes[at] ^ (1 << below(8))),
  setByte: (bytes, at) => spliced(bytes, at, 1, below(256)),
  insertByte: (bytes, at) => spliced(bytes, at, 0, below(256)),
  insertSpace: (bytes, at) => spliced(bytes, at, 0, oneOf([9, 10, 13, 32])),
  appendByte: (bytes) => spliced(bytes, bytes.length, 0, oneOf([0, 10, 32, 61])),
  deleteByte: (bytes, at) => spliced(bytes, at, 1),
  truncate: (bytes, at) => bytes.subarray(0, at),
  deleteLine: onLines((lines, at) => lines.splice(at, 1)),
  repeatLine: onLines((lines, at) => lines.splice(below(lines.length + 1), 0, lines[at])),
  moveLine: onLines((lines, at) => lines.splice(below(lines.length), 0, ...lines.splice(at, 1))),
  deleteFile: () => undefined,
  replaceFile: (_bytes, _at, files) => oneOf([...files.values()]),
};

test('10,000 random single changes are all found, and the untouched log never is', async () => {
  const crashed = await log.crashedLog(1, { segmentBytes: 700 });
  writeFileSync(join(crashed, '000000000000.jsonl'), '{"seq":2,', { flag: 'a' });
  const dir = await log.writeRun(crashed, 4, { segmentBytes: 700 });
  const files = log.snapshot(dir);
  expect(files.size).toBeGreaterThanOrEqual(6);

  for (let trial = 0; trial < 10_000; ) {
    const [name, bytes] = oneOf([...files]);
    const [kind, change] = oneOf(Object.entries(CHANGES));
    const changed = change(bytes, below(bytes.length), files);
    if (changed?.equals(bytes)) continue;
    const path = join(dir, name);
    const integrityOnly = random() < 0.5;
    rmSync(path);
    if (changed) writeFileSync(path, changed);
    const { ok } = await log.audit(dir, { integrityOnly });
    if (ok) expect.unreachable(`${kind} in ${name} went unseen: ${changed}`);
    rmSync(path, { force: true });
    writeFileSync(path, bytes);
    if (++trial % 100 === 0) expect((await log.audit(dir, { integrityOnly })).findings).toEqual([]);
  }
});
