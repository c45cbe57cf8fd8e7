import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { plannerFor } from '../../src/cli/planner-options.ts';
import { roomFile, scriptedEndpoint, wholeMove } from '../model/support.ts';
import { runCli, startCli } from '../support/cli.ts';

const KEY = 'sk-made-up-0123456789';
const withModel = (baseUrl) => ['--planner', 'model', '--model', 'scripted', '--base-url', baseUrl, '--json'];

afterEach(() => vi.unstubAllEnvs());

test("a model makes the demo's move, and the key is in no output or file", async () => {
  const { baseUrl, requests } = await scriptedEndpoint(wholeMove('C-104', 'bay-4'));
  const { code, stdout, stderr } = await runCli(
    ['run', 'move C-104 to bay 4', ...withModel(baseUrl), '--model-reply-tokens', '99'],
    {
      env: { OPENAI_API_KEY: KEY, OPENAI_LOG: 'debug' },
    },
  );
  const { tasks, truth, log } = JSON.parse(stdout);
  expect([code, tasks[0].outcome, truth.violations]).toEqual([0, 'verified', []]);
  expect(requests[0]).toMatchObject({ model: 'scripted', max_tokens: 99, headers: { authorization: `Bearer ${KEY}` } });
  const files = readdirSync(log, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect(stdout + stderr + files.map(({ parentPath, name }) => readFileSync(join(parentPath, name)))).not.toContain(
    KEY,
  );
});

test('Ctrl-C ends a run that waits for its model', async () => {
  const { baseUrl } = await scriptedEndpoint([() => void child.kill('SIGINT')]);
  const patient = ['--model-timeout', '9999', '--model-seconds', '9999'];
  const { child, done } = startCli([
    'run',
    'move C-1 to bay 1',
    '--site',
    roomFile(),
    ...withModel(baseUrl),
    ...patient,
  ]);
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).tasks[0].reason]).toEqual([1, 'stopped: interrupted by Ctrl-C']);
});

test.each([
  [{ planner: 'model', model: 'm' }, '--base-url'],
  [{ planner: 'model', baseUrl: 'http://127.0.0.1:1' }, '--model NAME'],
  [{ planner: 'model', model: 'm', baseUrl: 'localhost:8080' }, 'must start with http'],
  [{ model: 'm' }, '--model goes with --planner model'],
  [{ planner: 'built-in', modelSteps: 3 }, '--model-steps goes with'],
])('%j is refused', async (flags, message) => {
  vi.stubEnv('OPENAI_BASE_URL', undefined);
  await expect(plannerFor(flags)).rejects.toThrow(message);
});
