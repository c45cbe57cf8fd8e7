import { describe, expect, it } from 'vitest';
import { loadRosMap } from '../../../adapters/files/ros-map.ts';
import { hasShared, sharedPath } from '../../support/files.ts';
import { mapYaml, pgm, png, refused, withoutFolders, written } from './support.ts';

const load = (image, keys, use) => loadRosMap(written({ 'map.yaml': mapYaml(keys), image }), use);
const cells = (image, keys) => [...load(image, keys).grid.cells];
const row = (greys) => pgm(`P5\n${greys.length} 1\n255\n`, greys);

describe('cells', () => {
  it('puts the first row of the image at the top, and keeps the origin with its yaw', () => {
    expect(load(pgm('P5 2 2 255\n', [0, 254, 205, 255]), { origin: '[2, 3, 1]' }).grid).toEqual({
      width: 2,
      height: 2,
      resolution: 0.1,
      origin: [2, 3, 1],
      cells: Int8Array.of(-1, 0, 100, 0),
    });
  });

  it('counts a grey that is exactly on a threshold as beyond it', () => {
    expect(cells(row([51, 52, 203, 204]), { occupied_thresh: 0.8, free_thresh: 0.2 })).toEqual([100, -1, -1, 0]);
  });

  it('scales between the thresholds', () => {
    const keys = { mode: 'Scale', occupied_thresh: 0.8, free_thresh: 0.2 };
    expect(cells(row([0, 51, 102, 153, 204, 255]), keys)).toEqual([100, 100, 67, 33, 0, 0]);
  });

  it.each([0, 1])('keeps raw greys up to 100 with negate %i', (negate) => {
    expect(cells(row([0, 37, 100, 101, 255]), { mode: 'raw', negate })).toEqual([0, 37, 100, -1, -1]);
  });

  it.each([
    ...['1', '2', 'true', 'yes', '"1"'].map((negate) => [negate, [0, -1, 100]]),
    ...['0', 'false', 'off', '"0"'].map((negate) => [negate, [100, -1, 0]]),
  ])('reads negate: %s', (negate, expected) => {
    expect(cells(row([0, 128, 255]), { negate })).toEqual(expected);
  });
});

describe('PGM', () => {
  it.each([
    ['comments anywhere in the header', pgm('P5#a\n# 7 7\n3 # b\n1\n255#c\n', [0, 205, 254])],
    ['a first pixel that looks like white space', pgm('P5\n3 1\n255\n', [10, 205, 254])],
    ['a first pixel that looks like a comment', pgm('P5\n3 1\n255\n', [35, 205, 254])],
    ['Windows line ends', pgm('P5\r\n3 1\r\n255\r\n', [0, 205, 254])],
    ['old Mac line ends', pgm('P5\r3 1\r255\r', [10, 205, 254])],
    ['a line end after the pixels', pgm('P5\n3 1\n255\n', [0, 205, 254, 10])],
    ['a small maximum', pgm('P5\n3 1\n15\n', [0, 8, 15])],
    ['16 bits', pgm('P5\n3 1\n65535\n', [0, 255, 128, 0, 255, 0])],
    ['plain text', 'P2\n# c\n3 1\n1000\n0 500 # d\n1000'],
    ['plain text in UTF-16', Buffer.from('\uFEFFP2\r\n3 1\r\n255\r\n0 205 254\r\n', 'utf16le')],
  ])('reads %s', (_, image) => {
    expect(cells(image)).toEqual([100, -1, 0]);
  });
});

describe('PNG', () => {
  const pattern = Array.from({ length: 11 }, (_, y) => Array.from({ length: 13 }, (_, x) => (x * x + 3 * y) % 5 < 2));
  const formats = Object.entries({ 0: [1, 2, 4, 8, 16], 2: [8, 16], 3: [1, 2, 4, 8], 4: [8, 16], 6: [8, 16] }).flatMap(
    ([type, depths]) => depths.flatMap((depth) => [false, true].map((laced) => [Number(type), depth, laced])),
  );

  it.each(formats)('reads colour type %i at %i bits, interlaced: %s', (type, depth, interlaced) => {
    const full = 2 ** depth - 1;
    const pixel = (wall) => {
      const grey = wall ? 0 : full;
      return { 0: [grey], 2: [grey, grey, grey], 3: [Number(wall)], 4: [grey, full], 6: [grey, grey, grey, full] }[
        type
      ];
    };
    const chunks = type === 3 ? { PLTE: [255, 255, 255, 0, 0, 0] } : {};
    const rows = pattern.map((line) => line.map(pixel));
    const expected = pattern.toReversed().flatMap((line) => line.map((wall) => (wall ? 100 : 0)));
    expect(cells(png(rows, { type, depth, interlaced, chunks }))).toEqual(expected);
  });

  // biome-ignore format: one image a line
  it.each([
    ['alpha', png([[[255, 254], [254, 255]]], { type: 4 })],
    ['16-bit alpha', png([[[65535, 65534], [65535, 65535]]], { type: 4, depth: 16 })],
    ['a transparent grey', png([[255, 254]], { chunks: { tRNS: [0, 255] } })],
    ['a transparent colour', png([[[255, 255, 255], [254, 254, 254]]], { type: 2, chunks: { tRNS: [0, 255, 0, 255, 0, 255] } })],
    ['a transparent palette entry', png([[0, 1]], { type: 3, chunks: { PLTE: Array(6).fill(255), tRNS: [200] } })],
  ])('makes a pixel with %s unknown', (_, image) => {
    expect(cells(image)).toEqual([-1, 0]);
    expect(cells(image, { mode: 'scale' })).toEqual([-1, 0]);
  });

  it('keeps unmapped grey blocked, whatever free_thresh says', () => {
    for (const mode of ['trinary', 'scale'])
      expect(cells(row([205, 254]), { free_thresh: 0.25, mode })).toEqual([-1, 0]);
  });

  it('takes any paint in a mask for a rule, and only what is wholly transparent for none', () => {
    const painted = png(
      [
        [
          [0, 250],
          [0, 1],
          [0, 0],
          [255, 250],
        ],
      ],
      { type: 4 },
    );
    expect([...load(painted, {}, 'mask').grid.cells]).toEqual([100, 100, -1, 0]);
  });

  it('takes the mean of the colours, and says so', () => {
    const { grid, warnings } = load(png([[[30, 60, 150]]], { type: 2 }), { mode: 'raw' });
    expect([...grid.cells]).toEqual([80]);
    expect(warnings).toEqual([expect.stringContaining('the mean of red, green and blue')]);
  });
});

