import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'tsdown';
import config from '../../tsdown.config.ts';
import { repoRoot } from './files.ts';

/** Builds the CLI once for all tests of a run, so that each start is as quick as an installed one's. Gives the clean-up. */
export default async function buildCli() {
  // Inside the checkout, so that it finds its dependencies and the packaged files.
  const cache = join(repoRoot, '.cache');
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, 'cli-'));
  await build({ ...config, config: false, cwd: repoRoot, outDir, clean: false, dts: false, logLevel: 'error' });
  process.env.PICKBRIDGE_TEST_CLI = join(outDir, 'cli.js');
  return () => rmSync(outDir, { recursive: true, force: true });
}
