import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { repoRoot } from '../support/files.ts';

const filesIn = (folder: string, ending: RegExp): string[] =>
  readdirSync(join(repoRoot, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));

const read = (path: string): string => readFileSync(join(repoRoot, path), 'utf8');
const prose = (path: string): string => read(path).replace(/^ *```[\s\S]*?^ *```/gm, '');
const matches = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, found = '']) => found);
const linksOf = (page: string): string[] => matches(prose(page), /\]\((?!https?:)([^)]+)\)/g);

/** As GitHub makes them. */
const anchorsOf = (page: string): string[] =>
  matches(prose(page), /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function resolves(link: string, from: string): boolean {
  const [file, anchor] = link.split('#');
  const target = file ? join(dirname(from), file) : from;
  return existsSync(join(repoRoot, target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

const manual = filesIn('docs', /\.md$/);

it.each(['README.md', 'CHANGELOG.md', ...manual])('%s has no broken link or anchor', (page) => {
  expect(linksOf(page).filter((link) => !resolves(link, page))).toEqual([]);
});

it('tells a broken link or anchor from a sound one', () => {
  const links = ['docs/log.md#records', 'docs/log.md#none', 'docs/none.md', '#none'];
  expect(links.map((link) => resolves(link, 'README.md'))).toEqual([true, false, false, false]);
});

it('the README leads to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(manual));
});

it('every source file that the manual names exists', () => {
  const named = manual.flatMap((page) => matches(read(page), /`((?:safety|sim|adapters|src|scripts|test)\/[\w./-]+)/g));
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((path) => !existsSync(join(repoRoot, path)))).toEqual([]);
});

it('every page that the source names exists', () => {
  const named = ['safety', 'sim', 'adapters', 'src', 'scripts', 'test', 'examples', 'profiles']
    .flatMap((folder) => filesIn(folder, /(?<!links\.test)\.(tsx?|py|yaml)$/))
    .flatMap((path) => matches(read(path), /\b(docs\/[\w-]+\.md(?:#[\w-]+)?)/g));
  expect(named.length).toBeGreaterThan(5);
  expect(named.filter((link) => !resolves(link, 'README.md'))).toEqual([]);
});
