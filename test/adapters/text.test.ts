import { expect, it } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { didYouMean } from '../../adapters/text.ts';
import { refused } from './files/support.ts';

it.each([
  ['C-1\nok', '"C-1\\nok"'],
  ['C-1\x1b[', '"C-1\\u001b["'],
  ['C-1\u202e\x9b', '"C-1\\u202e\\u009b"'],
  ['C-1"', '"C-1\\""'],
])('a suggestion spells out %j', (id, shown) => {
  expect(didYouMean('C-1 ok', [id])).toBe(` Did you mean ${shown}?`);
});

it('each fault of a site takes one line, whatever its ids and paths hold', () => {
  const site = {
    version: 1,
    bounds: [
      [0, 0],
      [9, 9],
    ],
    robots: [{ id: 'r\n1', pose: [2, 2, 0] }],
  };
  expect(refused(() => parseSite({ ...site, operators: [{ name: 'a', role: 'viewer', robots: ['r1'] }] }))).toBe(
    'site: operators[0].robots[0]: the site has no robot "r1". Did you mean "r\\n1"?',
  );
  expect(refused(() => parseSite({ ...site, map: 'a\nb' }))).toMatch(/^site: map: a\\u000ab: no such file.*$/);
});
