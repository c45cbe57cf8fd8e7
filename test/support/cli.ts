import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { repoRoot } from './files.ts';

/** Node's arguments for the CLI: the one that was built for this run of the tests, or else the source. */
export function cliEntry() {
  const built = process.env.PICKBRIDGE_TEST_CLI;
  return built ? [built] : ['--import', import.meta.resolve('tsx'), join(repoRoot, 'src/cli/main.ts')];
}

/** Starts the CLI as one process, so that a signal sent to it reaches the product. */
export function startCli(args, { env = {}, cwd = repoRoot } = {}) {
  const child = spawn(process.execPath, [...cliEntry(), ...args], { cwd, env: { ...process.env, ...env } });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  const done = new Promise((resolve) => child.on('close', (code, signal) => resolve({ code, signal, ...output })));
  return { child, output, done };
}

export function runCli(args, { input = '', ...options } = {}) {
  const { child, done } = startCli(args, options);
  child.stdin.end(input);
  return done;
}
