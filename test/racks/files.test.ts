import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

import { parseStock } from '../../adapters/files/stock-file.ts';
import { locationsCalled } from '../../adapters/locations.ts';
import { lintSite } from '../../src/audit/lint/lint.ts';
import { exportLog } from '../../src/audit/report/export/export.ts';
import { parseIntent } from '../../src/planning/intent.ts';
import { box, bridgeOn, OPERATOR } from '../support/bridge.ts';
import { scratchDir } from '../support/files.ts';
import { RACK, racked, stockWith } from './support.ts';

function saved(content, name = 'stock.csv') {
  const path = join(scratchDir(), name);
  writeFileSync(path, content);
  return path;
}

const codesIn = (site) =>
  lintSite(site).findings.flatMap(({ code, subject }) => (code === 'aisle.narrow' ? [] : `${code} ${subject}`));

describe('a site with racks', () => {
  it('stands a carton in the middle of its slot, at the open face', () => {
    const { pose, elevation } = racked().site.cartons[0];
    expect([...pose, elevation]).toEqual([expect.closeTo(5.1), expect.closeTo(1.15), 0, 0.6]);
    expect(codesIn(racked())).toEqual([]);
  });

  it.each([
    [{ cartons: stockWith({ 'C-2': { location: 'a3-2' } }) }, /cartons\[1\]\.location: A-03-2 holds "C-1" already/],
    [{ cartons: stockWith({ 'C-2': { location: 'A-09-1' } }) }, /Rack A has slots 1 to 8 and levels 1 to 3/],
    [{ cartons: stockWith({ 'C-2': { location: 'AA-01-1' } }) }, /no rack "AA". Did you mean "A"/],
    [{ cartons: stockWith({ 'C-2': { pose: [1, 1, 0] } }) }, /one or the other/],
    [{ cartons: [{ id: 'C-1' }] }, /cartons\[0\]\.pose: is missing/],
    [{ racks: [{ ...RACK, levels: [0.6, 0.1, 1.1] }] }, /racks\[0\]\.levels: must rise/],
    [{ racks: [RACK, { ...RACK, id: 'a' }], cartons: [] }, /duplicate id "a"/],
    [{ bays: [{ id: 'A-01-1', pose: [1, 1, 0] }] }, /is a location of a rack already/],
  ])('refuses %j', (changes, message) => expect(() => racked(changes)).toThrow(message));

  it.each([
    [{ cartons: stockWith({ 'C-1': { height: 0.5 } }) }, ['carton.buried C-1']],
    [{ cartons: stockWith({ 'C-2': { size: [0.6, 0.3] } }) }, ['carton.buried C-2']],
    [{ cartons: stockWith({ 'C-1': { height: 0.45 } }) }, ['carton.unreachable C-1']],
    [{ racks: [{ ...RACK, pose: [6, 0.4, Math.PI] }], cartons: [] }, ['rack.unreachable A']],
    [{ obstacles: [{ id: 'shelf', polygon: box(7, 0.7, 8.4, 1.3) }] }, ['rack.overlap A']],
  ])('lints %j', (changes, codes) => expect(codesIn(racked(changes))).toEqual(codes));
});

describe('locations as people type them', () => {
  const { racks } = racked({
    racks: ['A', 'R1', 'R10', 'cold room'].map((id, at) => ({ ...RACK, id, pose: [6, 1 + at, 0] })),
  }).site;
  const meant = (code) => locationsCalled(code, racks).map(({ id }) => id);

  it.each(['A-03-2', 'a-3-2', ' A 03 02 ', 'A03-2', 'a.3.2', 'A/03/2', 'A–03–2', 'Ａ-０３-２', 'location A_003_2'])(
    '%s',
    (code) => expect(meant(code)).toEqual(['A-03-2']),
  );

  it('never guesses', () => {
    expect(['R-01-03-2', 'Cold-Room 1 1'].map(meant)).toEqual([['R1-03-2'], ['cold room-01-1']]);
    expect(meant('R103-2')).toEqual(['R10-03-2', 'R1-03-2']);
    expect(['A032', 'A-03', '03-2', 'A-03-2-1', 'A-13-2'].flatMap(meant)).toEqual([]);
  });

  it.each([
    ['move C-1 to a 4 1', { carton: 'C-1', bay: 'A-04-1' }],
    ['take the carton from A-03-1 to bay 1', { carton: 'C-2', bay: 'bay-1' }],
    ['move C-3 from A-03-3 to bay 1', { carton: 'C-3', bay: 'bay-1' }],
    ['put C-1 away in A-05-3', { carton: 'C-1', bay: 'A-05-3' }],
    ['go to A-2-1', { verb: 'go', bay: 'A-02-1' }],
    ['inspect A-03-2', { verb: 'inspect', bay: 'A-03-2' }],
    ['Count the rack a.', { verb: 'count', rack: 'A' }],
  ])('%s', (text, task) => expect(parseIntent(text, racked().site)).toEqual(task));

  it.each([
    ['move C-1 from A-03-3 to bay 1', 'A-03-3 holds C-3, not C-1'],
    ['move A-01-1 to bay 1', 'A-01-1 holds no carton'],
    ['move C-1 to A-04-4', 'levels 1 to 3'],
    ['count rack Z', 'There is no rack "Z"'],
  ])('refuses %s', (text, cause) => expect(() => parseIntent(text, racked().site)).toThrow(cause));
});

