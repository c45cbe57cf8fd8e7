import Flatbush from 'flatbush';
import { boxOf, type Edge, edgesOf, encloses } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Zone } from '../../../safety/schema/site.ts';

interface ZoneIndex {
  boxes: Flatbush;
  entries: { id: string; edges: Edge[]; size: number }[];
}

const indexes = new WeakMap<Zone[], ZoneIndex>();

function indexOf(zones: Zone[]): ZoneIndex {
  const boxes = new Flatbush(zones.length);
  const entries = zones.map(({ id, polygon }) => {
    const { minX, minY, maxX, maxY } = boxOf(polygon);
    boxes.add(minX, minY, maxX, maxY);
    return { id, edges: edgesOf(polygon), size: (maxX - minX) * (maxY - minY) };
  });
  boxes.finish();
  const index = { boxes, entries };
  indexes.set(zones, index);
  return index;
}

/** The smallest zone of any kind that holds a point. */
export function zoneAt(zones: Zone[], [x, y]: Point | Pose): string | undefined {
  if (zones.length === 0) return undefined;
  const { boxes, entries } = indexes.get(zones) ?? indexOf(zones);
  let best: ZoneIndex['entries'][number] | undefined;
  for (const index of boxes.search(x, y, x, y)) {
    const entry = entries[index] as ZoneIndex['entries'][number];
    if (entry.size < (best?.size ?? Infinity) && encloses(entry.edges, [x, y])) best = entry;
  }
  return best?.id;
}
