import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { auditLog } from '../../src/audit/audit.ts';
import { repoRoot } from '../support/files.ts';

// Written by the first release, with what today's rules judge otherwise. It is never written anew.
const FIXTURE = join(repoRoot, 'test/fixtures/log-rules-1');
const keys = [readFileSync(join(FIXTURE, 'verifier-key'), 'utf8').trim()];

test("a log that was sound under its own rules passes, and what today's would judge otherwise is a note", async () => {
  const { findings, notes } = await auditLog(join(FIXTURE, 'log'), { keys, resimulate: true });
  expect(findings).toEqual([]);
  for (const what of [
    /did not hold the pose against the scan/,
    /without approval, force/,
    /above the limit of 0.25 m\/s \(speedMask\)/,
    /only its own encoders/,
    /not good enough/,
    /not simulated/,
  ]) {
    expect(notes).toContainEqual(expect.stringMatching(what));
  }
});
