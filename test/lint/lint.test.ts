import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadSite, parseSite } from '../../adapters/files/site.ts';
import { writeStarterSite } from '../../adapters/files/starter.ts';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { box } from '../report/support.ts';
import { hasShared, scratchDir, sharedPath } from '../support/files.ts';

const ROOM = {
  version: 1,
  bounds: [
    [0, 0],
    [10, 6],
  ],
  bays: [{ id: 'bay-1', pose: [1.5, 4.5, 0] }],
  robots: [{ id: 'picker', pose: [2, 2, 0] }],
  cartons: [{ id: 'C-1', pose: [8, 3, 0], mass: 5 }],
};

const brief = ({ findings }) => findings.map(({ severity, code, subject }) => `${severity} ${code} ${subject}`);
const lint = (changes) => lintSite(parseSite({ ...ROOM, ...changes }));
const carton = (changes) => ({ cartons: [{ ...ROOM.cartons[0], ...changes }] });
const bay = (changes) => ({ bays: [{ ...ROOM.bays[0], ...changes }] });
const zone = (kind, polygon, rest) => ({ zones: [{ id: 'z', kind, polygon, ...rest }] });
const wall = (gap) => ({
  obstacles: [
    { id: 'north', polygon: box(5, 3 + gap / 2, 5.5, 6) },
    { id: 'south', polygon: box(5, 0, 5.5, 3 - gap / 2) },
  ],
});

describe('sound sites', () => {
  test('a plain room and a site from init give nothing', () => {
    expect(lint({})).toEqual({ ok: true, site: 'site', errors: 0, warnings: 0, findings: [] });
    expect(brief(lintSite(loadSite(writeStarterSite(join(scratchDir(), 'site.yaml'), {}).path)))).toEqual([]);
  });

  test('the demo gives only the cartons that it puts out of reach, each with its line', () => {
    const result = lintSite(loadSite());
    expect(brief(result)).toEqual(['warning carton.barred C-105', 'warning carton.restricted C-106']);
    expect(result.findings[0]).toMatchObject({ at: [1.2, 15.4], place: expect.stringMatching(/demo\.yaml:\d+:\d+$/) });
  });

  test.skipIf(!hasShared)('the depot gives its carton in the keep-out', () => {
    const result = lintSite(loadSite(sharedPath('sites', 'depot.yaml')));
    expect(brief(result)).toEqual(['warning carton.barred C-105']);
  });
});

