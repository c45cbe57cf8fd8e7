import { type Motion, poseAlong, split } from '../geometry/motion.ts';
import { type Box, boundaryGap, boxOf, type Edge, grow, rectangle } from '../geometry/plane.ts';
import type { Shape } from '../geometry/shape.ts';
import { isWithin, Sweep } from '../geometry/sweep.ts';
import type { Point } from '../schema/basics.ts';
import type { Carton, Obstacle, Site } from '../schema/site.ts';
import type { State } from '../schema/state.ts';
import { polygonRegion, type Region } from './region.ts';
import { type Patch, RegionIndex } from './region-index.ts';
import { remembered } from './remembered.ts';
import { siteRegions, topSpeed } from './site-regions.ts';

/** How near a sweep comes to one region. */
export interface Encounter {
  gap: number;
  /** The edges that come within range, and perhaps a few beyond. */
  edges: Edge[];
  /** Whether the shape starts inside the region, which no edge need show. */
  startsInside: boolean;
}

type Choice = (region: Region) => boolean;

/** A long diagonal is searched in pieces, as its own box would hold most of the site. */
const PIECE = 3;
const MAX_PIECES = 32;

function boxAround(motion: Motion, reach: number): Box {
  const { from, distance } = motion;
  const to = distance === 0 ? from : poseAlong(motion, 1);
  // An arc strays from its chord by less than twice its sagitta, and by no more than its diameter.
  const turn = Math.abs(motion.turn);
  const by = reach + Math.abs(distance) * Math.min(turn / 4, 2 / turn);
  return {
    minX: Math.min(from[0], to[0]) - by,
    minY: Math.min(from[1], to[1]) - by,
    maxX: Math.max(from[0], to[0]) + by,
    maxY: Math.max(from[1], to[1]) + by,
  };
}

function meet(found: Map<Region, Encounter>, region: Region, gap: number): Encounter {
  const encounter = found.get(region) ?? { gap, edges: [], startsInside: false };
  encounter.gap = Math.min(encounter.gap, gap);
  found.set(region, encounter);
  return encounter;
}

const anyRegion: Choice = () => true;

/** Everything around one robot: the site, and what the world state has standing in it. */
export class Space {
  readonly layers: readonly RegionIndex[];

  constructor(layers: readonly RegionIndex[]) {
    this.layers = layers;
  }

  /** The site itself, and only these of the things that stand in it. */
  keeping(regions: Iterable<Region>): Space {
    const standing = [...regions].filter(({ kind }) => kind === 'carton' || kind === 'occupied');
    return new Space([this.layers[0] as RegionIndex, new RegionIndex(standing)]);
  }

  /** Each chosen region that the moving shape comes within `range` of. */
  encounters(shape: Shape, motion: Motion, range: number, isChosen: Choice = anyRegion): Map<Region, Encounter> {
    const sweep = new Sweep(shape, motion);
    const patches: Patch[] = [];
    for (const piece of split(motion, 0, PIECE, MAX_PIECES)) {
      const box = boxAround(piece, shape.radius + range);
      for (const layer of this.layers) layer.patchesIn(box, patches);
    }
    const found = new Map<Region, Encounter>();
    for (const part of shape.outline) {
      const anchor = sweep.atStart(part[0] as Point);
      for (const { region, isArea } of patches) {
        if (isArea && isChosen(region) && region.contains(anchor)) meet(found, region, 0).startsInside = true;
      }
      for (const { unbounded } of this.layers) {
        for (const region of unbounded) {
          if (isChosen(region) && region.contains(anchor)) meet(found, region, 0).startsInside = true;
        }
      }
    }
    for (const { region, box, edges } of patches) {
      if (!isChosen(region) || !sweep.mayReachInto(box, range)) continue;
      for (const edge of edges) {
        if (!sweep.mayReach(edge, range)) continue;
        const known = found.get(region);
        // Only an edge that could be nearer than the nearest so far is worth measuring.
        const gap = known?.gap === 0 ? 0 : sweep.gapTo(edge, Math.min(range, known?.gap ?? range));
        if (known || isWithin(gap, range)) meet(found, region, gap).edges.push(edge);
      }
    }
    return found;
  }

  /** The edges of chosen regions within `range` of a point, and perhaps a few beyond. */
  edgesAround(point: Point, range: number, isChosen: Choice): Edge[] {
    const box = grow(boxOf([point]), range);
    const edges: Edge[] = [];
    for (const layer of this.layers) {
      for (const patch of layer.patchesIn(box))
        if (isChosen(patch.region)) for (const edge of patch.edges) edges.push(edge);
    }
    return edges;
  }

  /** The distance from a point to the nearest edge of a chosen region, from either side, or `range` if that is less. */
  edgeGap(point: Point, range: number, isChosen: Choice): number {
    return Math.min(range, boundaryGap(point, this.edgesAround(point, range, isChosen)));
  }

  /** Whether a disc is free of all chosen regions. */
  isClear(centre: Point, radius: number, isChosen: Choice): boolean {
    const box = grow(boxOf([centre]), radius);
    // The monitor asks this many times in each tick, so it ends at the first thing that is in the way.
    for (const layer of this.layers) {
      if (layer.unbounded.some((region) => isChosen(region) && region.contains(centre))) return false;
      for (const { region, edges, isArea } of layer.patchesIn(box)) {
        if (isChosen(region) && (boundaryGap(centre, edges) < radius || (isArea && region.contains(centre))))
          return false;
      }
    }
    return true;
  }
}

const siteLayers = remembered((_site: Site) => new Map<string, RegionIndex>());

/** A new list mostly holds the same things as the last. */
function layerOf<T extends object>(regionOf: (thing: T) => Region): (things: readonly T[]) => RegionIndex {
  const region = remembered(regionOf);
  return remembered((things: readonly T[]) => new RegionIndex(things.map(region)));
}

const cartonLayer = layerOf(({ id, pose, size, elevation }: Carton) =>
  polygonRegion(id, { kind: 'carton', elevation }, rectangle(pose, size)),
);
const occupiedLayer = layerOf(({ id, polygon }: Obstacle) => polygonRegion(id, { kind: 'occupied' }, polygon));

export function siteLayer(site: Site, robotId: string, linkSpeed?: number): RegionIndex {
  const layers = siteLayers(site);
  const maxSpeed = site.speedMask?.unit === 'percent' ? topSpeed(site, robotId, linkSpeed) : Infinity;
  const key = `${maxSpeed} ${site.fleet ? '' : robotId}`;
  const layer = layers.get(key) ?? new RegionIndex(siteRegions(site, robotId, maxSpeed));
  layers.set(key, layer);
  return layer;
}

export function spaceOf(site: Site, state: Pick<State, 'robot' | 'cartons' | 'occupied'> & Partial<State>): Space {
  const { robot, abilities, cartons, occupied } = state;
  return new Space([siteLayer(site, robot, abilities?.maxSpeed), cartonLayer(cartons), occupiedLayer(occupied)]);
}
