import { describe, expect, it } from 'vitest';
import { boxOf } from '../../../safety/geometry/plane.ts';
import { polygonRegion } from '../../../safety/space/region.ts';
import { RegionIndex } from '../../../safety/space/region-index.ts';
import { corners, edge, points } from '../support/scene.ts';

const obstacle = (id, polygon) => polygonRegion(id, { kind: 'obstacle' }, polygon);
const hall = obstacle('outside', corners(-9, -9, 900, 9));
const NEAR = [
  obstacle('diamond', points(0, -1, 1, 0, 0, 1, -1, 0)),
  obstacle('ell', points(2, 0, 4, 0, 4, 1, 3, 1, 3, 2, 2, 2)),
  obstacle('burr', points(7, 7, 7.1, 7, 7.1, 7.1, 7.05, 7.05, 7, 7.1)),
  { ...hall, box: undefined, contains: (point) => !hall.contains(point) },
];

// A few regions are searched one by one, and many through a tree.
describe.each([0, 100])('an index with %i more regions far away', (count) => {
  const far = Array.from({ length: count }, (_, at) => obstacle(`far-${at}`, corners(20 + at, 0, 20.5 + at, 1)));
  const index = new RegionIndex([...NEAR, ...far]);

  function edgesIn(...box) {
    const found = [];
    index.eachEdgeIn(boxOf(points(...box)), ({ region, edge: line }) => found.push([region.id, line]));
    return found;
  }

  function idsAt(x, y) {
    const ids = [];
    index.eachRegionAt([x, y], ({ id }) => ids.push(id));
    return ids;
  }

  it('finds the edges in a box, of small, large and unbounded regions', () => {
    expect(edgesIn(0.2, 0.2, 0.9, 0.9)).toEqual([['diamond', edge(1, 0, 0, 1)]]);
    expect(edgesIn(3.9, 0.4, 4.1, 0.6)).toEqual([['ell', edge(4, 0, 4, 1)]]);
    expect(edgesIn(-10, 0, -8, 1)).toEqual([['outside', edge(-9, 9, -9, -9)]]);
    expect(edgesIn(7.02, 6.9, 7.08, 7.01)).toEqual([['burr', edge(7, 7, 7.1, 7)]]);
    expect(edgesIn(6.9, 6.9, 7.2, 7.2)).toHaveLength(5);
    expect(edgesIn(5, 5, 6, 6)).toEqual([]);
  });

  it('answers the same for a box inside the last one, and after one that holds everything', () => {
    expect(edgesIn(-2, -2, 200, 3).length).toBe(10 + 4 * count);
    expect(edgesIn(-2, -2, 5, 3)).toHaveLength(10);
    expect(edgesIn(0.2, 0.2, 0.9, 0.9)).toEqual([['diamond', edge(1, 0, 0, 1)]]);
  });

  it('finds an edge that only touches the box, on any side', () => {
    const touching = [
      edgesIn(4, 0.4, 5, 0.6),
      edgesIn(1.5, 1, 2, 1.5),
      edgesIn(2.4, 2, 2.6, 3),
      edgesIn(3, -1, 3.5, 0),
    ];
    expect(touching.map((found) => found.length)).toEqual([1, 1, 1, 1]);
  });

  it('finds the regions at a point, each once', () => {
    expect([idsAt(0, 0), idsAt(2.5, 1.5), idsAt(2, 0.5), idsAt(0, 10)]).toEqual([
      ['diamond'],
      ['ell'],
      ['ell'],
      ['outside'],
    ]);
    expect([idsAt(0.9, 0.9), idsAt(3.5, 1.5)]).toEqual([[], []]);
  });
});
