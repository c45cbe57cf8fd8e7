import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { altered, HOSTILE, writeDay } from '../report/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

let log;
beforeAll(async () => {
  log = await writeDay(join(scratchDir(), 'log'), HOSTILE);
});

test('a receipt verifies with the key alone, and not without it', async () => {
  const receipt = join(scratchDir(), 'receipt.json');
  expect((await runCli(['export', log, '--receipt', '#3', '--out', receipt])).code).toBe(0);
  const trusted = await runCli(['verify', receipt]);
  expect([trusted.code, trusted.stdout]).toEqual([0, expect.stringMatching(/^VERIFIED: this is record 3 /)]);
  const stranger = await runCli(['verify', receipt, '--json'], { env: { PICKBRIDGE_HOME: scratchDir() } });
  expect([stranger.code, JSON.parse(stranger.stdout).ok]).toEqual([1, false]);
});

test('an export of a damaged log warns and exits 1', async () => {
  const { code, stdout, stderr } = await runCli([
    'export',
    altered(log, join(scratchDir(), 'log'), (lines) => lines.slice(0, 30)),
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('integrity.truncated')]);
  expect(stdout).toContain('FAILED: integrity.truncated\r\n');
});

test("the audit prints a summary and a story in which users' text steers nothing", async () => {
  const { code, stdout } = await runCli(['audit', log, '--story', `${HOSTILE}C-1`, '--summary']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Tasks +1 verified$/m);
  expect(stdout).toContain('\\u001b[2J');
  expect(stdout).not.toMatch(/[^\n\P{Cc}]|\u202e|^\]\]>/mu);
});
