import { gridRegions } from '../geometry/grid.ts';
import { distance, type Edge, edgesOf, length } from '../geometry/plane.ts';
import type { Point, Polygon } from '../schema/basics.ts';
import type { Grid, Site } from '../schema/site.ts';
import { polygonRegion } from '../space/region.ts';
import { RegionIndex } from '../space/region-index.ts';
import { remembered } from '../space/space.ts';
import { type Face, KIND, Surfaces } from './surfaces.ts';

/** What a scan is held against: all that stays put and can be seen. */
export interface Chart {
  surfaces: Surfaces;
  /** How coarsely it is drawn. */
  resolution: number;
  bounds: Site['bounds'];
  /** Whether a return there lies inside something solid, as goods do in a rack that is drawn whole. */
  isInside(point: Point): boolean;
}

const OCCUPIED = 50;
/** An obstacle that is thinner than this is a wall. A deeper one may be a rack, which beams pass through. */
const THICKEST_WALL = 0.25;
/** A run of cells that is longer than this is no step of a slanted wall. */
const LONGEST_STEP = 0.3;

function rightOf([a, b]: Edge, sign: number): Point {
  const span = sign * distance(a, b);
  return [(b[1] - a[1]) / span, (a[0] - b[0]) / span];
}

function polygonFaces(polygon: Polygon): Face[] {
  const edges = edgesOf(polygon).filter(([a, b]) => distance(a, b) > 0);
  const twiceArea = edges.reduce((sum, [a, b]) => sum + a[0] * b[1] - a[1] * b[0], 0);
  const perimeter = edges.reduce((sum, [a, b]) => sum + distance(a, b), 0);
  const kind = Math.abs(twiceArea) / perimeter < THICKEST_WALL ? KIND.wall : KIND.rack;
  return edges.map((edge) => ({ edge, normal: rightOf(edge, twiceArea < 0 ? -1 : 1), kind }));
}

/** A slanted wall is a staircase of cells. Each step gets the wall's normal, or it would seem to pin the pose along it. */
function cellFace(edge: Edge, isOccupied: (point: Point) => boolean, side: number): Face {
  const [[ax, ay], [bx, by]] = edge;
  const [rx, ry] = rightOf(edge, 1);
  const cellAt = (along: number, out: number): boolean =>
    isOccupied([(ax + bx) / 2 + side * (out * rx - along * ry), (ay + by) / 2 + side * (out * ry + along * rx)]);
  const sign = cellAt(0, 0.5) ? -1 : 1;
  let [along, out] = [0, sign];
  for (let step = -2; step <= 2 && distance(edge[0], edge[1]) < LONGEST_STEP; step += 1) {
    for (let layer = -2.5; layer <= 2.5; layer += 1) {
      if (cellAt(step, layer)) [along, out] = [along - step, out - layer];
    }
  }
  // In a ragged patch the cells around say nothing of the face.
  if (out * sign < 1) [along, out] = [0, sign];
  const span = length(along, out);
  return { edge, normal: [(out * rx - along * ry) / span, (out * ry + along * rx) / span], kind: KIND.wall };
}

function occupiedPart(map: Grid | undefined): { faces: Face[]; contains(point: Point): boolean } {
  const region = map && gridRegions(map, (cell) => Number(cell >= OCCUPIED), 0).get(1);
  if (!region) return { faces: [], contains: () => false };
  const { edges, contains } = region;
  return { faces: edges.map((edge) => cellFace(edge, contains, map.resolution)), contains };
}

function sideFaces([[left, bottom], [right, top]]: [Point, Point]): Face[] {
  const kinds = [KIND.south, KIND.east, KIND.north, KIND.west];
  const corners: Point[] = [
    [left, bottom],
    [right, bottom],
    [right, top],
    [left, top],
  ];
  return edgesOf(corners).map((edge, index) => ({ edge, normal: rightOf(edge, -1), kind: kinds[index] as number }));
}

/** Cartons and other robots are left out: they move, and where they are is known only through a pose. */
export const chartOf = remembered(({ map, obstacles, bounds }: Site): Chart => {
  const cells = occupiedPart(map);
  const solids = new RegionIndex(obstacles.map(({ id, polygon }) => polygonRegion(id, { kind: 'obstacle' }, polygon)));
  const faces = [...cells.faces, ...obstacles.flatMap(({ polygon }) => polygonFaces(polygon))];
  return {
    surfaces: new Surfaces(bounds ? [...faces, ...sideFaces(bounds)] : faces),
    resolution: map?.resolution ?? 0,
    bounds,
    isInside(point) {
      let isInside = cells.contains(point);
      solids.eachRegionAt(point, () => {
        isInside = true;
      });
      return isInside;
    },
  };
});

/** Returns that are farther apart than this are not of one thing. */
const WIDEST_JOIN = 0.4;
const DOT = 0.03;

/** A chart of what one scan has shown. The returns are in the map frame, in the order of their beams. */
export function chartOfScan(eye: Point, returns: readonly Point[]): Chart {
  const faces = returns.map((point, index): Face => {
    const next = returns[index + 1];
    const [ax, ay] = rightOf([point, eye], 1);
    const isJoined = next !== undefined && distance(point, next) < WIDEST_JOIN;
    const edge: Edge = [point, isJoined ? next : [point[0] + DOT * ax, point[1] + DOT * ay]];
    return { edge, normal: rightOf(edge, -1), kind: KIND.wall };
  });
  return { surfaces: new Surfaces(faces), resolution: 0, bounds: undefined, isInside: () => false };
}
