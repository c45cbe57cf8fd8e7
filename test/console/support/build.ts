import { join } from 'node:path';
import { build } from 'vite';
import { repoRoot } from '../../support/files.ts';

export async function setup() {
  // Vitest sets NODE_ENV to "test", and the tests are of the bundle that ships.
  process.env.NODE_ENV = 'production';
  await build({ configFile: join(repoRoot, 'src/console/vite.config.ts') });
}
