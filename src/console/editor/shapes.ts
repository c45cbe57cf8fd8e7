// What is drawn, as plain data: racks, bays and zones, and the changes that the editor makes to them.
import { boxOf, edgesOf, encloses, fromFrame, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point, Polygon, Pose } from '../../../safety/schema/basics.ts';
import { type Bay, baySchema, type Rack, rackSchema, type Zone } from '../../../safety/schema/site.ts';
import type { SiteDraft } from '../../server/contract.ts';

export const LISTS = ['racks', 'bays', 'zones'] as const;
export type List = (typeof LISTS)[number];
export type Shape = Rack | Bay | Zone;

export interface Chosen {
  list: List;
  index: number;
}

const GRID = 0.05;
const SLOT_WIDTH = 0.6;
const LEVELS = [0.1, 0.6, 1.1];

export const tidy = (value: number): number => Number(value.toFixed(4)) + 0;
export const snapped = ([x, y]: Point): Point => [tidy(Math.round(x / GRID) * GRID), tidy(Math.round(y / GRID) * GRID)];
export const outlineOf = (shape: Shape): Polygon =>
  'polygon' in shape ? shape.polygon : rectangle(shape.pose, shape.size);

export function centreOf(shape: Shape): Point {
  const { minX, minY, maxX, maxY } = boxOf(outlineOf(shape));
  return [(minX + maxX) / 2, (minY + maxY) / 2];
}

/** Racks are A to Z, then AA. */
function letters(number: number): string {
  return number < 0 ? '' : letters(Math.floor(number / 26) - 1) + String.fromCharCode(65 + (number % 26));
}

function freeId(draft: SiteDraft, list: List): string {
  const taken = new Set(LISTS.flatMap((each) => draft[each].map(({ value }) => value.id.toLowerCase())));
  for (let number = 0; ; number++) {
    const id = list === 'racks' ? letters(number) : `${list.slice(0, -1)}-${number + 1}`;
    if (!taken.has(id.toLowerCase())) return id;
  }
}

/** Two corners make a rectangle, and more a zone. Undefined if they enclose nothing. */
export function drawn(draft: SiteDraft, list: List, corners: readonly Point[]): Shape | undefined {
  const { minX, minY, maxX, maxY } = boxOf(corners);
  const [width, height] = [tidy(maxX - minX), tidy(maxY - minY)];
  if (!(width > 0 && height > 0)) return undefined;
  const [id, x, y] = [freeId(draft, list), tidy((minX + maxX) / 2), tidy((minY + maxY) / 2)];
  if (list === 'bays') return baySchema.parse({ id, pose: [x, y, 0], size: [width, height] });
  if (list === 'zones') {
    const box = rectangle([x, y, 0], [width, height]).map(snapped);
    return { id, kind: 'keepout', polygon: corners.length > 2 ? [...corners] : box };
  }
  const [length, depth] = [Math.max(width, height), Math.min(width, height)];
  const slots = Math.min(999, Math.max(1, Math.floor(length / SLOT_WIDTH + 1e-9)));
  const pose = [x, y, width >= height ? 0 : tidy(-Math.PI / 2)];
  return rackSchema.parse({ id, pose, size: [length, depth], slots, levels: LEVELS });
}

export function movedTo(shape: Shape, [x, y]: Point): Shape {
  if ('pose' in shape) return { ...shape, pose: [tidy(x), tidy(y), shape.pose[2]] };
  const [fromX, fromY] = centreOf(shape);
  return { ...shape, polygon: shape.polygon.map(([a, b]) => [tidy(a + x - fromX), tidy(b + y - fromY)]) };
}

export function turnedRound<T extends Rack | Bay>(shape: T): T {
  const [x, y, yaw] = shape.pose;
  const pose: Pose = [x, y, Number((yaw > 0 ? yaw - Math.PI : yaw + Math.PI).toFixed(4)) + 0];
  return { ...shape, pose };
}

export function copyOf(draft: SiteDraft, list: List, shape: Shape): Shape {
  const { minX, maxX } = boxOf(outlineOf(shape));
  const [x, y] = centreOf(shape);
  const beside: Point = 'pose' in shape ? fromFrame(shape.pose, [shape.size[0], 0]) : [x + maxX - minX, y];
  return { ...movedTo(shape, beside), id: freeId(draft, list) };
}

/** Racks and bays come before the zones that they stand in. */
export function shapeAt(draft: SiteDraft, point: Point): Chosen | undefined {
  return LISTS.map((list) => ({
    list,
    index: draft[list].findLastIndex(({ value }) => encloses(edgesOf(outlineOf(value)), point)),
  })).find(({ index }) => index >= 0);
}

/** An index past the end adds it, and no shape removes what is there. */
export function withShape(draft: SiteDraft, { list, index }: Chosen, shape: Shape | undefined): SiteDraft {
  const entries: { was?: number; value: Shape }[] = draft[list];
  return { ...draft, [list]: entries.toSpliced(index, 1, ...(shape ? [{ ...entries[index], value: shape }] : [])) };
}
