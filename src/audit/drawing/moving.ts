// What moves on a map. The console and the report's replay both draw it with these.
import { rectangle, wrapAngle } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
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

/** Where a track of `[time, x, y, yaw]` has the robot. Before and after it, at its ends. */
export function poseAt(track: readonly (readonly [number, ...Pose])[], seconds: number): Pose | undefined {
  const next = track.findIndex(([at]) => at > seconds);
  const [from, to] = [track.at(next <= 0 ? next : next - 1), track[next]];
  if (!from) return undefined;
  const [start, x, y, yaw] = from;
  if (!to || to === from) return [x, y, yaw];
  const share = (seconds - start) / (to[0] - start);
  return [x + share * (to[1] - x), y + share * (to[2] - y), yaw + share * wrapAngle(to[3] - yaw)];
}
