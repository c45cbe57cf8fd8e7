import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../../adapters/files/limits.ts';
import { parseSite } from '../../../adapters/files/site.ts';
import { decodeSite, encodeSite } from '../../../adapters/files/site-codec.ts';
import { refused } from './support.ts';

const cartonsOf = (length, place) => Array.from({ length }, (_, index) => ({ id: `C-${index}`, ...place(index) }));
const siteWith = (length, place) =>
  parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [200, 100],
    ],
    robots: [{ id: 'r', pose: [2, 2, 0] }],
    cartons: cartonsOf(length, place),
  }).site;
const onePose = () => ({ pose: [15, 9, 0] });

describe('a pile of cartons', () => {
  it('is refused once, with its place and its names', () => {
    expect(refused(() => siteWith(200, onePose))).toBe(
      'site: cartons[0].pose: 200 cartons are piled at [15, 9]: "C-0", "C-1", "C-2", "C-3", "C-4" and 195 more. ' +
        'The limit is 100 on one spot. Give each its own pose.',
    );
  });

  it.each([
    ['just past the limit', LIMITS.pile + 1, onePose, /101 cartons/],
    ['of all that a site may have', LIMITS.items, onePose, /^.*20,000 cartons.*$/],
    ['a little apart and turned', 200, (index) => ({ pose: [15 + index / 2000, 9, index] }), /200 cartons/],
    ['at many elevations', 200, (index) => ({ ...onePose(), elevation: index / 100 }), /200 cartons/],
    ['in the twin alone', 200, (index) => ({ pose: [index, 50, 0], twin: onePose() }), /cartons\[0\]\.twin\.pose: 200/],
    ['beside another', 400, (index) => ({ pose: [15, 9 + (index % 2), 0] }), /\[15, 9\].*\n.*\[15, 10\]: "C-1", "C-3"/],
  ])('%s is refused', (_, length, place, message) => {
    expect(refused(() => siteWith(length, place))).toMatch(message);
  });

  it('in a site that a log has stored still opens', () => {
    const site = siteWith(1, onePose);
    const cartons = cartonsOf(200, () => ({ ...onePose(), size: [0.4, 0.3], elevation: 0 }));
    expect(decodeSite(encodeSite({ ...site, cartons })).cartons).toHaveLength(200);
  });
});

it.each([
  ['a pile at the limit', LIMITS.pile, onePose],
  [
    'cartons that stand flush',
    2000,
    (index) => ({ pose: [9 + (index % 50) * 0.4, 9 + Math.floor(index / 50) * 0.3, 0] }),
  ],
  [
    'racks of 20 levels',
    2000,
    (index) => ({ pose: [9 + (index % 100) * 0.4, 9, 0], elevation: Math.floor(index / 100) / 10 }),
  ],
])('a site with %s opens', (_, length, place) => {
  expect(siteWith(length, place).cartons).toHaveLength(length);
});
