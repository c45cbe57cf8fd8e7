import { type Box, boxOf, edgesOf, encloses } from '../../../safety/geometry/plane.ts';
import type { Point, Polygon } from '../../../safety/schema/basics.ts';
import type { Markup } from './markup.ts';
import { label, labelText } from './shapes.ts';

export interface Named {
  name: string;
  outline: Polygon;
  /** Whether it is a small thing that no label may cover. */
  isSmall: boolean;
}

export interface Label {
  name: string;
  space: Box;
  shape: Markup;
}

/** A character's width, as a share of its height. */
const WIDTH = 0.64;
const MAX_LABELS = 1000;

const overlap = (a: Box, b: Box): boolean => a.minX < b.maxX && b.minX < a.maxX && a.minY < b.maxY && b.minY < a.maxY;
const within = (a: Box, b: Box): boolean =>
  a.minX >= b.minX && a.maxX <= b.maxX && a.minY >= b.minY && a.maxY <= b.maxY;

/** Names each thing, the first first, on it or beside it. A name that finds no free place is left out. */
export function placeLabels(things: readonly Named[], height: number, view: Box): Label[] {
  const taken = things.filter(({ isSmall }) => isSmall).map(({ outline }) => boxOf(outline));
  const areas = things.filter(({ isSmall }) => !isSmall).map(({ outline }) => boxOf(outline));
  return things.slice(0, MAX_LABELS).flatMap(({ name, outline, isSmall }) => {
    const box = boxOf(outline);
    const width = WIDTH * height * labelText(name).length;
    const [x, y] = [(box.minX + box.maxX) / 2, (box.minY + box.maxY) / 2];
    const isTurned = !isSmall && width > box.maxX - box.minX && width < box.maxY - box.minY;
    const [halfX, halfY] = isTurned ? [height / 2, width / 2] : [width / 2, height / 2];
    const places: Point[] = [
      [x, y],
      [x, box.minY - 0.65 * height],
      [x, box.maxY + 0.65 * height],
      [box.maxX + halfX + 0.2 * height, y],
      [box.minX - halfX - 0.2 * height, y],
    ];
    const fitsInside = 2 * halfX < box.maxX - box.minX;
    // Beside the box of a concave area, a name would seem to be of something else.
    if (!encloses(edgesOf(outline), [x, y])) return [];
    const isOnArea = ([minX, minY]: Point): number =>
      Number(isSmall && areas.some((area) => within({ minX, minY, maxX: minX, maxY: minY }, area)));
    const [below, above] = [places[1] as Point, places[2] as Point];
    if (isOnArea(below) > isOnArea(above)) places.splice(1, 2, above, below);
    for (const place of places.slice(fitsInside ? 0 : 1)) {
      const space = { minX: place[0] - halfX, maxX: place[0] + halfX, minY: place[1] - halfY, maxY: place[1] + halfY };
      if (!within(space, view) || taken.some((other) => overlap(space, other))) continue;
      taken.push(space);
      return [{ name, space, shape: label(place, name, height, isTurned) }];
    }
    return [];
  });
}

export const labelShapes = (labels: readonly Label[]): Markup[] => labels.map(({ shape }) => shape);
