// An auditor's first questions, about a worker who steps out beside the route, and a site that is then loosened.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { parseSite } from '../../adapters/files/site.ts';
import { openBridge } from '../../src/app/open.ts';
import { auditLog } from '../../src/audit/audit.ts';
import { readLog } from '../../src/audit/report/reading.ts';
import { changesBetween } from '../../src/audit/report/site-changes.ts';
import { writeReport } from '../../src/cli/report.ts';
import { box } from '../support/bridge.ts';
import { encounter } from '../support/encounter.ts';
import { scratchDir } from '../support/files.ts';

const PIT = { id: 'pit', kind: 'keepout', polygon: box(0, 0, 2, 1) };
const siteWith = (changes) =>
  parseSite({
    version: 1,
    bounds: [
      [0, 0],
      [12, 6],
    ],
    zones: [PIT],
    robots: [{ id: 'r1', pose: [3, 3, 0] }],
    ...changes,
  });

describe('a log of two runs', () => {
  let [log, audit] = [];
  const records = [];
  const read = (request) => readLog(log, audit, { filter: {}, ...request });

  beforeAll(async () => {
    log = scratchDir();
    const runs = [
      [{ policy: { maxSpeed: 0.6 } }, { name: 'ada', role: 'operator', authenticated: true }, 9],
      [{ zones: [], policy: { maxSpeed: 1.5, clearance: 0.2 } }, { name: '<b>ada', role: 'operator' }, 10],
    ];
    for (const [changes, identity, x] of runs) {
      const bridge = await openBridge({ site: siteWith(changes), log, onRecord: (record) => records.push(record) });
      await bridge.propose({ action: { type: 'navigate', path: [[x, 3]], speed: 0.5 } }, identity);
      await bridge.close();
    }
    audit = await auditLog(log);
  });

  it('names each change, and which of them loosen', async () => {
    const { seq } = records.findLast(({ type }) => type === 'run');
    expect((await read()).changes).toEqual([
      { seq, path: 'zones.pit', from: PIT, to: null, loosens: true },
      { seq, path: 'policy.clearance', from: 0.1, to: 0.2, loosens: false },
      { seq, path: 'policy.maxSpeed', from: 0.6, to: 1.5, loosens: true },
    ]);
  });

  it('says what moved at a moment, and whether the name was proved', async () => {
    const of = (type) => records.filter((record) => record.type === type);
    const middle = (run) =>
      new Date((Date.parse(of('permit')[run].time) + Date.parse(of('effect')[run].time)) / 2).toISOString();
    const at = async (time) => (await read({ at: { from: time, to: time } })).at;
    const [first, ...others] = await at(middle(0));
    expect([first, others]).toMatchObject([
      { robot: 'r1', seq: of('proposal')[0].seq, operator: 'ada', authenticated: true },
      [],
    ]);
    expect([Math.abs(first.pose[0] - 6) < 1, first.speed]).toEqual([true, expect.closeTo(0.5, 1)]);
    expect(await at(middle(1))).toMatchObject([{ operator: '<b>ada', authenticated: false }]);
    expect(await at('2001-01-01T00:00:00.000Z')).toEqual([]);
    const { summary } = await read({ filter: { since: middle(0), until: middle(0) } });
    expect([summary.actions.verified, summary.closestPerson]).toEqual([1, null]);
  });

  it('opens its report with three answers', async () => {
    const file = join(scratchDir(), 'report.html');
    await writeReport(log, audit, { filter: {} }, file);
    const [header, rest] = readFileSync(file, 'utf8').split('</header>');
    expect(header).toMatch(
      /The log is intact.*The rules were kept.*Look at these events.*May loosen.*zones\.pit was removed/s,
    );
    expect(rest).toContain('ada (claimed)');
    expect(rest).not.toContain('<b>ada');
  });
});

it.each([
  [{ policy: { people: { presence: 'none' } } }, 'policy.people.presence'],
  [{ policy: { people: { margin: 0.01 } } }, 'policy.people.margin'],
  [{ policy: { maxForce: { grip: 200 } } }, 'policy.maxForce.grip'],
  [{ policy: { harmless: ['/lights'] } }, 'policy.harmless'],
  [{ operators: [{ name: 'eve', role: 'supervisor' }] }, 'operators.eve'],
  [{ zones: [{ ...PIT, kind: 'approval' }] }, 'zones.pit.kind'],
  [{ robots: [{ id: 'r1', pose: [3, 3, 0], braking: 3 }] }, 'robots.r1.braking'],
])('%j loosens, and going back does not', (changes, path) => {
  const [strict, loose] = [siteWith({}).site, siteWith(changes).site];
  expect([...changesBetween(strict, loose)]).toMatchObject([{ path, loosens: true }]);
  expect([...changesBetween(loose, strict)]).toMatchObject([{ path, loosens: false }]);
});

it('takes a mask that is repainted or removed to loosen, and not one that is added', () => {
  const { site } = siteWith({});
  const masked = (...cells) => ({ ...site, keepoutMask: { width: 2, cells: Int8Array.from(cells) } });
  const pairs = [
    [masked(100, 0), masked(0, 0)],
    [masked(100, 0), site],
    [site, masked(100, 0)],
  ];
  expect(pairs.flatMap((pair) => [...changesBetween(...pair)].map(({ loosens }) => loosens))).toEqual([
    true,
    true,
    false,
  ]);
});

it('takes an approval that is no longer needed, and a zone that is redrawn, to loosen', () => {
  const before = siteWith({ policy: { approval: { actions: ['pick'], forceAbove: 50 } } }).site;
  const after = siteWith({ zones: [{ ...PIT, polygon: box(0, 0, 1, 1) }] }).site;
  expect([...changesBetween(before, after)].map(({ loosens }) => loosens)).toEqual([true, true, true]);
});

it.each([1, 2, 3])("logs the nearest approach to a person as the twin's truth has it: seed %i", async (seed) => {
  const { logged, truth, log } = await encounter(seed, scratchDir());
  expect(Math.abs(logged.distance - truth.distance)).toBeLessThan(0.05);
  const audit = await auditLog(log, { resimulate: true });
  const { closestPerson } = (await readLog(log, audit, { filter: {} })).summary;
  expect([audit.findings, closestPerson]).toMatchObject([[], { distance: logged.distance, robot: 'r1' }]);
});