test.each([
  ['a budget just within the clearance', { policy: { clearance: 0.076 } }, []],
  ['a budget equal to the clearance', { policy: { clearance: 0.075 } }, ['error limit.budget policy.clearance']],
  ['a wide corridor', { policy: { monitor: { corridor: 0.075 } } }, ['error limit.budget policy.clearance']],
  [
    'a tight stop margin',
    { policy: { monitor: { stopMargin: 0.08 } } },
    ['warning limit.stopMargin policy.monitor.stopMargin'],
  ],
  [
    'a stop margin of the clearance',
    { policy: { monitor: { stopMargin: 0.1 } } },
    ['error limit.stopMargin policy.monitor.stopMargin'],
  ],
  ['a weak grip', { policy: { maxForce: { grip: 40 } } }, ['warning limit.grip policy.maxForce.grip']],
  ['a zone at the top speed', zone('limit', box(4, 0, 5, 6), { maxSpeed: 1.2 }), []],
  ['a zone above the top speed', zone('limit', box(4, 0, 5, 6), { maxSpeed: 1.3 }), ['warning limit.idle z']],
  ['a zone in millimetres', zone('keepout', box(4000, 1000, 5000, 6000)), ['warning area.outside z']],
  ['nobody to approve', zone('approval', box(4, 0, 5, 6)), ['warning approval.nobody operators']],
  ['someone to approve', { ...zone('approval', box(4, 0, 5, 6)), operators: [{ name: 'a', role: 'supervisor' }] }, []],
  [
    'people in zones that are not there',
    { policy: { people: { presence: 'zones' } } },
    ['error people.noZone policy.people.presence'],
  ],
  [
    'a people zone that is not used',
    zone('people', box(4, 0, 5, 6)),
    ['warning people.unusedZone policy.people.presence'],
  ],
  ['a start at the clearance', { robots: [{ id: 'picker', pose: [0.451, 2, 0] }] }, []],
  ['a start within the clearance', { robots: [{ id: 'picker', pose: [0.44, 2, 0] }] }, ['error robot.start picker']],
  ['a start deep in a keep-out', zone('keepout', box(0, 0, 4, 3.4)), ['error robot.start picker']],
  ['a carton in a rack', { obstacles: [{ id: 'rack', polygon: box(8.1, 2, 9, 4) }] }, ['error carton.buried C-1']],
  ['a carton flush with a rack', { obstacles: [{ id: 'rack', polygon: box(8.2, 2, 9, 4) }] }, []],
  ['a carton outside', carton({ pose: [12, 3, 0] }), ['error carton.buried C-1']],
  [
    'cartons that overlap',
    { cartons: [...ROOM.cartons, { id: 'C-2', pose: [8.3, 3, 0] }] },
    ['error carton.overlap C-1', 'error carton.overlap C-2'],
  ],
  [
    'a carton behind a wall',
    { obstacles: [{ id: 'wall', polygon: box(5, 0, 5.1, 6) }] },
    ['error carton.unreachable C-1'],
  ],
  ['a carton above the lift', carton({ elevation: 2 }), ['error carton.unreachable C-1']],
  ['a carton that the pads just hold', carton({ mass: 13 }), []],
  ['a carton that would slip', carton({ mass: 13.1 }), ['error carton.heavy C-1']],
  ['a carton in a gentle zone', zone('limit', box(6, 0, 10, 6), { maxForce: 40 }), ['error carton.heavy C-1']],
  ['a bay in a gentle zone', zone('limit', box(0, 3.5, 3, 6), { maxForce: 40 }), ['warning bay.force bay-1']],
  ['a bay too small', bay({ size: [0.35, 0.35] }), ['error bay.small bay-1']],
  ['a bay in a keep-out', zone('keepout', box(0.5, 3.5, 2.5, 5.5)), ['error bay.blocked bay-1']],
  ['a pillar in a bay', { obstacles: [{ id: 'pillar', polygon: box(1, 4.8, 1.2, 5) }] }, ['warning bay.blocked bay-1']],
  [
    'a bay behind a wall',
    { obstacles: [{ id: 'wall', polygon: box(0, 3.2, 10, 3.3) }], ...carton({ pose: [8, 1.5, 0] }) },
    ['error bay.unreachable bay-1'],
  ],
  ['bays that overlap', { bays: [...ROOM.bays, { id: 'bay-2', pose: [2, 4.5, 0] }] }, ['warning bay.overlap bay-2']],
  ['a named place', { places: [{ id: 'charger', pose: [5, 1, 0] }] }, []],
  ['a place at the wall', { places: [{ id: 'charger', pose: [5, 0.2, 0] }] }, ['error place.unreachable charger']],
  ['no bay', { bays: [] }, ['warning bay.none bays']],
  ['a door that is wide enough', wall(1), []],
  [
    'a door too narrow for the load',
    { ...wall(1), ...carton({ size: [1.1, 1.1] }), ...bay({ size: [1.6, 1.6] }) },
    ['error carton.undeliverable C-1'],
  ],
  [
    'a second robot on the far side',
    {
      ...wall(0.1),
      robots: [...ROOM.robots, { id: 'other', pose: [7, 1, 0] }],
      bays: [...ROOM.bays, { id: 'bay-2', pose: [8, 5, 0] }],
    },
    [],
  ],
])('%s', (_name, changes, expected) => {
  const result = lint(changes);
  expect(brief(result)).toEqual(expected);
  expect(result.ok).toBe(!expected.some((line) => line.startsWith('error')));
  for (const { message, remedy, place } of result.findings) expect([message, remedy, place]).not.toContain(undefined);
});

test('a narrow door is measured, and names what it cuts off', () => {
  const result = lint(wall(0.7));
  expect(brief(result)).toEqual(['error carton.unreachable C-1', 'error aisle.narrow between north and south']);
  expect(result.findings[1].message).toBe('The passage is 0.7 m wide, and picker needs 0.84 m. That cuts off C-1.');
  expect(result.findings[1].at[1]).toBeCloseTo(3, 1);
});