describe('a stock file', () => {
  const LINE = { id: 'K-1', sku: '007', location: 'A-01-1', mass: 4.5, height: 0.25 };

  it.each([
    'carton,sku,location,mass,height\nK-1,007,A-01-1,4.5,0.25\n',
    '\uFEFFStock of Monday;;\r\n\r\nLocation;Carton No;SKU;Weight (kg);Height [mm]\r\nA-01-1;K-1;="007";4,5;250\r\nA-01-2;;;;\r\nTotal;;;4,5;\r\n',
    'sku\tcarton\tlocation\tmass\theight in cm\tqty\n007\tK-1\tA-01-1\t4500 g\t25\t1',
  ])('reads %j', async (text) =>
    expect((await parseStock(Buffer.from(text), 'stock.csv')).lines).toEqual([{ line: expect.any(Number), ...LINE }]),
  );

  it.each([
    ['carton,sku\nK-1,7\n', 'line 1: no column is headed "location"'],
    ['carton,location,mass,weight\nK-1,A-01-1,1,2\n', '"mass" and "weight" head the same thing'],
    ['carton,location,height\nK-1,A-01-1,250\n', 'line 2: the height "250" is too large'],
    ['carton,location,mass\nK-1,A-01-1,4,5\n', 'line 2: it has 4 cells'],
    ['carton,location,mass (g)\nK-1,A-01-1,4.500\n', 'a decimal mark or a thousands mark'],
    ['carton,location,quantity\nK-1,A-01-1,3\n', 'a line is one carton'],
    ['carton,location\nK-1,\n', 'gives "K-1" no location'],
    ['carton,location\nK-1,A-01-1\nlocation,carton\nA-01-2,K-2\n', 'line 3: it is a header'],
  ])('refuses %j', (text, cause) => expect(parseStock(Buffer.from(text), 'stock.csv')).rejects.toThrow(cause));

  it('adds its cartons to those of the site, and names the lines that clash', () => {
    const siteWith = (text) => racked({ inventory: saved(text) }).site;
    expect(siteWith('carton,location,length\nK-1,a 1 3,0.2\n').cartons.at(-1)).toMatchObject({
      id: 'K-1',
      size: [0.2, 0.3],
      elevation: 1.1,
    });
    expect(() => siteWith('carton,location\nc-1,A-01-1\nK-2,A-03-2\n')).toThrow(
      /line 2: the carton "c-1" is in the site file already.\n.*line 3: A-03-2 holds "C-1" already/,
    );
  });
});

it('exports the stock as it is believed, with the record behind each line', async () => {
  const cartons = [
    ...stockWith({ 'C-2': { twin: { missing: true } }, 'C-3': { twin: { location: 'A-06-1' } } }),
    { id: '=far', pose: [0.5, 0.5, 0] },
  ];
  const { bridge, records } = await bridgeOn(racked({ cartons }));
  await bridge.run('count rack A', OPERATOR);
  await bridge.run('move C-4 to bay 1', OPERATOR);
  await bridge.close();
  const parts = [];
  await exportLog(bridge.logDir, { what: 'stock', filter: {}, to: async (data) => void parts.push(data) });
  const [headings, ...rows] = parts
    .join('')
    .slice(1)
    .trimEnd()
    .split('\r\n')
    .map((line) => line.split(','));
  const lines = rows.map((row) => Object.fromEntries(headings.map((heading, at) => [heading, row[at]])));
  expect(
    lines.map(({ carton, location, booked, bay, source, record }) => [
      carton,
      location,
      booked,
      bay,
      source,
      records[record].type,
    ]),
  ).toEqual([
    ['C-1', 'A-03-2', 'A-03-2', '', 'seen', 'observation'],
    ['C-2', 'A-03-1', 'A-03-1', '', 'not found', 'result'],
    ['C-3', 'A-06-1', 'A-03-3', '', 'seen', 'observation'],
    ['C-4', '', '', 'bay-1', 'placed', 'observation'],
    ["'=far", '', '', '', 'site', 'run'],
  ]);
});
