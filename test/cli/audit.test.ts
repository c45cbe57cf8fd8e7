import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generateSigningKey } from '../../src/log/keys.ts';
import { forge, session, set, standIn } from '../audit/support.ts';
import { closedLog, editLines, key } from '../log/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

const trust = ['--key', key.verifier.text];
const audit = (args, options) => runCli(['audit', '--integrity-only', ...args], options);

test('a sound log exits 0 under any of several keys', async () => {
  const { code, stdout } = await audit([await closedLog(), ...trust, '--key', generateSigningKey().verifier.text]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^PASSED: 10 records.*No outside checkpoint/s);
});

test('a finding exits 1', async () => {
  const dir = await closedLog();
  editLines(dir, (lines) => lines.splice(3, 1));
  const { code, stdout } = await audit([dir, ...trust, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, records: 9, findings: [{ code: 'integrity.gap', seq: 3 }] });
});

test('on a machine without keys nothing is trusted, and no key is made', async () => {
  const home = join(scratchDir(), 'home');
  const { code, stdout } = await audit([await closedLog()], { env: { PICKBRIDGE_HOME: home } });
  expect(code).toBe(1);
  expect(stdout).toMatch(/integrity.key: .*--key/);
  expect(existsSync(home)).toBe(false);
});

test.each([
  [(dir) => [join(dir, 'absent')], /Cannot read the log folder .*absent/],
  [(dir) => [dir, '--key', 'nonsense'], /not a verifier key/],
  [(dir) => [dir, '--checkpoint', join(dir, '000000000000.jsonl')], /jsonl is not a checkpoint/],
])('unusable input exits 2 with its cause (%#)', async (args, message) => {
  const result = await audit(args(await closedLog()));
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/\n\s+at /);
});

const fullAudit = (dir, ...args) => runCli(['audit', dir, ...trust, ...args]);

test('--policy and --resimulate give answers, and exit 0', async () => {
  const policy = join(scratchDir(), 'slow.yaml');
  writeFileSync(policy, 'maxSpeed: 0.1\n');
  const { code, stdout } = await fullAudit(
    await session((_, propose) => propose('back')),
    '--policy',
    policy,
    '--resimulate',
  );
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^PASSED: .* integrity, authority, custody, grounding\..*reproduced 1 effect and 2 observations in 1 run/s,
  );
  expect(stdout).toMatch(/1 of 1 verdict would differ\.\n {2}#\d+ jog: allow -> deny: speed 0.2/);
});

test('a wrong allow exits 1 though it is validly signed', async () => {
  const honest = await session((_, propose) => propose('tooFast'));
  const { dir, seq } = forge(honest, ({ nth }) => set(nth('decision'), { verdict: 'allow' }));
  const { code, stdout } = await fullAudit(dir, '--json');
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, findings: [{ code: 'authority.verdict', seq }] });
});

test("--resimulate on a connected robot's log exits 2", async () => {
  const result = await fullAudit(await session(() => {}, { link: standIn() }), '--resimulate');
  expect(result).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/needs a log of the twin/) });
});
