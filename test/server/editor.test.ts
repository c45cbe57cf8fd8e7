import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadSite } from '../../adapters/files/site.ts';
import { Drafts } from '../../src/server/editor/drafts.ts';
import { scratchDir } from '../support/files.ts';
import { serving } from './support.ts';

const HEAD = 'version: 1\nbounds: [[0, 0], [12, 8]]\nrobots: [{ id: picker-1, pose: [2, 4, 0] }]\n';
const TAIL = 'cartons: # as counted\n  - { id: C-1, sku: 007, pose: [4, 4, 0] }\n';
const BAY = { id: '007', pose: [9, 6, 0], size: [1, 1], elevation: 0 };
const RACK = { id: 'A', pose: [6, 1, 0], size: [2.4, 0.6], slots: 4, levels: [0.1], upright: 0.03, shelf: 0.03 };

function fileOf(text, name = 'site.yaml') {
  const path = join(scratchDir(), name);
  writeFileSync(path, text);
  return path;
}

function edited(text, change) {
  const drafts = new Drafts(fileOf(text));
  const draft = drafts.begin();
  return drafts.check({ ...draft, ...change(draft) });
}

/** Of three bays, keeps the first, drops the second, moves the third, and adds one. */
const reworked = ({ bays: [a, , c] }) => ({
  bays: [a, { ...c, value: { ...c.value, pose: [8, 2, 0] } }, { value: BAY }],
});

describe('a draft', () => {
  it('changes only the lines of what was changed', () => {
    const bays = (rest) =>
      `${HEAD}bays:\n  # by the door\n  - id: a   # first\n    pose: [1, 1, 0]\n${rest}\n# stock\n${TAIL}`;
    const before = bays('  - id: b\n    pose: [3, 1, 0]\n  - { id: c, pose: [5, 1, 0] } # third\n');
    const after = bays('  - {id: c, pose: [8, 2, 0]} # third\n  - {id: "007", pose: [9, 6, 0]}\n');
    expect(edited(before, reworked).text).toBe(after);
    expect(edited(before, () => ({})).text).toBe(before);
  });

  const three = ['a', 'b', 'c'].map((id, at) => ({ id, pose: [1 + 2 * at, 1, 0] }));
  const lines = three.map((bay) => JSON.stringify(bay));
  it.each([
    ['a flow list', `${HEAD}bays: [${lines.join(', ')}] # three\n${TAIL}`],
    ['dashes at the margin, last in the file', `${HEAD}${TAIL}bays:\n- ${lines.join('\n- ')}`],
    ['dashes on lines of their own', `${HEAD}bays:\n  -\n    ${lines.join('\n  -\n    ')}\n${TAIL}`],
    [
      'marks of a document, a byte-order mark and CRLF',
      `\uFEFF---\n${HEAD}bays:\n - ${lines.join('\n - ')}\n${TAIL}...\n`.replaceAll('\n', '\r\n'),
    ],
    ['an indented file', `${HEAD}bays:\n - ${lines.join('\n - ')}\n${TAIL}`.replace(/^(?=.)/gm, '  ')],
    ['JSON', JSON.stringify({ ...parse(HEAD), bays: three, cartons: [{ id: 'C-1', sku: '007', pose: [4, 4, 0] }] })],
  ])('is written into %s', (name, text) => {
    const check = edited(text, (draft) => ({ ...reworked(draft), racks: [{ value: RACK }] }));
    const { site } = loadSite(fileOf(check.text));
    expect(site.bays.map(({ id, pose }) => [id, pose[0]])).toEqual([
      ['a', 1],
      ['c', 8],
      ['007', 9],
    ]);
    expect(site).toMatchObject({ racks: [RACK], cartons: [{ sku: '007' }] });
    if (name === 'JSON') expect(JSON.parse(check.text).racks).toHaveLength(1);
    expect(loadSite(fileOf(edited(text, () => ({ bays: [] })).text)).site.bays).toEqual([]);
  });

  it.each(['bays:', 'bays: []', 'bays: # none yet'])('fills "%s"', (empty) => {
    const { text } = edited(`${HEAD}${empty}\n${TAIL}`, () => ({ bays: [{ value: BAY }] }));
    expect(loadSite(fileOf(text)).site).toMatchObject({ bays: [BAY], cartons: [{ id: 'C-1' }] });
  });

  it('is refused where an anchor would carry the change to another entry', () => {
    const text = `${HEAD}bays:\n  - &a { id: a, pose: [1, 1, 0], size: [2, 2] }\n  - { <<: *a, id: b, pose: [5, 1, 0] }\n`;
    const change = ({ bays: [a, b] }) => ({ bays: [{ ...a, value: { ...a.value, size: [1, 3] } }, b] });
    expect(() => edited(text, change)).toThrow('as YAML anchors can');
  });

  it('that would not load says why, and still gives its text', () => {
    const check = edited(HEAD, () => ({ bays: [{ value: BAY }, { value: BAY }] }));
    expect(check.problems).toEqual([expect.stringMatching(/^site.yaml:6:\d+: bays\[1\].id: duplicate id/)]);
    expect(parse(check.text).bays).toHaveLength(2);
  });
});

describe('over HTTP', () => {
  it('lints with an uploaded stock file, and touches neither the file nor the running site', async () => {
    const sitePath = fileOf(HEAD);
    const { as } = await serving({ site: loadSite(sitePath), sitePath });
    const draft = { ...(await as.operator('siteDraft')), racks: [{ value: RACK }], bays: [{ value: BAY }] };
    const upload = (text, name = 'on hand.csv') =>
      as.operator('uploadStock', { body: Buffer.from(text), query: { name } });
    await expect(upload('carton\nK-1\n')).rejects.toThrow('no column is headed "location"');
    await expect(upload('carton,location\n', '../stock.csv')).rejects.toThrow('without a folder');
    const stock = await upload('carton;location\nK-1;a 1 1\n');
    const check = await as.operator('checkSiteDraft', { body: { ...draft, stock } });
    expect(check).toMatchObject({ problems: [], cartons: [{ pose: [expect.closeTo(5.1), expect.closeTo(1.15), 0] }] });
    expect(parse(check.text).inventory).toBe('on hand.csv');
    const unknown = { ...stock, digest: '0' };
    await expect(as.operator('checkSiteDraft', { body: { ...draft, stock: unknown } })).rejects.toThrow(
      'Choose it again',
    );
    expect(readFileSync(sitePath, 'utf8')).toBe(HEAD);
    expect((await as.operator('site')).racks).toBeUndefined();

    writeFileSync(sitePath, `${HEAD}name: other\n`);
    await expect(as.operator('checkSiteDraft', { body: draft })).rejects.toThrow('has changed since');
  });

  it('gives the file to nobody from whom a context rule withholds something', async () => {
    const sitePath = fileOf(`${HEAD}${TAIL}policy: { context: [{ roles: [operator], fields: [color] }] }\n`);
    const { as } = await serving({ site: loadSite(sitePath), sitePath });
    await expect(as.operator('siteDraft')).rejects.toMatchObject({ status: 403 });
    expect(await as.supervisor('siteDraft')).toMatchObject({ bays: [] });
  });
});
