import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as library from '../../src/index.ts';
import { repoRoot } from '../support/files.ts';

// A name may be added here, and never taken away.
const PROMISED =
  `Agent InputError NotAllowedError StillLatchedError TextWorld TwinEnvironment actionSchema auditLog builtInPlanner
  checkOrders
  connectRos experimentPage loadSite modelPlanner openBridge openFleet parsePickList parseSite runExperiment runShift`.split(
    /\s+/,
  );

it('exports the promised names and no others, and the manual has each', () => {
  expect(Object.keys(library).sort()).toEqual(PROMISED);
  const manual = readFileSync(join(repoRoot, 'docs', 'api.md'), 'utf8');
  expect(PROMISED.filter((name) => !manual.includes(`\`${name}`))).toEqual([]);
});
