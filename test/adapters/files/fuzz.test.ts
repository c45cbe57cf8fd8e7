import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { decodeImage } from '../../../adapters/files/image-formats.ts';
import { loadSite } from '../../../adapters/files/site.ts';
import { decodeSite, encodeSite } from '../../../adapters/files/site-codec.ts';
import { InputError } from '../../../adapters/input-error.ts';
import { loadProfile } from '../../../adapters/ros/profile.ts';
import { decide } from '../../../safety/decide.ts';
import { linesOf, parseProposalLine } from '../../../src/cli/proposal-lines.ts';
import { checkSignature, parseCheckpoint, signCheckpoint } from '../../../src/log/checkpoint.ts';
import { generateSigningKey, parseVerifierKey } from '../../../src/log/keys.ts';
import { readRecords } from '../../../src/log/reader.ts';
import { firstState } from '../../../src/state/assumed.ts';
import { OPERATOR } from '../../support/bridge.ts';
import { repoRoot } from '../../support/files.ts';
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
policy: policy.yaml
twin: { events: [{ type: bolt, carton: c }] }
`;
const vertices = [0, 1, 2].map((x) => ({ x, y: x % 2 }));
const FILES = {
  'site.yaml': SITE,
  'site.json': { ...parse(SITE, { merge: true }), name: 'a' },
  'policy.yaml': 'clearance: 0.1\nmaxForce: { probe: 1 }\ncontext: [{ roles: [planner], fields: [sku] }]\n',
  'map.yaml': mapYaml({ image: 'a.pgm', mode: 'scale' }),
  'mask.yaml': mapYaml({ image: 'b.pgm' }),
  'speed.yaml': mapYaml({ image: 'c.png' }),
  'a.pgm': pgm('P5\n# c\n2 2\n300\n', [0, 1, 0, 2, 1, 3, 0, 4]),
  'b.pgm': 'P2\n2 2\n255\n0 205 254 255\n',
  'c.png': png([[0, 1, 1]], { type: 3, depth: 2, interlaced: true, chunks: { PLTE: [0, 0, 0, 9, 9, 9], tRNS: [7] } }),
  'zones.json': { zoneSet: { zones: [{ zoneId: 'a', zoneType: 'SPEED_LIMIT', maximumSpeed: 1, vertices }] } },
};

/** Feeds `read` damaged copies of `bytes`. Only an InputError may come of it. */
async function fuzz(seed, bytes, read) {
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
      await read(Buffer.from(text, 'latin1'));
    } catch (error) {
      if (!(error instanceof InputError)) throw new Error(`Crashed on ${JSON.stringify(text)}`, { cause: error });
      refusals++;
    }
  }
  expect(refusals).toBeGreaterThan(ROUNDS / 4);
}

/** Damages the file at `target` over and over. */
function fuzzFile(seed, target, read) {
  return fuzz(seed, readFileSync(target), (bytes) => {
    rmSync(target); // Some file systems flush when a file is overwritten.
    writeFileSync(target, bytes);
    return read();
  });
}

describe('damaged input', () => {
  it.each(Object.keys(FILES).filter((name) => !/^(mask|speed)/.test(name)))('in %s never crashes', async (name) => {
    const folder = dirname(written(FILES));
    const path = join(folder, name === 'site.json' ? name : 'site.yaml');
    expect(loadSite(path).site.zones).toHaveLength(3);
    await fuzzFile(name, join(folder, name), () => loadSite(path));
  });

  // Damage to a whole PNG mostly stops at a checksum, so here the checksums are made afterwards.
  it('inside a PNG with sound checksums never crashes', () =>
    fuzz('png', [2, 3, 1, 3, 2, 0, 0, 0, 9, 9, 9, 7, 0, 0x40, 0, 0x40], (bytes) => {
      const [depth = 0, type = 0, interlaced = 0, width = 0, height = 0] = bytes;
      const chunks = { PLTE: bytes.subarray(5, 11), tRNS: bytes.subarray(11, 12) };
      const shape = { depth, type, interlaced: interlaced > 1, size: [width, height] };
      decodeImage(png([], { ...shape, chunks, raw: bytes.subarray(12) }), 'a.png');
    }));

  it('in a stored site never crashes', () => fuzz('stored', encodeSite(loadSite(written(FILES)).site), decodeSite));

  it('in a ROS profile never crashes', () => {
    const text = readFileSync(join(repoRoot, 'profiles/generic-picker.yaml'), 'utf8').replace(/#.*/g, '');
    const path = written({ 'profile.yaml': text });
    return fuzzFile('profile', path, () => loadProfile(path));
  });

  it.each(['utf8', 'utf16le'])('in proposal lines of %s never crashes', (encoding) => {
    const { site } = loadSite();
    const state = firstState(site, site.robots[0]);
    const lines = readFileSync(join(repoRoot, 'examples/proposals.jsonl'), 'utf8').split('\n').slice(1, 4);
    const path = written({ 'lines.jsonl': Buffer.from(`\uFEFF${lines.join('\n')}`, encoding) });
    return fuzzFile(encoding, path, async () => {
      const flaws = [];
      for await (const text of linesOf(path)) {
        const { flaw, action } = parseProposalLine(text, 1);
        if (flaw) flaws.push(flaw.message);
        else expect(decide(site, { state, identity: OPERATOR, action, now: 0 }).verdict).toBeDefined();
      }
      if (flaws.length > 0) throw new InputError(flaws.join());
    });
  });

  const key = generateSigningKey();

  it('in a verifier key never crashes, nor gives another key', () =>
    fuzz('key', key.verifier.text, (bytes) => expect(parseVerifierKey(String(bytes)).text).toBe(key.verifier.text)));

  it('in a checkpoint never crashes, nor passes with another head', () => {
    const head = { origin: 'example/log', size: 30, root: 'ab'.repeat(32) };
    return fuzz('checkpoint', signCheckpoint(head, key), (bytes) => {
      const checkpoint = parseCheckpoint(bytes, 'checkpoint');
      if (checkSignature(checkpoint, [key.verifier]).ok) expect(checkpoint).toMatchObject(head);
    });
  });

  it('in log lines never crashes', () => {
    const line = (seq) => `${JSON.stringify({ seq, type: 'a', time: 't', prev: '0'.repeat(64), files: {} })}\n`;
    const path = written({ '000000000000.jsonl': [0, 1, 2].map(line).join('') });
    return fuzzFile('log', path, async () => {
      let count = 0;
      for await (const { seq } of readRecords(dirname(path))) expect(seq).toBe(count++);
    });
  });
});
