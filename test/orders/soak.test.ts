import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { soak } from '../bench/soak-shift.ts';
import { hasShared, sharedPath } from '../support/files.ts';

test.skipIf(!hasShared)('the first lines of a real list are all delivered, among people', async () => {
  const found = await soak(readFileSync(sharedPath('data', 'pick-list', 'df_lines.csv')), { lines: 3 });
  expect(found).toMatchObject({
    shift: { picks: 3, outcomes: { verified: 3 } },
    violations: [],
    discrepancies: [],
    audit: { ok: true },
  });
});
