import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { auditLog } from '../../src/audit/audit.ts';
import { bodySchema } from '../../src/log/records/record.ts';
import { repoRoot } from '../support/files.ts';
import { recordsOf } from './support.ts';

const read = (...parts) => readFileSync(join(repoRoot, ...parts), 'utf8');

// This log stands for those that users keep. It is never regenerated after a release: if a change makes it fail, the
// change would fail their logs too, and must keep a way to read and judge them.
const FIXTURE = 'test/fixtures/log-v1';
const fixtureLog = join(repoRoot, FIXTURE, 'log');

test('a log of format 1 passes a full audit', async () => {
  const result = await auditLog(fixtureLog, { keys: [read(FIXTURE, 'verifier-key').trim()] });
  expect(result.findings).toEqual([]);
  expect(result.checked).toEqual(expect.arrayContaining(['integrity', 'authority', 'custody', 'grounding']));
  expect(new Set(recordsOf(fixtureLog).map(({ type }) => type)).size).toBeGreaterThanOrEqual(35);
});

test('the JSON Schema accepts each of its lines, and no line without an envelope', () => {
  const schema = z.fromJSONSchema(JSON.parse(read('schemas/record.schema.json')));
  for (const record of recordsOf(fixtureLog)) {
    expect(schema.safeParse(record).error, `record ${record.seq}`).toBeUndefined();
    expect(schema.safeParse({ ...record, prev: 'none' }).success).toBe(false);
  }
});

test('the reference names every type of record and each of its fields', () => {
  const tables = read('docs/reference.md').split('## Records')[1].split('\n');
  const undocumented = bodySchema.options.flatMap(({ shape: { type, files: _, ...fields } }) => {
    const rows = tables.find((text) => text.startsWith(`| \`${type.value}\``)) ?? '';
    const missing = Object.keys(fields).filter((field) => !new RegExp(`\`${field}\\??\``).test(rows));
    return rows === '' ? [type.value] : missing.map((field) => `${type.value}.${field}`);
  });
  expect(undocumented).toEqual([]);
});
