import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { repoRoot } from '../support/files.ts';

it('ties no package of the lockfile to a registry host', () => {
  const { packages } = JSON.parse(readFileSync(join(repoRoot, 'package-lock.json'), 'utf8'));
  expect(Object.keys(packages).filter((name) => packages[name].resolved)).toEqual([]);
});
