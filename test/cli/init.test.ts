import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { loadSite } from '../../adapters/files/site.ts';
import { writeStarterSite } from '../../adapters/files/starter.ts';
import { mapYaml, pgm, refused, written } from '../adapters/files/support.ts';
import { runCli } from '../support/cli.ts';
import { hasShared, scratchDir, sharedPath } from '../support/files.ts';

/** A map of 0.1 m cells whose grey at each point, in metres from its corner, is `greyAt`. */
function drawnMap([width, height], greyAt, keys) {
  const greys = Array.from({ length: 100 * width * height }, (_, pixel) =>
    greyAt(((pixel % (10 * width)) + 0.5) / 10, height - (Math.floor(pixel / (10 * width)) + 0.5) / 10),
  );
  return written({ 'map.yaml': mapYaml(keys), image: pgm(`P5 ${10 * width} ${10 * height} 255\n`, greys) });
}

/** The robot, the carton and the bay, in metres from the corner of the map. */
function placesOn(map) {
  const { site } = writeStarterSite(join(scratchDir(), 'site.yaml'), { map });
  const [x0, y0, yaw] = site.map.origin;
  const places = [...site.robots, ...site.cartons, ...site.bays].map(({ pose: [x, y] }) => [
    (x - x0) * Math.cos(yaw) + (y - y0) * Math.sin(yaw),
    (y - y0) * Math.cos(yaw) - (x - x0) * Math.sin(yaw),
  ]);
  return { places, grid: site.map };
}

describe('pickbridge init', () => {
  it('writes site.yaml, and replaces it only when forced', async () => {
    const cwd = scratchDir();
    const path = join(cwd, 'site.yaml');
    expect(await runCli(['init'], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('--site site.yaml'),
    });
    expect(existsSync(fileURLToPath(readFileSync(path, 'utf8').match(/\$schema=(\S+)/)[1]))).toBe(true);

    writeFileSync(path, 'mine');
    expect(await runCli(['init'], { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining('--force') });
    expect(readFileSync(path, 'utf8')).toBe('mine');
    const { stdout } = await runCli(['init', '--force', '--json'], { cwd });
    expect(JSON.parse(stdout)).toEqual({ path: 'site.yaml', warnings: [] });
    expect(loadSite(path).site.cartons[0].id).toBe('C-104');
  });

  it('writes JSON to a .json file, in a folder that it makes', () => {
    const path = join(scratchDir(), 'sites', 'a: b.json');
    expect(writeStarterSite(path).site.name).toBe('a: b');
    expect(JSON.parse(readFileSync(path, 'utf8')).$schema).toMatch(/site.schema.json$/);
  });
});

describe('pickbridge init --map', () => {
  it('names the map relative to the site, and never replaces the map', () => {
    const map = drawnMap([10, 10], () => 254);
    const path = join(dirname(map), 'sites', 'a.yaml');
    writeStarterSite(path, { map });
    expect(readFileSync(path, 'utf8')).toContain('map: "../map.yaml"');
    expect(refused(() => writeStarterSite(map, { map, force: true }))).toContain('is the map itself');
  });

  it('keeps to the larger of two rooms, on a map that is turned', () => {
    const map = drawnMap([20, 9], (x, y) => (Math.abs(x - 7) < 0.1 && y > 0.5 ? 0 : 254), { origin: '[2, -3, 1]' });
    for (const [x, y] of placesOn(map).places) {
      expect(Math.min(x - 7, 20 - x, y, 9 - y)).toBeGreaterThan(1.8);
    }
  });

  it('keeps off unmapped ground that the thresholds load as free', () => {
    const map = drawnMap([30, 10], (x) => (x < 10 ? 254 : 205), { free_thresh: 0.25 });
    for (const [x] of placesOn(map).places) expect(x).toBeLessThan(8.5);
  });

  it('puts the robot and the bay on one side of a carton that blocks a corridor', () => {
    const [[robot], [carton], [bay]] = placesOn(drawnMap([20, 2], () => 254)).places;
    expect(Math.sign(robot - carton)).toBe(Math.sign(bay - carton));
  });

  it('writes a small robot for a map without room for the default one', () => {
    const map = drawnMap([10, 1], () => 254);
    const { site } = writeStarterSite(join(dirname(map), 'site.yaml'), { map });
    expect(site.robots[0].footprint[0]).toEqual([0.14, 0.12]);
  });

  it('writes nothing for a map without room', () => {
    const map = drawnMap([1, 1], () => 254);
    const path = join(dirname(map), 'site.yaml');
    expect(refused(() => writeStarterSite(path, { map }))).toContain('has no free area');
    expect(existsSync(path)).toBe(false);
  });

  it.skipIf(!hasShared).each(['depot', 'warehouse'])("leaves ample room on Nav2's %s", (name) => {
    const { places, grid } = placesOn(sharedPath('data', 'nav2', `${name}.yaml`));
    const isNear = (index) => {
      const [x, y] = [(index % grid.width) * grid.resolution, Math.floor(index / grid.width) * grid.resolution];
      return places.some((place) => Math.hypot(place[0] - x, place[1] - y) < 1.7);
    };
    expect(grid.cells.some((cell, index) => cell !== 0 && isNear(index))).toBe(false);
  });
});

describe('a starter site', () => {
  it.each([
    ['a plain floor', () => undefined],
    ['a turned map', () => drawnMap([12, 10], () => 254, { origin: '[2, -3, 1]' })],
  ])('on %s lets the picker move C-104 to bay 4', async (_, map) => {
    const { path } = writeStarterSite(join(scratchDir(), 'site.yaml'), { map: map() });
    const { stdout } = await runCli(['run', 'move C-104 to bay 4', '--site', path, '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ tasks: [{ outcome: 'verified' }], truth: { violations: [] } });
  });
});
