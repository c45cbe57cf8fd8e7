import { truncateSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { readDocument } from '../../../adapters/files/document.ts';
import { decodeImage } from '../../../adapters/files/image-formats.ts';
import { loadRosMap } from '../../../adapters/files/ros-map.ts';
import { loadSite, parseSite } from '../../../adapters/files/site.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { actionSchema } from '../../../safety/schema/action.ts';
import { linesOf, parseProposalLine } from '../../../src/cli/proposal-lines.ts';
import { parseCheckpoint, signCheckpoint } from '../../../src/log/checkpoint.ts';
import { generateSigningKey } from '../../../src/log/keys.ts';
import { parseIntent } from '../../../src/planning/intent.ts';
import { box } from '../../support/bridge.ts';
import { mapYaml, pgm, refused, written } from './support.ts';

const MEGABYTE = 1 << 20;
const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const ring = (count, radius = 1) =>
  many(count, (at) => [Math.cos, Math.sin].map((wave) => radius * wave((2 * Math.PI * at) / count)));
const robot = { id: 'r', pose: [1, 1, 0] };
const minimal = { version: 1, bounds: box(0, 0, 9, 9).filter((_, at) => at % 2 === 0), robots: [robot] };
const site = (keys) => parseSite({ ...minimal, ...keys });
const document = (text) => readDocument(written({ 'a.yaml': text }), z.unknown());
const listed = (key, fields) => (count) => site({ [key]: many(count, (at) => ({ id: `i${at}`, ...fields })) });
const key = generateSigningKey();

function checkpointOf(bytes) {
  const signed = (origin) => Buffer.from(signCheckpoint({ origin, size: 1, root: 'ab'.repeat(32) }, key));
  return parseCheckpoint(signed('o'.repeat(bytes - signed('').length)), 'it');
}

function siteOfPoints(count) {
  const sizes = [...many(9, () => 10_000), 5000, count - 95_000];
  return site({ obstacles: sizes.map((size, at) => ({ id: `o${at}`, polygon: ring(size, 100) })) });
}

function siteOfZoneSets(count) {
  const zoneSets = many(count, () => 'zones.json');
  return loadSite(written({ 'site.json': { ...minimal, zoneSets }, 'zones.json': { zones: [] } }));
}

function pathOf(count) {
  const { error } = actionSchema.safeParse({ type: 'navigate', speed: 1, path: ring(count) });
  if (error) throw new InputError(error.issues[0].message);
}

describe('an input is read at its limit, and refused one past it', () => {
  it.each([
    ['bytes of a file', 8 * MEGABYTE, (count) => document('1'.padEnd(count)), 'limit of 8 MB'],
    ['values', 500_000, (count) => document(JSON.stringify(Array(count - 1).fill(0))), '500,000 values'],
    ['aliases', 100_000, (count) => document(`[&a 1${',*a'.repeat(count)}]`), '100,000 aliases'],
    [
      'map rows',
      8000,
      (rows) => decodeImage(pgm(`P5 8000 ${rows} 255\n`, Buffer.alloc(8000 * rows)), 'a'),
      '64,000,000',
    ],
    ['obstacles', 20_000, listed('obstacles', { polygon: ring(3) }), /20,?000/],
    ['zones', 20_000, listed('zones', { kind: 'keepout', polygon: ring(3) }), /20,?000/],
    ['bays', 20_000, listed('bays', { pose: [1, 1, 0] }), /20,?000/],
    ['cartons', 20_000, (n) => site({ cartons: many(n, (at) => ({ id: `i${at}`, pose: [at, 1, 0] })) }), /20,?000/],
    ['operators', 20_000, (n) => site({ operators: many(n, (at) => ({ name: `n${at}`, role: 'viewer' })) }), /20,?000/],
    ['robots', 1000, listed('robots', { pose: [1, 1, 0] }), /1,?000/],
    ['zone sets', 100, siteOfZoneSets, '100'],
    ['points of a polygon', 10_000, (count) => site({ obstacles: [{ id: 'o', polygon: ring(count) }] }), /10,?000/],
    ['points of a footprint', 64, (count) => site({ robots: [{ ...robot, footprint: ring(count) }] }), '64'],
    ['points of a site', 100_000, siteOfPoints, '100,000'],
    ['points of a route', 1000, (count) => site({ twin: { people: [{ id: 'p', route: ring(count) }] } }), /1,?000/],
    ['points of a path', 1000, pathOf, '1000'],
    ['a coordinate', 100_000, (x) => site({ bays: [{ id: 'b', pose: [x, 0, 0] }] }), /100,?000/],
    ['an id', 200, (count) => site({ robots: [{ ...robot, id: 'r'.repeat(count) }] }), '200'],
    ['an intent', 500, (count) => parseIntent(`${'move'.padEnd(count - 15)} C-104 to bay 4`, loadSite().site), '500'],
    ['a checkpoint', 64 << 10, checkpointOf, 'too large'],
  ])('%s', (_, limit, read, message) => {
    read(limit);
    expect(refused(() => read(limit + 1))).toMatch(message);
  });
});

it('refuses an image of more than 256 MB unread', () => {
  const image = written({ image: 'P5 1 1 255\n0' });
  const map = written({ 'map.yaml': mapYaml({ image }) });
  expect(loadRosMap(map).grid.width).toBe(1);
  truncateSync(image, 256 * MEGABYTE + 1);
  expect(refused(() => loadRosMap(map))).toContain('larger than the limit of 256 MB');
});

describe('proposal lines', () => {
  async function read(text) {
    const lines = [];
    for await (const line of linesOf(written({ 'a.jsonl': text }))) lines.push(line);
    return lines;
  }
  const flawOf = (line) => parseProposalLine(line, 1).flaw?.message;
  const TOO_LONG = 'line 1: it has more than 1,048,576 characters, which is the limit';

  it('may have 1,048,576 characters, however many bytes those take', async () => {
    const line = (length) => `{"id": "${'€'.repeat(length - 10)}"}\n`;
    expect((await read(line(MEGABYTE) + line(MEGABYTE + 1))).map(flawOf)).toEqual([undefined, TOO_LONG]);
  });

  it.each(['\n', '\r\n', '\r'])('are not kept whole if far longer, and spoil no other (%j)', async (ending) => {
    const long = `${' '.repeat(6 * MEGABYTE)}{}`;
    const lines = await read([long, '{}', long].join(ending));
    expect(lines.map((line) => line.length < 5 * MEGABYTE && line.trim() !== '')).toEqual([true, true, true]);
    expect(lines.map(flawOf)).toEqual([TOO_LONG, undefined, TOO_LONG]);
  });

  it('in UTF-16 are refused past 256 MB', async () => {
    const path = written({ 'a.jsonl': Buffer.from('\uFEFF{}', 'utf16le') });
    truncateSync(path, 256 * MEGABYTE + 1);
    await expect(linesOf(path).next()).rejects.toThrow('larger than the limit of 256 MB');
  });
});
