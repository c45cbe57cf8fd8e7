import { dirname } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { loadPolicy, loadSite, parseSite } from '../../../adapters/files/site.ts';
import { policySchema } from '../../../safety/schema/policy.ts';
import { hasShared, sharedPath } from '../../support/files.ts';
import { mapYaml, refused, written } from './support.ts';

const ROBOTS = 'robots: [{ id: r, pose: [1, 1, 0] }]\n';
const BASE = `version: 1\nbounds: [[0, 0], [20, 12]]\n${ROBOTS}`;
const load = (more, files) => loadSite(written({ 'site.yaml': BASE + more, ...files }));
const obstacle = (points) => `obstacles: [{ id: a, polygon: ${points} }]`;
const minimal = { version: 1, bounds: JSON.parse('[[0, 0], [20, 12]]'), robots: [{ id: 'r', pose: [1, 1, 0] }] };

describe('a site', () => {
  it('fills in the defaults, and takes its name from the file', () => {
    const { site, twin, warnings } = load('');
    expect(site).toMatchObject({ name: 'site', obstacles: [], zones: [], bays: [], cartons: [], operators: [] });
    expect(site.policy).toEqual(policySchema.parse({}));
    expect(twin).toMatchObject({ floorFriction: 0.4, people: [], cartons: [] });
    expect(warnings).toEqual([]);
  });

  it('is the same from YAML, from JSON and from an object', () => {
    expect(loadSite(written({ 'site.json': { $schema: 'x', ...minimal } })).site).toEqual(load('').site);
    expect(parseSite(minimal).site).toEqual(load('').site);
  });

  it('keeps the hidden truth out of the site', () => {
    const { site, twin } = load('cartons: [{ id: 104, sku: 000123, pose: [5, 5, 0], mass: 5, twin: { mass: 7 } }]');
    expect(site.cartons).toEqual([
      { id: '104', sku: '000123', pose: [5, 5, 0], size: [0.4, 0.3], elevation: 0, mass: 5 },
    ]);
    expect(twin.cartons).toEqual([{ id: '104', mass: 7 }]);
  });

  it('takes any two opposite corners as bounds', () => {
    expect(parseSite({ ...minimal, bounds: JSON.parse('[[20, 0], [0, 12]]') }).site.bounds).toEqual(minimal.bounds);
  });

  it('reads the files that it names, relative to itself', () => {
    const files = { 'm.yaml': mapYaml(), image: 'P2 2 1 255 0 255', 'p.yaml': '$schema: x\nmaxSpeed: 0.5' };
    const masks = 'keepoutMask: .\\m.yaml\nspeedMask: { file: m.yaml, base: 0, multiplier: 0.01, unit: m/s }';
    const { site, path } = load(`map: m.yaml\npolicy: p.yaml\n${masks}`, files);
    expect([...site.map.cells]).toEqual([100, 0]);
    expect(site.keepoutMask).toEqual(site.map);
    expect(site.speedMask).toEqual({ grid: site.map, base: 0, multiplier: 0.01, unit: 'm/s' });
    expect(site.policy).toEqual(policySchema.parse({ maxSpeed: 0.5 }));
    expect(parseSite({ ...minimal, map: 'm.yaml' }, dirname(path)).site.map).toEqual(site.map);
  });

  it.skipIf(!hasShared)('loads the depot', () => {
    const { site, twin, warnings } = loadSite(sharedPath('sites', 'depot.yaml'));
    expect([site.map.width, site.keepoutMask.width, site.speedMask.grid.width]).toEqual([604, 604, 604]);
    expect(twin.cartons.map(({ id }) => id)).toEqual(['C-102', 'C-103']);
    expect(warnings).toEqual([]);
  });
});

