import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTILE } from '../report/support.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

function siteWith(changes) {
  const path = join(scratchDir(), 'site.json');
  const bounds = [
    [0, 0],
    [4, 4],
  ];
  writeFileSync(path, JSON.stringify({ version: 1, bounds, robots: [{ id: HOSTILE, pose: [2, 2, 0] }], ...changes }));
  return path;
}

test('an error exits 1, with its line, its remedy and a drawing', async () => {
  const site = siteWith({ policy: { clearance: 0.07 } });
  const { code, stdout } = await runCli(['lint', site, '--svg', `${site}.svg`]);
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /site\.json:1:\d+: error limit\.budget: policy\.clearance\n.*\n {2}Remedy: Raise clearance above 0\.075/,
  );
  expect(stdout).not.toMatch(/[^\n\P{Cc}]|\u202e/u);
  expect(readFileSync(`${site}.svg`, 'utf8')).toContain('1 error, 0 warnings');
});

test('a warning exits 0, and the site is never overwritten', async () => {
  const site = siteWith({ policy: { maxForce: { grip: 10 } } });
  const { code, stdout } = await runCli(['lint', '--site', site, '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, errors: 0, warnings: 1 }]);
  expect(await runCli(['lint', site, '--svg', site])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('would change the site file'),
  });
});
