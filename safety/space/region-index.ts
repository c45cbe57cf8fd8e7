import Flatbush from 'flatbush';
import { type Box, boxOf, type Edge } from '../geometry/plane.ts';
import type { Point } from '../schema/basics.ts';
import type { Region } from './region.ts';

type Search<T> = (box: Box, visit: (item: T) => void) => void;

function indexed<T>(items: readonly T[], boxFor: (item: T) => Box): Search<T> {
  if (items.length === 0) return () => {};
  const tree = new Flatbush(items.length, 8);
  for (const { minX, minY, maxX, maxY } of items.map(boxFor)) tree.add(minX, minY, maxX, maxY);
  tree.finish();
  return (box, visit) => {
    for (const index of tree.search(box.minX, box.minY, box.maxX, box.maxY)) visit(items[index] as T);
  };
}

export interface RegionEdge {
  region: Region;
  edge: Edge;
}

/** Finds regions and their edges by place. */
export class RegionIndex {
  readonly regions: readonly Region[];
  readonly eachEdgeIn: Search<RegionEdge>;
  readonly #eachRegionIn: Search<Region>;
  readonly #unbounded: readonly Region[];

  constructor(regions: readonly Region[]) {
    this.regions = regions;
    const edges = regions.flatMap((region) => region.edges.map((edge) => ({ region, edge })));
    this.eachEdgeIn = indexed(edges, ({ edge }) => boxOf(edge));
    this.#unbounded = regions.filter(({ box }) => !box);
    const bounded = regions.filter(({ box }) => box);
    this.#eachRegionIn = indexed(bounded, ({ box }) => box as Box);
  }

  eachRegionAt(point: Point, visit: (region: Region) => void): void {
    const consider = (region: Region): void => {
      if (region.contains(point)) visit(region);
    };
    this.#eachRegionIn(boxOf([point]), consider);
    this.#unbounded.forEach(consider);
  }
}
