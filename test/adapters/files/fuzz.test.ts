import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { decodeSite, encodeSite } from '../../../adapters/files/site-codec.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { mapYaml, pgm, png, written } from './support.ts';

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 200);
const TOKENS = [...'[]{}:,"\'#&*!|>%?-\n\t\0\xff', '*p', '<<: ', ' ~', '.nan', '1e999', '-1', '0', '\n---\n', '!!set '];

const SITE = `version: 1
map: map.yaml
keepoutMask: mask.yaml
speedMask: { file: speed.yaml, base: 100, multiplier: -1, unit: percent }
zoneSets: [zones.json]
zones:
  - &z { id: 1, kind: limit, maxSpeed: 1, polygon: &p [[0, 0], [1, 0], [1, 1]] }
  - { <<: *z, id: b }
obstacles: [{ id: o, polygon: *p }]
robots: [{ id: r, pose: [1, 1, 0] }]
cartons: [{ id: c, pose: [1, 1, 0], twin: { bolted: true } }]
policy: { maxForce: { probe: 1 } }
twin: { events: [{ type: bolt, carton: c }] }
`;
const vertices = [0, 1, 2].map((x) => ({ x, y: x % 2 }));
const FILES = {
  'site.yaml': SITE,
  'map.yaml': mapYaml({ image: 'a.pgm', mode: 'scale' }),
  'mask.yaml': mapYaml({ image: 'b.pgm' }),
  'speed.yaml': mapYaml({ image: 'c.png' }),
  'a.pgm': pgm('P5\n# c\n2 2\n300\n', [0, 1, 0, 2, 1, 3, 0, 4]),
  'b.pgm': 'P2\n2 2\n255\n0 205 254 255\n',
  'c.png': png([[0, 1, 1]], { type: 3, depth: 2, interlaced: true, chunks: { PLTE: [0, 0, 0, 9, 9, 9], tRNS: [7] } }),
  'zones.json': { zoneSet: { zones: [{ zoneId: 'a', zoneType: 'SPEED_LIMIT', maximumSpeed: 1, vertices }] } },
};

/** Feeds `read` damaged copies of `bytes`. Only an InputError may come of it. */
function fuzz(seed, bytes, read) {
  const random = seedrandom(seed);
  const below = (count) => Math.floor(random() * count);
  let refusals = 0;
  for (let round = 0; round < ROUNDS; round++) {
    let text = Buffer.from(bytes).toString('latin1');
    for (let edits = 1 + below(3); edits > 0; edits--) {
      const [at, from] = [below(text.length), below(text.length)];
      const put = [
        '',
        TOKENS[below(TOKENS.length)],
        String.fromCharCode(below(256)),
        text.slice(from, from + below(20)),
      ];
      text = text.slice(0, at) + put[below(4)] + text.slice(at + [0, 1, 1, below(12)][below(4)]);
    }
    try {
      read(Buffer.from(text, 'latin1'));
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(`Crashed on ${JSON.stringify(text)}`, { cause: error });
      refusals++;
    }
  }
  expect(refusals).toBeGreaterThan(ROUNDS / 4);
}

describe('damaged input', () => {
  it.each(['site.yaml', 'map.yaml', 'a.pgm', 'b.pgm', 'c.png', 'zones.json'])('in %s never crashes', (name) => {
    const path = written(FILES);
    const target = join(dirname(path), name);
    expect(loadSite(path).site.zones).toHaveLength(3);
    fuzz(name, readFileSync(target), (bytes) => {
      rmSync(target); // Some file systems flush when a file is overwritten.
      writeFileSync(target, bytes);
      loadSite(path);
    });
  });

  it('in a stored site never crashes', () => {
    fuzz('stored', encodeSite(loadSite(written(FILES)).site), decodeSite);
  });
});
