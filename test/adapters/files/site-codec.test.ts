import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { loadSite } from '../../../adapters/files/site.ts';
import { decodeSite, encodeSite } from '../../../adapters/files/site-codec.ts';
import { refused } from './support.ts';

const grid = { width: 3, height: 2, resolution: 0.05, origin: [1, 2, 0.5], cells: Int8Array.of(0, 0, 0, 100, -1, 37) };
const speedMask = { grid, base: 100, multiplier: -1, unit: 'percent' };
const site = { ...loadSite().site, map: grid, keepoutMask: grid, speedMask };
const text = Buffer.from(encodeSite(site)).toString();

describe('the stored form of a site', () => {
  it('gives the site back', () => {
    expect(decodeSite(encodeSite(site))).toStrictEqual(site);
    expect(decodeSite(encodeSite(loadSite().site))).toStrictEqual(loadSite().site);
  });

  it('does not depend on the order of keys', () => {
    const reversed = (object) => Object.fromEntries(Object.entries(object).reverse());
    const shuffled = { ...site, map: reversed(grid), policy: reversed(site.policy), zones: site.zones.map(reversed) };
    expect(Buffer.from(encodeSite(reversed(shuffled))).toString()).toBe(text);
  });

  it('holds no hidden truth', () => {
    expect(text).not.toMatch(/bolted|missing|walker|"twin"/);
  });

  // Logs hold files like this one. Never write it anew to make the test pass.
  it('reads a file of version 1', () => {
    const stored = decodeSite(readFileSync(new URL('./site-v1.stored', import.meta.url)));
    expect(stored).toMatchObject({ map: grid, keepoutMask: grid, speedMask, policy: { clearance: 0.1 } });
    expect(stored.zones.map(({ kind }) => kind)).toEqual(['limit', 'keepout', 'restricted']);
  });

  const cells = (bytes) => deflateSync(Buffer.from(bytes)).toString('base64');
  it.each([
    [{ cells: cells([0, 0, 0]) }, 'expected 6, found 3'],
    [{ cells: cells(Buffer.alloc(1_000_000)) }, 'do not inflate to 3 × 2'],
    [{ cells: cells([0, 0, 0, 0, 0, 101]) }, 'outside -1 to 100'],
    [{ cells: 'not zlib' }, 'damaged'],
    [{ width: 1e9 }, 'more cells than the limit'],
  ])('refuses damaged grid %#', (change, cause) => {
    const stored = JSON.parse(text);
    Object.assign(stored.map, change);
    expect(refused(() => decodeSite(Buffer.from(JSON.stringify(stored))))).toContain(cause);
  });

  it('refuses a later version, and a cut file', () => {
    expect(refused(() => decodeSite(Buffer.from(text.replace('"version":1', '"version":2'))))).toContain(
      'later release',
    );
    expect(refused(() => decodeSite(Buffer.from(text.slice(0, 99))))).toContain('is not JSON');
  });
});
