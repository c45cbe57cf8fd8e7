import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const repoRoot = fileURLToPath(new URL('../..', import.meta.url));

/** Public maps and vectors live beside the checkout. Tests that need them report a skip without them. */
export const sharedPath = (...parts) => join(repoRoot, '..', 'shared', ...parts);
export const hasShared = existsSync(sharedPath('data'));

/** A new empty folder that is removed when the test file ends. */
export const scratchDir = () => mkdtempSync(join(process.env.PICKBRIDGE_HOME, 'scratch-'));
