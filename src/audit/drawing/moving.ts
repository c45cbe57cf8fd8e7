// What moves on a map. The console and the report's replay both draw it with these.
import { rectangle } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import { type Markup, markup } from './markup.ts';
import { pointList, rounded } from './shapes.ts';

/** A disc with a head and shoulders in it. */
export function personShape([x, y]: Point, radius: number, isYUp = true): Markup {
  const scale = `${rounded(radius)} ${rounded(isYUp ? -radius : radius)}`;
  return markup`<g class="person" transform="translate(${rounded(x)} ${rounded(y)}) scale(${scale})"><circle r="1"/><path d="M-.55 .55a.55 .5 0 0 1 1.1 0zM0-.66a.3 .3 0 1 0 .001 0z"/></g>`;
}

/** A path of dots, for a stroke with round caps. */
export const scanPath = (points: readonly Point[]): string =>
  points.map(([x, y]) => `M${rounded(x)} ${rounded(y)}h.001`).join('');

export const outlinesPath = (outlines: readonly (readonly Point[])[]): string =>
  outlines.map((each) => `M${pointList(each)}z`).join('');

export const cartonOutline = ({ pose, size }: Pick<Carton, 'pose' | 'size'>): readonly Point[] => rectangle(pose, size);
