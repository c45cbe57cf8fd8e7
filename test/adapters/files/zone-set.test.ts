import { describe, expect, it } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { refused, written } from './support.ts';

const polygon = JSON.parse('[[2, 2], [4, 2], [4, 4]]');
const zone = (zoneId, zoneType, more) => ({ zoneId, zoneType, vertices: polygon.map(([x, y]) => ({ x, y })), ...more });
const zoneSet = (zones, more) => ({ mapId: 'floor', zoneSetId: 'set', zones, ...more });

function load(...sets) {
  const files = Object.fromEntries(sets.map((set, index) => [`z${index}.json`, set]));
  const site = `version: 1\nbounds: [[0, 0], [9, 9]]\nrobots: [{ id: r, pose: [1, 1, 0] }]\nzoneSets: [${Object.keys(files)}]`;
  return loadSite(written({ 'site.yaml': site, ...files }));
}

describe('VDA 5050 zone sets', () => {
  it('enforces three types, from a whole message or a bare set', () => {
    const set = zoneSet([
      zone('a', 'BLOCKED', { zoneDescriptor: 'wet' }),
      zone('b', 'SPEED_LIMIT', { maximumSpeed: 0.3 }),
      zone('c', 'RELEASE', { releaseLossBehavior: 'STOP' }),
    ]);
    for (const file of [set, { headerId: 1, version: '3.0.0', zoneSet: set }]) {
      const { site, warnings } = load(file);
      expect(site.zones).toEqual([
        { id: 'a', polygon, kind: 'keepout' },
        { id: 'b', polygon, kind: 'limit', maxSpeed: 0.3 },
        { id: 'c', polygon, kind: 'approval' },
      ]);
      expect(warnings).toEqual([]);
    }
  });

  it.each([0, -1])('makes a speed limit of %i a keep-out', (maximumSpeed) => {
    const { site, warnings } = load(zoneSet([zone('a', 'SPEED_LIMIT', { maximumSpeed })]));
    expect(site.zones).toEqual([{ id: 'a', polygon, kind: 'keepout' }]);
    expect(warnings).toEqual([expect.stringContaining('enforced as a keep-out')]);
  });

  it.each(['LINE_GUIDED', 'COORDINATED_REPLANNING', 'ACTION', 'PRIORITY', 'PENALTY', 'DIRECTED', 'BIDIRECTED', 'OWN'])(
    'names a %s zone as not enforced',
    (type) => {
      const { site, warnings } = load(zoneSet([zone('a', type)]));
      expect(site.zones).toEqual([]);
      expect(warnings).toEqual([expect.stringContaining(`zone "a" has the type "${type}", which is not enforced.`)]);
    },
  );

  it('keeps zones of different sets apart, and warns of sets for different maps', () => {
    const zones = [zone('a', 'BLOCKED')];
    const { site, warnings } = load(zoneSet(zones), zoneSet(zones), zoneSet(zones, { mapId: 'attic' }));
    expect(site.zones.map(({ id }) => id)).toEqual(['a', 'set/a', 'set/a/2']);
    expect(warnings).toEqual([expect.stringContaining('different maps ("floor", "attic")')]);
  });

  it.each([
    [[zone('a', 'blocked')], 'zones[0].zoneType: unknown type "blocked". Did you mean "BLOCKED"?'],
    [[zone('a', 'SPEED_LIMIT', { maxSpeed: 1 })], 'needs a maximumSpeed'],
    [[zone('a', 'BLOCKED'), zone('a', 'RELEASE')], 'duplicate zoneId "a"'],
    [[zone('a', 'BLOCKED', { vertices: Array(3).fill({ x: 1, y: 1 }) })], 'has no area'],
    [undefined, 'zones: is missing'],
  ])('refuses bad set %#', (zones, cause) => {
    expect(refused(() => load(zoneSet(zones)))).toContain(cause);
  });
});
