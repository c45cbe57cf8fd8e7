import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { referencePage } from '../../scripts/reference/page.ts';
import { DENYING_RULES, ESCALATING_RULES } from '../../scripts/reference/rules.ts';
import { repoRoot } from '../support/files.ts';

it('docs/reference.md is current; if not, run "npm run docs"', () => {
  const { path, text } = referencePage();
  expect(readFileSync(path, 'utf8')).toBe(text);
});

// The rule for clearance puts these together from the kind of region.
const COMPOSED =
  'collision.obstacle collision.carton collision.robot collision.map collision.bounds collision.occupied zone.keepout zone.restricted';

it('the table of rules has exactly the names that the source uses', () => {
  const source = ['safety', 'src/runtime', 'src/cli'].flatMap((folder) =>
    readdirSync(join(repoRoot, folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => readFileSync(join(repoRoot, folder, name), 'utf8')),
  );
  const used = source.join().match(/(?<=')(schema|identity|state|force|speed|zone|collision)\.\w+(?=')/g) ?? [];
  const listed = Object.keys({ ...DENYING_RULES, ...ESCALATING_RULES });
  expect(new Set(listed)).toEqual(new Set([...used, ...COMPOSED.split(' ')]));
});
