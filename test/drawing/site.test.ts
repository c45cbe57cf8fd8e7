import { expect, test } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { cellsPath } from '../../src/audit/drawing/cells.ts';
import { markup } from '../../src/audit/drawing/markup.ts';
import { siteSvg } from '../../src/audit/drawing/site.ts';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { lintPicture } from '../../src/audit/lint/picture.ts';
import { box, HOSTILE } from '../report/support.ts';

const id = `${HOSTILE}\ud800\uffff`;
const loaded = parseSite({
  version: 1,
  name: id,
  bounds: [
    [-2, 1],
    [8, 6],
  ],
  obstacles: [{ id, polygon: box(5, 2, 6, 3) }],
  zones: [{ id, kind: 'keepout', polygon: box(6, 4, 8, 6) }],
  bays: [{ id, pose: [0, 5, 0] }],
  robots: [{ id, pose: [0, 2, 0] }],
  cartons: [{ id, pose: [5.5, 2.5, 0] }],
});

test('ids and names stay text, in characters that XML allows', () => {
  for (const svg of [siteSvg(loaded.site), lintPicture(loaded.site, lintSite(loaded))]) {
    expect(svg).toContain('&#60;img');
    expect(svg).not.toMatch(/<img|<\/script|\]\]>|&(?!#\d+;)|[^\n\P{Cc}]|[\p{Cs}\uffff\u202e]/u);
  }
});

test('it is drawn in map coordinates, with a pattern for a zone and the overlay on top', () => {
  const svg = siteSvg(loaded.site, { overlay: markup`<circle r="${1}"/>`, id: 'left' });
  expect(svg).toContain('fill="url(#left-keepout)" points="6,4 8,4 8,6 6,6"');
  expect(svg).toContain('<pattern id="left-keepout"');
  expect(svg).toContain('var(--site-keepout');
  expect(svg).toMatch(/<g class="site-overlay"><circle r="1"\/><\/g>\s*<\/g>\s*<\/svg>$/);
  expect(siteSvg(loaded.site, { style: false, labels: false })).not.toMatch(/<style|style=|<text/);
});

function painted({ width, height }, path) {
  const cells = new Int8Array(width * height);
  for (const match of path.matchAll(/M(\d+) (\d+)H(\d+)V(\d+)/g)) {
    const [left, bottom, right, top] = match.slice(1).map(Number);
    for (let row = bottom; row < top; row += 1) cells.fill(1, row * width + left, row * width + right);
  }
  return cells;
}

const grid = (side, cellAt) => ({
  width: side,
  height: side,
  resolution: 1,
  cells: Int8Array.from({ length: side * side }, (_, index) => cellAt(index)),
});

test('a grid is drawn cell for cell', () => {
  const ragged = grid(23, (index) => Number((index * index) % 7 < 3 || index % 23 > 19));
  expect(painted(ragged, cellsPath(ragged, Boolean))).toEqual(ragged.cells);
});

test('a very ragged grid is drawn coarser, and loses no cell', () => {
  const chequered = grid(501, (index) => index % 2);
  const path = cellsPath(chequered, Boolean);
  expect(path.length).toBeLessThan(1000);
  expect(painted(chequered, path).every((cell, index) => cell >= chequered.cells[index])).toBe(true);
});
