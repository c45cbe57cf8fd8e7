import Flatbush from 'flatbush';
import { type Box, boxOf, distance, type Edge, grow, overlaps } from '../geometry/plane.ts';
import { SURELY } from '../geometry/sweep.ts';
import type { Point } from '../schema/basics.ts';
import type { Region } from './region.ts';

/** What an index finds at once: a small region whole, or a large one's inside, or some of its edges that lie close. */
export interface Patch {
  region: Region;
  box: Box;
  edges: readonly Edge[];
  /** Whether this is the patch that stands for the region's inside. */
  isArea: boolean;
}

export interface RegionEdge {
  region: Region;
  edge: Edge;
}

const MAX_EDGES_WHOLE = 4;
/** Cartons are indexed anew whenever one moves, and so few are searched sooner than a tree is built. */
const MAX_WITHOUT_TREE = 64;
/** A ragged wall of a map has hundreds of edges to the metre. Those in one square of this side are found together. */
const TILE = 0.25;

function tiled(edges: readonly Edge[]): Edge[][] {
  const long: Edge[][] = [];
  const tiles = new Map<string, Edge[]>();
  for (const edge of edges) {
    if (distance(edge[0], edge[1]) > TILE) {
      long.push([edge]);
    } else {
      const key = `${Math.floor(edge[0][0] / TILE)} ${Math.floor(edge[0][1] / TILE)}`;
      const tile = tiles.get(key) ?? [];
      tile.push(edge);
      tiles.set(key, tile);
    }
  }
  return long.concat([...tiles.values()]);
}

function patchesOf(regions: readonly Region[]): Patch[] {
  const patches: Patch[] = [];
  for (const region of regions) {
    const { box } = region;
    const isWhole = box !== undefined && region.edges.length <= MAX_EDGES_WHOLE;
    if (box) patches.push({ region, box, edges: isWhole ? region.edges : [], isArea: true });
    if (isWhole) continue;
    for (const edges of tiled(region.edges)) patches.push({ region, box: boxOf(edges.flat()), edges, isArea: false });
  }
  return patches;
}

function treeOf(patches: readonly Patch[]): Flatbush {
  const tree = new Flatbush(patches.length, 8);
  for (const { box } of patches) tree.add(box.minX, box.minY, box.maxX, box.maxY);
  tree.finish();
  return tree;
}

function holds(outer: Box, inner: Box): boolean {
  return outer.minX <= inner.minX && outer.minY <= inner.minY && outer.maxX >= inner.maxX && outer.maxY >= inner.maxY;
}

/** Finds regions and their edges by place. */
export class RegionIndex {
  readonly regions: readonly Region[];
  /** These have no patch for their inside. */
  readonly unbounded: readonly Region[];
  readonly #patches: readonly Patch[];
  readonly #tree: Flatbush | undefined;
  #last: { box: Box; patches: Patch[] } | undefined;

  constructor(regions: readonly Region[]) {
    this.regions = regions;
    this.unbounded = regions.filter(({ box }) => !box);
    this.#patches = patchesOf(regions);
    this.#tree = this.#patches.length > MAX_WITHOUT_TREE ? treeOf(this.#patches) : undefined;
  }

  /** Adds the patches that overlap the box to `found`. */
  patchesIn(box: Box, found: Patch[] = []): Patch[] {
    for (const patch of this.#candidatesFor(box)) if (overlaps(patch.box, box)) found.push(patch);
    return found;
  }

  /** A turn lies within the end of the leg before it, so one search of the tree serves both. */
  #candidatesFor(box: Box): readonly Patch[] {
    if (!this.#tree) return this.#patches;
    if (!this.#last || !holds(this.#last.box, box)) {
      const wider = grow(box, SURELY);
      const indices = this.#tree.search(wider.minX, wider.minY, wider.maxX, wider.maxY);
      const patches = indices.map((index) => this.#patches[index] as Patch);
      if (patches.length > MAX_WITHOUT_TREE) return patches;
      this.#last = { box: wider, patches };
    }
    return this.#last.patches;
  }

  eachEdgeIn(box: Box, visit: (found: RegionEdge) => void): void {
    for (const { region, edges } of this.patchesIn(box)) {
      for (const edge of edges) if (overlaps(boxOf(edge), box)) visit({ region, edge });
    }
  }

  eachRegionAt(point: Point, visit: (region: Region) => void): void {
    for (const { region, isArea } of this.patchesIn(boxOf([point]))) {
      if (isArea && region.contains(point)) visit(region);
    }
    for (const region of this.unbounded) if (region.contains(point)) visit(region);
  }
}
