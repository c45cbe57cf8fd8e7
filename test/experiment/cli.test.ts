import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { expect, test } from 'vitest';
import { registerExperiment } from '../../src/cli/experiment.ts';
import { runExperiment } from '../../src/lab/experiment/experiment.ts';
import { experimentPage } from '../../src/lab/experiment/page.ts';
import { experimentLines } from '../../src/lab/experiment/text.ts';
import { runCli } from '../support/cli.ts';
import { scratchDir } from '../support/files.ts';

test.each([
  ['--shift 1.5', /from 0 to 1/],
  ['--shift=-0.1', /from 0 to 1/],
  ['--shift=', /from 0 to 1/],
  ['--probe-noise 0.5', /from 0 to below 0.5/],
  ['--probe-cost cheap', /from 0 to 1/],
  ['--trials 0', /whole number from 1 to 1000000/],
  ['--trials 2.5', /whole number/],
  ['--fault gremlin', /dead-actuator.*unread-observation/],
  ['--engine steam', /twin, abstract/],
  ['--mechanism glue', /fastening, friction, latency/],
  ['--engine abstract --fingerprint', /twin only/],
  ['--html /no/such/folder/page.html', /page.html/],
])('%s is refused with what is allowed', async (flags, message) => {
  const program = new Command().exitOverride().configureOutput({ writeErr() {} });
  registerExperiment(program);
  await expect(program.parseAsync(['experiment', ...flags.split(' ')], { from: 'user' })).rejects.toThrow(message);
});

test('bad input exits 2 without a stack trace', async () => {
  const { code, stdout, stderr } = await runCli(['experiment', '--trials', '0']);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('a fault exits 1, with one JSON document, the log where it was asked for and a page', async () => {
  const [log, page] = ['log', 'page.html'].map((name) => join(scratchDir(), name));
  const flags = '--trials 3 --training 0 --recoveries 0 --fault freeze-state --json'.split(' ');
  const { code, stdout } = await runCli(['experiment', ...flags, '--log', log, '--html', page]);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ log, trials: 3, conclusion: { failedLinks: ['belief'] } });
  expect(readFileSync(page, 'utf8')).toContain('<h1>Not grounded</h1>');
});

test("the table and the page give the result's figures, and the page stands alone", async () => {
  const result = await runExperiment({ engine: 'abstract', trials: 200, sweep: true });
  const named = { ...result, settings: { ...result.settings, engine: 'twin' }, planner: '<script>alert(1)</script>' };
  const page = experimentPage(named);
  const accuracy = result.intervention.accuracy.toFixed(3);
  expect(experimentLines(result).join('\n')).toMatch(new RegExp(`intervention +${accuracy} `));
  expect(page).toContain(`>${accuracy}</td>`);
  expect(page.match(/<svg/g)).toHaveLength(6);
  expect(page).not.toMatch(/<script|https?:|src=|href=|NaN|undefined/);
});
