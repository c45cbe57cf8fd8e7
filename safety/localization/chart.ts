import { gridRegions } from '../geometry/grid.ts';
import { distance, type Edge, edgesOf, fromFrame, length } from '../geometry/plane.ts';
import type { Point, Polygon, Pose } from '../schema/basics.ts';
import type { Grid, Site } from '../schema/site.ts';
import { fixturesOf } from '../space/racks.ts';
import { polygonRegion } from '../space/region.ts';
import { RegionIndex } from '../space/region-index.ts';
import { remembered } from '../space/remembered.ts';
import type { Chart, Return } from './match.ts';
import { type Face, KIND, Surfaces } from './surfaces.ts';

const OCCUPIED = 50;
/** An obstacle that is thinner than this is a wall. A deeper one may be a rack, which beams pass through. */
const THICKEST_WALL = 0.25;
/** A run of cells that is longer than this is no step of a slanted wall. */
const MAX_STEP = 0.3;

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

/** A step of a staircase is held against the wall this many cells to each side. */
const BASELINE = 2;

/** The normal of the wall around a point, if the wall is seen from `out` to run on to both sides. */
function wallNormal(
  at: Point,
  [ox, oy]: Point,
  side: number,
  isOccupied: (point: Point) => boolean,
): Point | undefined {
  const heightAt = (along: number): number => {
    const top = BASELINE + 1.25;
    for (let out = top; out >= -top; out -= 0.5) {
      if (isOccupied([at[0] + side * (out * ox - along * oy), at[1] + side * (out * oy + along * ox)]))
        return out === top ? Number.NaN : out;
    }
    return Number.NaN;
  };
  const slope = (heightAt(BASELINE + 0.25) - heightAt(0.25 - BASELINE)) / (2 * BASELINE);
  const span = length(1, slope);
  return Number.isNaN(slope) ? undefined : [(ox + slope * oy) / span, (oy - slope * ox) / span];
}

/** A slanted wall is a staircase of cells. Each step gets the wall's normal, or it would seem to pin the pose along it. */
function cellFace(edge: Edge, isOccupied: (point: Point) => boolean, side: number): Face {
  const middle: Point = [(edge[0][0] + edge[1][0]) / 2, (edge[0][1] + edge[1][1]) / 2];
  const [rx, ry] = rightOf(edge, 1);
  const [ox, oy] = rightOf(edge, isOccupied([middle[0] + (side * rx) / 2, middle[1] + (side * ry) / 2]) ? -1 : 1);
  const views: Point[] =
    distance(edge[0], edge[1]) < MAX_STEP
      ? [
          [ox, oy],
          [-oy, ox],
          [oy, -ox],
        ]
      : [];
  for (const view of views) {
    const normal = wallNormal(middle, view, side, isOccupied);
    if (normal && normal[0] * ox + normal[1] * oy >= 0) return { edge, normal, kind: KIND.wall, overlap: side };
  }
  return { edge, normal: [ox, oy], kind: KIND.wall, overlap: side };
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
export const chartOf = remembered((site: Site): Chart => {
  const { map, bounds } = site;
  const obstacles = fixturesOf(site);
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

/** A chart of what one scan has shown. A lone return from a grazed wall is left out, as it moves on with the scanner. */
export function chartOfScan(pose: Pose, returns: readonly Return[]): Chart {
  const faces = returns.flatMap((each, index): Face[] => {
    const next = returns[index + 1];
    const isJoined = next !== undefined && length(next.x - each.x, next.y - each.y) < WIDEST_JOIN;
    const end: Point = isJoined ? [next.x, next.y] : [each.x - DOT * each.dy, each.y + DOT * each.dx];
    const edge: Edge = [fromFrame(pose, [each.x, each.y]), fromFrame(pose, end)];
    return isJoined || each.isPost ? [{ edge, normal: rightOf(edge, -1), kind: KIND.wall }] : [];
  });
  return { surfaces: new Surfaces(faces), resolution: 0, bounds: undefined, isInside: () => false };
}
