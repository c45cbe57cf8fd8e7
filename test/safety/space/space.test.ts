import { describe, expect, it } from 'vitest';
import { gridRegions } from '../../../safety/geometry/grid.ts';
import { standing } from '../../../safety/geometry/motion.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { isSolid } from '../../../safety/space/region.ts';
import { maskSpeed } from '../../../safety/space/site-regions.ts';
import { siteLayer, spaceOf } from '../../../safety/space/space.ts';
import { box, corners, edge, gridOf, points, siteOf, stateOf, tidy } from '../support/scene.ts';

function spaceWith(parts, state) {
  const site = siteOf(parts);
  return spaceOf(site, stateOf(site, state));
}

describe('the regions of a grid', () => {
  const regionsOf = (rows, outside, ...rest) => gridRegions(gridOf(rows, ...rest), (cell) => cell, outside);

  it('follow whole squares, in the longest runs', () => {
    const regions = regionsOf([[0, 1, 1, 2]], 0, 0.5, [1, 2, 0]);
    expect([...regions.keys()]).toEqual([1, 2]);
    expect(regions.get(1).edges).toEqual([
      edge(1.5, 2, 2.5, 2),
      edge(1.5, 2.5, 2.5, 2.5),
      edge(1.5, 2, 1.5, 2.5),
      edge(2.5, 2, 2.5, 2.5),
    ]);
    expect(regions.get(2).edges).toHaveLength(4);
  });

  it('hold the right cells when the grid is turned', () => {
    const region = regionsOf(points(0, 1, 0, 0), 0, 0.5, [1, 2, Math.PI / 2]).get(1);
    expect(points(0.25, 2.75, 0.75, 2.75, 0.25, 2.25).map(region.contains)).toEqual([true, false, false]);
  });

  it('give all outside its class', () => {
    const region = regionsOf(points(0, 0, 0, 0), 1).get(1);
    expect(region.edges).toHaveLength(4);
    expect(points(-0.5, 1.5, 2.5, 0.5, 1, -0.5, 1, 2.5).every(region.contains)).toBe(true);
    expect(points(0.1, 0.1, 1.9, 1.9).some(region.contains)).toBe(false);
  });
});

describe('a speed mask', () => {
  it('gives a limit in percent or in m/s, as a person would write it', () => {
    expect(maskSpeed({ base: 100, multiplier: -1, unit: 'percent' }, 82, 1.2)).toBe(0.216);
    expect(maskSpeed({ base: 0.1, multiplier: 0.01, unit: 'm/s' }, 20, 1.2)).toBe(0.3);
  });
});

describe('the space around a robot', () => {
  const square = () => new Shape([corners(-0.5, -0.5, 0.5, 0.5)]);
  const met = (found) =>
    tidy([...found].map(([{ id }, { gap, edges, startsInside }]) => [id, gap, edges.length, startsInside]));

  it('tells what a sweep comes near and starts in', () => {
    const space = spaceWith({
      obstacles: [box('near', 1, -5, 2, 5), box('far', -9, -5, -1.2, 5)],
      zones: [box('around', -9, -9, 9, 9, { kind: 'people' })],
    });
    const here = standing([0, 0, 0]);
    expect(met(space.encounters(square(), here, 0.6))).toEqual([
      ['around', 0, 0, true],
      ['near', 0.5, 1, false],
    ]);
    expect(met(space.encounters(square(), here, 0.6, isSolid))).toEqual([['near', 0.5, 1, false]]);
    expect(met(space.encounters(square(), here, 0.6, () => false))).toEqual([]);
  });

  it('finds what the bulge of an arc or any piece of a long line meets', () => {
    const space = spaceWith({ obstacles: [box('post', 1.05, 0.49, 1.07, 0.51), box('late', 15, 15, 15.02, 15.02)] });
    const tiny = new Shape([corners(-0.01, -0.01, 0.01, 0.01)]);
    const ids = (motion) => [...space.encounters(tiny, motion, 0.1).keys()].map(({ id }) => id);
    expect(ids({ from: [0.5, 0, 0], distance: Math.PI / 2, turn: Math.PI })).toEqual(['post']);
    expect(ids({ from: [1, -0.5, Math.PI / 2 - 0.25], distance: 2.02, turn: 0.5 })).toEqual(['post']);
    expect(ids({ from: [0, 0, Math.PI / 4], distance: 25, turn: 0 })).toEqual(['late']);
  });

  it('measures from a point', () => {
    const space = spaceWith({
      obstacles: [box('rack', 1, -5, 9, 5)],
      zones: [box('z', -9, -9, 0.1, 9, { kind: 'people' })],
    });
    expect([2, 0.5].map((range) => space.edgeGap([0, 0], range, isSolid))).toEqual([1, 0.5]);
    expect([0.9, 1.1].map((radius) => space.isClear([0, 0], radius, isSolid))).toEqual([true, false]);
    expect(space.isClear([5, 0], 1, isSolid)).toBe(false);
    expect(space.isClear([1000, 0], 1, isSolid)).toBe(false);
  });

  it('indexes a site once for each robot, and leaves that robot out', () => {
    const site = siteOf({ others: [{ id: 'r2', pose: [5, 0, 0] }] });
    const ids = (robot) => siteLayer(site, robot).regions.map(({ id }) => id);
    expect([ids('r1'), ids('r2')]).toEqual([
      ['r2', 'bounds'],
      ['r1', 'bounds'],
    ]);
    expect(siteLayer(site, 'r1')).toBe(siteLayer(site, 'r1'));
  });
});
