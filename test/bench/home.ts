// Import it first. Keys and scratch folders then go into a folder that is removed at the end.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const home = mkdtempSync(join(tmpdir(), 'pickbridge-bench-'));
process.env.PICKBRIDGE_HOME = home;
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
