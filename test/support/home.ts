import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

// Keys, logs and scratch files of a test file stay in one folder, away from the user's own.
const home = mkdtempSync(join(tmpdir(), 'pickbridge-test-'));
process.env.PICKBRIDGE_HOME = home;
afterAll(() => rmSync(home, { recursive: true, force: true }));
