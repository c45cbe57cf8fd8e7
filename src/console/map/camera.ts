import { type Box, clamp } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';

const MARGIN_PIXELS = 16;
const MAX_PIXELS_PER_METRE = 800;

export interface Viewport {
  width: number;
  height: number;
}

export interface Camera {
  /** The point of the map in the middle of the viewport. */
  centre: Point;
  /** Pixels to a metre. */
  scale: number;
}

export function fitted({ minX, minY, maxX, maxY }: Box, { width, height }: Viewport): Camera {
  const fit = (pixels: number, metres: number): number => Math.max(1, pixels - 2 * MARGIN_PIXELS) / Math.max(1, metres);
  return {
    centre: [(minX + maxX) / 2, (minY + maxY) / 2],
    scale: Math.min(fit(width, maxX - minX), fit(height, maxY - minY)),
  };
}

/** Offsets are in pixels from the middle of the viewport, with y down. */
export function pointAt({ centre, scale }: Camera, [right, down]: Point): Point {
  return [centre[0] + right / scale, centre[1] - down / scale];
}

export function offsetOf({ centre, scale }: Camera, [x, y]: Point): Point {
  return [(x - centre[0]) * scale, (centre[1] - y) * scale];
}

export function visibleBox(camera: Camera, { width, height }: Viewport): Box {
  const [minX, maxY] = pointAt(camera, [-width / 2, -height / 2]);
  const [maxX, minY] = pointAt(camera, [width / 2, height / 2]);
  return { minX, minY, maxX, maxY };
}

/** What lay under `from` comes to lie under `to`, magnified by `factor`. */
export interface Gesture {
  from: Point;
  to: Point;
  factor: number;
}

/** The middle stays on the floor, so that the map cannot be lost from sight. */
export function moved(camera: Camera, { from, to, factor }: Gesture, floor: Box, viewport: Viewport): Camera {
  const scale = clamp(camera.scale * factor, fitted(floor, viewport).scale / 2, MAX_PIXELS_PER_METRE);
  const [x, y] = pointAt({ centre: pointAt(camera, from), scale }, [-to[0], -to[1]]);
  return { centre: [clamp(x, floor.minX, floor.maxX), clamp(y, floor.minY, floor.maxY)], scale };
}
