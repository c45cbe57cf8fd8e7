import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { policySchema } from '../../../safety/schema/policy.ts';
import { repoRoot } from '../../support/files.ts';

const read = (...parts) => readFileSync(join(repoRoot, ...parts), 'utf8');
const page = read('docs', 'reference.md');

it('docs/reference.md names every rule', () => {
  const source = readdirSync(join(repoRoot, 'safety', 'rules')).map((name) => read('safety', 'rules', name));
  const rules = source.join().match(/(?<=')(identity|state|force|speed|zone)\.\w+(?=')/g);
  expect(rules.length).toBeGreaterThan(30);
  expect(rules.filter((rule) => !page.includes(`\`${rule}\``))).toEqual([]);
});

it('docs/reference.md gives the default of every limit', () => {
  const { people: _people, monitor: _monitor, ...policy } = policySchema.parse({});
  const flat = ([key, value]) =>
    typeof value === 'object'
      ? Object.entries(value).map(([inner, each]) => [`${key}.${inner}`, each])
      : [[key, value]];
  const limits = Object.entries(policy)
    .flatMap(flat)
    .filter(([, value]) => typeof value === 'number');
  expect(limits.length).toBeGreaterThan(12);
  expect(limits.filter(([key, value]) => !page.includes(`| \`${key}\` | \`${value}\` `))).toEqual([]);
});
