import { onTestFinished } from 'vitest';
import { apiClient } from '../../../src/server/client.ts';
import { startCli } from '../../support/cli.ts';
import { firstLine } from './first-line.ts';

export const tokenOf = (link) => new URLSearchParams(new URL(link).hash.slice(1)).get('token');

/** `pickbridge serve` on a free port, until the test ends. */
export async function serve(args = [], env = {}) {
  const { child, done } = startCli(['serve', '--port', '0', '--json', ...args], { env });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  const printed = JSON.parse(await firstLine(child));
  return { ...printed, child, done, call: apiClient(printed.url, tokenOf(printed.link)) };
}