describe('a bad site', () => {
  it.each([
    [BASE.replace('version: 1', 'version: 2'), 'site.yaml:1:10: version: expected 1, found 2.'],
    [`version: 1\n${ROBOTS}`, 'a site needs bounds or a map'],
    [BASE.replace('20', '0'), 'site.yaml:2:9: bounds: has no area'],
    [BASE.replace(ROBOTS, 'robots: []'), 'site.yaml:3:9: robots: a site needs at least one robot.'],
    [BASE.replace('id: r', 'id: r, footprint: [[1, 1], [2, 1], [2, 2]]'), 'must contain [0, 0]'],
    [BASE.replace('id: r', 'id: r, footprint: [[1, 1], [-1, -1], [1, -1], [-1, 1]]'), 'crosses itself'],
    [mapYaml(), 'is a ROS map, not a site'],
  ])('refuses %j', (text, cause) => {
    expect(refused(() => loadSite(written({ 'site.yaml': text })))).toContain(cause);
  });

  it.each([
    ['policy: { maxForce: { prob: 1 } }', '4:23: policy.maxForce: unknown key "prob". Did you mean "probe"?'],
    ['policy: { clearance: 0 }', '4:22: policy.clearance: must be more than 0, found 0.'],
    ['policy: none.yaml', '4:9: policy: none.yaml: no such file'],
    ['map: m.pgm', "m.pgm: is an image. Give the map's YAML file"],
    ['speedMask: { file: m.yaml }', "speedMask.base: is missing. A mask's file does not hold it"],
    ['zones: [{ id: z, kind: keep-out }]', '4:24: zones[0].kind: expected one of keepout, limit, restricted, approval'],
    ['zones: [{ id: z, kind: keepout, maxSpeed: 1 }]', 'zones[0]: unknown key "maxSpeed"'],
    ['cartons: [{ id: c, pose: [1, 1, 0], twin: { boltd: true } }]', 'Did you mean "bolted"?'],
    ['bays: [{ id: b, pose: [1, 1, 0] }, { id: b, pose: [2, 2, 0] }]', 'bays[1].id: duplicate id "b": bays[0] has it'],
    ['cartons: [{ id: c, pose: [1, 1, 0] }, { id: C, pose: [2, 2, 0] }]', 'differs only in letter case'],
    ['operators: [{ name: a, role: viewer }, { name: A, role: supervisor }]', 'duplicate name "A"'],
    ['operators: [{ name: a, role: viewer, robots: [R] }]', 'the site has no robot "R". Did you mean "r"?'],
    ['twin: { events: [{ type: bolt, carton: C-1 }] }', 'twin.events[0].carton: the site has no carton "C-1".'],
    ['twin: { events: [{ type: drop, id: d, polygon: [[0, 0], [1, 1], [2, 2]] }] }', 'has no area'],
  ])('refuses %s', (more, cause) => {
    expect(refused(() => load(more))).toContain(cause);
  });

  it('reports the faults of every file that it names at once', () => {
    expect(refused(() => load('map: absent\npolicy: p.yaml', { 'p.yaml': 'maxSped: 1' })).split('\n')).toEqual([
      'site.yaml:4:6: map: absent: no such file or folder.',
      'site.yaml:5:9: policy: p.yaml:1:1: unknown key "maxSped". Did you mean "maxSpeed"?',
    ]);
  });

  it('refuses more polygon points than the limit', () => {
    const polygon = Array.from({ length: 10_000 }, (_, x) => [x, x % 2]);
    const obstacles = Array.from({ length: 11 }, (_, id) => ({ id: `o${id}`, polygon }));
    expect(refused(() => parseSite({ ...minimal, obstacles }))).toContain('110,000 points in all');
  });
});

describe('polygons', () => {
  it.each([
    ['a closing point', '[[0, 0], [2, 0], [2, 2], [0, 0]]', '[[0, 0], [2, 0], [2, 2]]'],
    ['repeated neighbours', '[[0, 0], [0, 0], [2, 2], [2, 2], [2, 0], [0, 0], [0, 0]]', '[[0, 0], [2, 2], [2, 0]]'],
    ['a closing point off by rounding', '[[0, 0], [2, 0], [2, 2], [0, -2.4e-16]]', '[[0, 0], [2, 0], [2, 2]]'],
    ['a point along an edge', '[[0, 0], [1, 0], [2, 0], [2, 2]]'],
    ['a notch between edges in line', '[[0, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2]]'],
    ['the thickness of foil', '[[0, 0], [5, 0], [5, 0.0001], [0, 0.0001]]'],
  ])('accepts one with %s', (_, points, tidied = points) => {
    expect(load(obstacle(points)).site.obstacles[0].polygon).toEqual(JSON.parse(tidied));
  });

  it.each([
    [
      '[[0, 0], [2, 2], [2, 0], [0, 2]]',
      'crosses itself: the edge from [0, 0] to [2, 2] meets the edge from [2, 0] to',
    ],
    ['[[0, 0], [1, 1], [2, 2], [2, 0], [1, 1], [0, 2]]', 'crosses itself'],
    ['[[0, 0], [3, 0], [2, 0], [2, 2]]', 'crosses itself'],
    ['[[0, 0], [0.1, 0.3], [0.2, 0.6]]', 'has no area'],
    ['[[1, 1], [1, 1], [1, 1]]', 'has no area'],
  ])('refuses %s', (points, cause) => {
    expect(refused(() => load(obstacle(points)))).toContain(`4:31: obstacles[0].polygon: the polygon of "a" ${cause}`);
  });

  it('accepts every star around the origin as a footprint, and none that is moved off it', () => {
    const radii = fc.array(fc.integer({ min: 1, max: 100 }), { minLength: 3, maxLength: 40 });
    const property = fc.property(radii, fc.constantFrom(1, -1), (lengths, winding) => {
      const step = (winding * 2 * Math.PI) / lengths.length;
      const star = (shift) => lengths.map((r, at) => [shift + r * Math.cos(at * step), r * Math.sin(at * step)]);
      const withFootprint = (footprint) => parseSite({ ...minimal, robots: [{ ...minimal.robots[0], footprint }] });
      expect(withFootprint(star(0)).site.robots[0].footprint).toEqual(star(0));
      expect(refused(() => withFootprint(star(101 * winding)))).toContain('must contain [0, 0]');
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('loadPolicy', () => {
  it('reads a policy on its own', () => {
    expect(loadPolicy(written({ 'p.json': { clearance: 0.3 } }))).toEqual(policySchema.parse({ clearance: 0.3 }));
  });
});
