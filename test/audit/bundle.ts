import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'tsdown';
import { repoRoot } from '../support/files.ts';

/** Calls `use` with the path of a freshly bundled CLI, which starts as quickly as the installed one. */
export async function withBundledCli(use) {
  // Inside the checkout, so that it finds its dependencies and the packaged files.
  const cache = join(repoRoot, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const outDir = mkdtempSync(join(cache, 'pickbridge-'));
  try {
    const entry = { cli: 'src/cli/main.ts' };
    await build({ config: false, cwd: repoRoot, entry, outDir, platform: 'node', dts: false, logLevel: 'error' });
    return await use(join(outDir, 'cli.mjs'));
  } finally {
    rmSync(outDir, { recursive: true, force: true });
  }
}
