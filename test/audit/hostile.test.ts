import { deflateSync } from 'node:zlib';
import seedrandom from 'seedrandom';
import { beforeAll, expect, test } from 'vitest';
import { InputError } from '../../adapters/input-error.ts';
import { AUDIT_LIMITS } from '../../src/audit/limits.ts';
import { resimulate } from '../../src/audit/resimulate.ts';
import { Findings } from '../../src/log/findings.ts';
import * as log from '../log/support.ts';
import { ann, audit, codesOf, forge, session, set } from './support.ts';

const CHANGES = Number(process.env.PICKBRIDGE_TEST_CHANGES ?? 150);

let honest: string;
let brief: string;

beforeAll(async () => {
  honest = await session(async (bridge, propose) => {
    for (const action of ['tooFast', 'pick', 'toBay', 'place']) await propose(action);
    await bridge.collect('C-1', ann);
  });
  brief = await session((_, propose) => propose('back'));
});

const NASTY = [
  null,
  0,
  -1,
  0.5,
  1e9,
  1e308,
  -1e308,
  5e-324,
  '',
  '__proto__',
  'x'.repeat(5000),
  [],
  {},
  true,
  undefined,
];

/** Changes one value anywhere below the envelope of one record. */
function mutate(records, random) {
  const oneOf = (items) => items[Math.floor(random() * items.length)];
  let parent = oneOf(records);
  let key = oneOf(Object.keys(parent).filter((field) => !['seq', 'prev', 'time', 'files'].includes(field)));
  while (Object.keys(Object(parent[key])).length > 0 && typeof parent[key] === 'object' && random() < 0.85) {
    parent = parent[key];
    key = oneOf(Object.keys(parent));
  }
  parent[key] = random() < 0.15 ? oneOf(records)[key] : structuredClone(oneOf(NASTY));
}

test.each([
  ['an audit', () => honest, CHANGES, {}],
  ['a resimulation', () => brief, CHANGES / 3, { resimulate: true }],
])('%s of a log with nonsense signed into it always gives an answer', async (_, original, count, options) => {
  const random = seedrandom('hostile');
  let failed = 0;
  for (let change = 0; change < count; change++) {
    const { dir } = forge(original(), ({ records }) => mutate(records, random));
    const result = await audit(dir, options);
    expect(result.ok).toBe(result.findings.length === 0);
    failed += Number(!result.ok);
  }
  expect(failed).toBeGreaterThan(count / 2);
});

function checkerboard(side) {
  const cells = Int8Array.from({ length: side * side }, (_, at) => (at % 2) * 100);
  return {
    width: side,
    height: side,
    resolution: 0.05,
    origin: [0, 0, 0],
    cells: deflateSync(cells).toString('base64'),
  };
}

test.each([
  ['no run record', /no run record/, ({ nth, remove }) => remove(nth('run'))],
  ['a robot that its site lacks', /no robot "ghost"/, ({ nth }) => set(nth('run'), { robot: 'ghost' })],
  [
    'a site that is none',
    /obstacles/,
    ({ nth, editSite }) => editSite(nth('run'), (site) => set(site, { obstacles: 1 })),
  ],
  ['a site outside the folder', /not the name of a side file/, ({ nth }) => set(nth('run'), { site: '../site.json' })],
  [
    'a site of endless values',
    /values in/,
    ({ nth, editSite }) => editSite(nth('run'), (site) => set(site, { zones: Array(AUDIT_LIMITS.fileValues).fill(0) })),
  ],
  [
    'a map of endless corners',
    /corners/,
    ({ nth, editSite }) => editSite(nth('run'), (site) => set(site, { map: checkerboard(1501) })),
  ],
  [
    'endless open tasks',
    /without an end/,
    ({ records }) => {
      const intent = { type: 'intent', identity: ann, text: '', carton: 'C-1', bay: 'bay-1', planner: '' };
      records.splice(-1, 0, ...Array(AUDIT_LIMITS.open + 1).fill(intent));
    },
  ],
])('a log with %s is not passed unchecked', async (_, message, edit) => {
  const result = await audit(forge(brief, edit).dir, { resimulate: true });
  expect(codesOf(result)).toEqual(['authority.unchecked', 'custody.unchecked', 'grounding.unchecked']);
  expect(result.findings[0].message).toMatch(message);
  expect(result.resimulated).toBeUndefined();
});

test.each([
  ['effect', (record) => set(record, { track: Array(1e6).fill(0) })],
  ['proposal', (record) => set(record.action, { type: 'navigate', path: Array(1e6).fill(0) })],
])('a million faults in one %s are one finding', async (type, edit) => {
  const { dir, seq } = forge(brief, ({ nth }) => edit(nth(type)) && nth(type));
  expect((await audit(dir)).findings[0]).toMatchObject({ code: 'authority.format', seq });
});

test('a simulation that makes no progress is ended', async () => {
  const findings = new Findings();
  await resimulate(brief, Infinity, findings, 0.001);
  expect(findings.list()).toMatchObject([{ code: 'authority.unchecked', message: expect.stringMatching(/took more/) }]);
});

test('a twin is not run on for years', async () => {
  const { dir } = forge(brief, ({ nth }) => set(nth('observation').look, { from: 1e9 }));
  const { findings } = await audit(dir, { resimulate: true });
  expect(findings).toMatchObject([{ code: 'authority.unchecked', message: expect.stringMatching(/clock moves on/) }]);
});

test('a check that throws, or never ends, is a finding', async () => {
  const seen = [];
  const throwing = () => ({ family: 'authority', record: ({ seq }) => seq === 2 && JSON.parse('{') });
  const sound = ({ findings }) => ({
    family: 'custody',
    record: ({ seq }) => seen.push(seq),
    finish: () => findings.add('custody.lost', 3, 'A carton is lost.'),
  });
  const result = await audit(brief, { passes: [throwing, sound] });
  expect(log.found(result)).toEqual([
    ['authority.unchecked', 2],
    ['custody.lost', 3],
  ]);
  expect(seen).toHaveLength(result.records - 1);

  const endless = () => ({
    family: 'authority',
    record() {
      for (;;);
    },
  });
  const { findings } = await audit(brief, { passes: [endless], blockSeconds: 0.05 });
  expect(findings).toMatchObject([{ code: 'authority.unchecked', message: expect.stringMatching(/took more than/) }]);
});

test('damage is named before what follows from it, and a gap ends the judging', async () => {
  const edited = log.restore(log.snapshot(honest));
  log.editLines(edited, (lines) =>
    lines.splice(0, Infinity, ...lines.map((line) => line.replace('"deny"', '"allow"'))),
  );
  expect(codesOf(await audit(edited))).toEqual(['integrity.edited', 'authority.verdict']);

  const gapped = log.restore(log.snapshot(honest));
  log.editLines(gapped, (lines) => lines.splice(8, 1));
  const result = await audit(gapped, { resimulate: true });
  expect(codesOf(result)).toEqual(['integrity.gap']);
  expect(result.notes.join()).toMatch(/From record 8 on, only integrity.*not simulated/);
});

test('--integrity-only cannot answer for more', async () => {
  await expect(audit(brief, { integrityOnly: true, resimulate: true })).rejects.toThrow(InputError);
});
