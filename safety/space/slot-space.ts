import { boxOf, type Edge, fromFrame, grow, intoFrame, rectangle } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Rack } from '../schema/site.ts';
import { ON_SHELF, type Slot } from './racks.ts';
import { polygonRegion, type Region } from './region.ts';
import { RegionIndex } from './region-index.ts';
import { Space } from './space.ts';

/** Cells of the map that are this near to a rack are taken for the rack, as a laser has blurred it. */
const BLUR = 0.1;
const BACK_WALL = 0.01;

const halvesOf = ({ size }: Rack): Point => [size[0] / 2 + BLUR, size[1] / 2 + BLUR];

function isInRack({ pose, size }: Rack, point: Point): boolean {
  const [along, across] = intoFrame(pose)(point);
  return Math.abs(along) <= size[0] / 2 && Math.abs(across) <= size[1] / 2;
}

/** The parts of an edge that lie outside a rack and its blur. */
function outside(rack: Rack, [a, b]: Edge): Edge[] {
  const [from, to] = [a, b].map(intoFrame(rack.pose)) as [Point, Point];
  let [enters, leaves] = [0, 1];
  for (const axis of [0, 1] as const) {
    const [half, span] = [halvesOf(rack)[axis], to[axis] - from[axis]];
    const ends = [(-half - from[axis]) / span, (half - from[axis]) / span];
    [enters, leaves] = [Math.max(enters, Math.min(...ends)), Math.min(leaves, Math.max(...ends))];
  }
  if (!(enters < leaves)) return [[a, b]];
  const at = (share: number): Point => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
  return [...(enters > 0 ? [[a, at(enters)] as const] : []), ...(leaves < 1 ? [[at(leaves), b] as const] : [])];
}

function withoutRack(map: Region, rack: Rack): Region {
  const [halves, local] = [halvesOf(rack), intoFrame(rack.pose)];
  const isBlur = (point: Point): boolean =>
    local(point).every((value, axis) => Math.abs(value) <= (halves[axis] as number));
  return {
    ...map,
    edges: map.edges.flatMap((edge) => outside(rack, edge)),
    contains: (point) => !isBlur(point) && map.contains(point),
  };
}

/** The rack as it is at one slot: solid to either side of it, and behind it. */
function wallsOf({ id, rack, pose, size: [width, depth] }: Slot): Region[] {
  const [end, [middle]] = [rack.size[0] / 2, intoFrame(rack.pose)(pose)];
  const wall = (name: string, left: number, right: number, back: number, front: number): Region => {
    const corners = rectangle([(left + right) / 2, (back + front) / 2, 0], [right - left, front - back]);
    const polygon = corners.map((corner) => fromFrame(rack.pose, corner));
    return polygonRegion(`${name} of ${id}`, { kind: 'obstacle' }, polygon);
  };
  return [
    wall('the first upright', -end, middle - width / 2, -depth / 2, depth / 2),
    wall('the second upright', middle + width / 2, end, -depth / 2, depth / 2),
    wall('the back', -end, end, -depth / 2 - BACK_WALL, -depth / 2),
  ];
}

/** What an arm meets within `range` of the base, and perhaps beyond, while it is at the height of one slot. */
export function slotSpace(space: Space, slot: Slot, base: Pose, range: number): Space {
  const isOnOtherLevel = ({ box, elevation }: Region): boolean =>
    box !== undefined &&
    elevation !== undefined &&
    Math.abs(elevation - slot.elevation) > ON_SHELF &&
    isInRack(slot.rack, [(box.minX + box.maxX) / 2, (box.minY + box.maxY) / 2]);
  const box = grow(boxOf([[base[0], base[1]]]), range);
  const near = new Set<Region>();
  for (const layer of space.layers) {
    const patches = layer.patchesIn(box);
    for (const { region } of patches) {
      if (region.box && region.rack !== slot.rack && !isOnOtherLevel(region)) near.add(region);
    }
    for (const whole of layer.unbounded) {
      const part = { ...whole, edges: patches.flatMap(({ region, edges }) => (region === whole ? edges : [])) };
      near.add(whole.kind === 'map' ? withoutRack(part, slot.rack) : part);
    }
  }
  return new Space([new RegionIndex([...near, ...wallsOf(slot)])]);
}
