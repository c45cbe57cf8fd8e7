import Flatbush from 'flatbush';
import { type Box, boxOf, type Edge, overlaps } from '../geometry/plane.ts';
import type { Point } from '../schema/basics.ts';
import type { Region } from './region.ts';

/** What an index finds at once: a small region whole, or a large one's inside or one of its edges. */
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

const MOST_EDGES_WHOLE = 4;
/** Cartons are indexed anew whenever one moves, and so few are searched sooner than a tree is built. */
const MOST_WITHOUT_TREE = 64;

function patchesOf(regions: readonly Region[]): Patch[] {
  const patches: Patch[] = [];
  for (const region of regions) {
    const { box, edges } = region;
    const isWhole = box !== undefined && edges.length <= MOST_EDGES_WHOLE;
    if (box) patches.push({ region, box, edges: isWhole ? edges : [], isArea: true });
    if (!isWhole) for (const edge of edges) patches.push({ region, box: boxOf(edge), edges: [edge], isArea: false });
  }
  return patches;
}

function treeOf(patches: readonly Patch[]): Flatbush {
  const tree = new Flatbush(patches.length, 8);
  for (const { box } of patches) tree.add(box.minX, box.minY, box.maxX, box.maxY);
  tree.finish();
  return tree;
}

/** Finds regions and their edges by place. */
export class RegionIndex {
  readonly regions: readonly Region[];
  /** These have no patch for their inside. */
  readonly unbounded: readonly Region[];
  readonly #patches: readonly Patch[];
  readonly #tree: Flatbush | undefined;

  constructor(regions: readonly Region[]) {
    this.regions = regions;
    this.unbounded = regions.filter(({ box }) => !box);
    this.#patches = patchesOf(regions);
    this.#tree = this.#patches.length > MOST_WITHOUT_TREE ? treeOf(this.#patches) : undefined;
  }

  /** Adds the patches that overlap the box to `found`. */
  patchesIn(box: Box, found: Patch[] = []): Patch[] {
    const patches = this.#patches;
    if (this.#tree) {
      const indices = this.#tree.search(box.minX, box.minY, box.maxX, box.maxY);
      for (const index of indices) found.push(patches[index] as Patch);
    } else {
      for (const patch of patches) if (overlaps(patch.box, box)) found.push(patch);
    }
    return found;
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