test('an aisle too narrow is a warning if nothing lies beyond, and a crack is nothing', () => {
  const racks = (gap) => ({
    obstacles: [
      { id: 'a', polygon: box(3.5, 1.5, 6.5, 2) },
      { id: 'b', polygon: box(3.5, 2 + gap, 6.5, 3.2) },
    ],
  });
  expect(brief(lint(racks(0.7)))).toEqual(['warning aisle.narrow between a and b']);
  expect(brief(lint(racks(0.3)))).toEqual([]);
  const inside = lint({ ...racks(0.7), ...carton({ pose: [5, 2.16, 0] }) });
  expect(inside.findings.map(({ message }) => message)).toContainEqual(expect.stringContaining('That cuts off C-1.'));
});

test('a zone type that is not enforced is named at its place', () => {
  const dir = scratchDir();
  const vertices = box(4, 0, 5, 1).map(([x, y]) => ({ x, y }));
  writeFileSync(
    join(dir, 'zones.json'),
    JSON.stringify({ zones: [{ zoneId: 'one-way', zoneType: 'DIRECTED', vertices }] }),
  );
  const { findings } = lintSite(parseSite({ ...ROOM, zoneSets: ['zones.json'] }, dir));
  expect(findings).toMatchObject([
    {
      code: 'zone.unenforced',
      place: expect.stringMatching(/zones\.json:1:\d+$/),
      message: expect.stringContaining('DIRECTED'),
    },
  ]);
});

describe('masks', () => {
  const grid = (cellAt, changes) => ({
    width: 100,
    height: 60,
    resolution: 0.1,
    origin: [0, 0, 0],
    cells: Int8Array.from({ length: 6000 }, (_, index) => cellAt(index % 100, Math.floor(index / 100))),
    ...changes,
  });
  const walls = (x, y) => ((y === 12 && x > 35 && x < 70) || (x === 70 && y > 2 && y < 16) ? 100 : 0);
  const patch = (cell) => (x, y) => walls(x, y) || (x > 45 && x < 55 && y > 50 ? cell : 0);
  const speed = (cell, changes) => ({
    speedMask: { grid: grid(patch(cell)), base: 100, multiplier: -1, unit: 'percent', ...changes },
  });

  test.each([
    ['that fit, and hold the walls', { keepoutMask: grid(patch(100)), ...speed(50) }, []],
    ['without the walls', { keepoutMask: grid((x, y) => patch(100)(x, y) - walls(x, y)) }, []],
    [
      'with another origin',
      { keepoutMask: grid(patch(100), { origin: [0.5, 0, 0] }) },
      ['error mask.frame keepoutMask'],
    ],
    [
      'with another resolution',
      { keepoutMask: grid(patch(100), { resolution: 0.11 }) },
      ['error mask.frame keepoutMask'],
    ],
    ['of another size', { keepoutMask: grid(patch(100), { height: 59 }) }, ['warning mask.frame keepoutMask']],
    [
      'drawn on an older map',
      { keepoutMask: grid((x, y) => patch(100)(x - 3, y + 2)) },
      ['error mask.content keepoutMask'],
    ],
    ['upside down', { keepoutMask: grid((x, y) => patch(100)(x, 59 - y)) }, ['error mask.content keepoutMask']],
    ['with only walls', { keepoutMask: grid(walls) }, ['warning mask.empty keepoutMask']],
    ['with grey keep-outs', { keepoutMask: grid(patch(40)) }, ['warning mask.grey keepoutMask']],
    ['that give 1%', speed(99), []],
    ['that give 0', speed(100), ['error mask.standstill speedMask']],
    ['that give 0 only in a keep-out', { keepoutMask: grid(patch(100)), ...speed(100) }, []],
    ['that give 150%', speed(50, { multiplier: 1 }), ['warning mask.tooFast speedMask']],
  ])('%s', (_name, masks, expected) => {
    const loaded = parseSite(ROOM);
    expect(brief(lintSite({ ...loaded, site: { ...loaded.site, map: grid(walls), ...masks } }))).toEqual(expected);
  });
});

test('limits that cannot be meant are questioned, each by its key', () => {
  const policy = { maxSpeed: 120, people: { speed: 0.01, margin: 0.01 } };
  const { findings } = lintSite(
    parseSite({
      version: 1,
      bounds: [
        [0, 0],
        [9, 6],
      ],
      robots: [{ id: 'r', pose: [2, 2, 0], braking: 100 }],
      policy,
    }),
  );
  const questioned = findings.filter(({ code }) => code === 'limit.unlikely').map(({ subject }) => subject);
  expect(questioned).toEqual(['policy.maxSpeed', 'policy.people.speed', 'policy.people.margin', 'r']);
});