describe('bad maps', () => {
  const good = png([[0, 255]]);
  it.each([
    [pgm('P5\n2 2\n255\n', [0, 0, 0]), 'the PGM image is truncated: 2 × 2 needs 4 pixels, found 3.'],
    [pgm('P5\r\n2 1\r\n255\r\n', [0]), 'the PGM image is truncated'],
    [pgm('P5\n2 1\n255\n', [0, 0, 0, 0]), 'the PGM image is corrupt: 2 × 1 needs 2 pixels, found 4.'],
    ['P5\n2 ', 'truncated within its header'],
    ['P2 2 1 255 0', 'the PGM image is truncated'],
    ['P2 2 1 255 0 -1', 'expected a digit at byte 13'],
    ['P2 2 1 15 0 16', 'row 1, column 2 is above the maximum grey, 15'],
    [pgm('P5 1 1 15\n', [16]), 'above the maximum grey'],
    ['P2 1 1 0 0', 'maximum grey must be 1 to 65535'],
    ['P5 0 1 255\n', 'has no pixels'],
    ['P5 8001 8000 255\n', 'more than the limit of 64,000,000 pixels'],
    [png([[0]], { size: [50_000, 50_000] }), 'more than the limit of 64,000,000 pixels'],
    [png([[0, 0]], { size: [2, 2] }), 'its pixels do not make up 2 × 2'],
    [png([[0]], { interlaced: true, raw: Buffer.alloc(10_000_000) }), 'its pixels do not make up 1 × 1'],
    [png([[2]], { type: 3, chunks: { PLTE: [0, 0, 0] } }), 'the PNG image is corrupt'],
    [good.subarray(0, -13), 'the PNG image is truncated'],
    [Uint8Array.from(good).with(30, good[30] ^ 1), 'the PNG image is corrupt'],
    ['BM......', 'BMP images are not supported. Save the map as PGM or PNG.'],
    [Buffer.from('ffd8ffe0', 'hex'), 'JPEG images are not supported'],
    ['version https://git-lfs.github.com/spec/v1', 'Git LFS pointer'],
    ['', 'is empty'],
  ])('refuses bad image %#', (image, cause) => {
    const message = refused(() => load(image));
    expect(message).toMatch(/^map.yaml:1:8: image: image: /);
    expect(message).toContain(cause);
  });

  it.each([
    [{ image: 'imag' }, 'map.yaml:1:8: image: imag: no such file or folder. Did you mean "image"?'],
    [{ resolution: 0 }, 'map.yaml:2:13: resolution: must be at least 0.001, found 0.'],
    [{ negate: 'maybe' }, 'map.yaml:4:9: negate: expected 0, 1, true or false.'],
    [{ free_thresh: 0.7 }, 'map.yaml:6:14: free_thresh: must not be above occupied_thresh.'],
    [{ mode: 'binary' }, 'map.yaml:7:7: mode: expected one of trinary, scale, raw, found the text "binary".'],
  ])('refuses %j', (keys, message) => {
    expect(refused(() => load(row([0]), keys))).toContain(message);
  });
});

describe('warnings', () => {
  it('names a key that it ignores', () => {
    expect(load(row([0]), { mod: 'scale' }).warnings.map(withoutFolders)).toEqual([
      'map.yaml:7:1: the key "mod" is ignored. Did you mean "mode"?',
    ]);
  });
});

describe.skipIf(!hasShared)("Nav2's maps", () => {
  const nav2 = (name) => sharedPath('data', 'nav2', name);

  it.each([
    ['depot', 604, 307, 5947, 170_587, 8894],
    ['depot_keepout', 604, 307, 31_213, 154_215, 0],
    ['warehouse', 1006, 1674, 30_951, 1_422_292, 230_801],
    ['warehouse_keepout', 1006, 1674, 66_742, 1_388_265, 229_037],
    ['tb3_sandbox', 384, 384, 870, 7903, 138_683],
  ])('counts the cells of %s', (name, ...expected) => {
    const { grid } = loadRosMap(nav2(`${name}.yaml`), name.endsWith('keepout') ? 'mask' : 'map');
    const count = (value) => grid.cells.reduce((sum, cell) => sum + (cell === value), 0);
    expect([grid.width, grid.height, count(100), count(0), count(-1)]).toEqual(expected);
  });

  it('reads the same cells from a PNG and from its PGM', () => {
    const { grid } = loadRosMap(nav2('testmap.yaml'));
    expect(grid.origin).toEqual([2, 3, 1]);
    expect([...grid.cells]).toEqual(cells('', { image: nav2('testmap.pgm') }));
  });

  it('names the image that is missing', () => {
    expect(refused(() => loadRosMap(nav2('empty_room.yaml')))).toMatch(
      /empty_room.yaml:1:8: .*empty.pgm: no such file/,
    );
  });
});
