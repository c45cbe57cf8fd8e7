import type { Readings } from '../../../safety/schema/readings.ts';

export const CARTON_HEIGHT = 0.3;

const [WIDTH, HEIGHT] = [160, 120];
/** In pixels: a 90° view. */
const FOCAL_LENGTH = WIDTH / 2;
const CAMERA_HEIGHT = 0.8;
const WALL_HEIGHT = 2;
const NEAREST = 0.05;

type Color = [number, number, number];

const CARDBOARD: Color = [165, 125, 80];
const COLORS = new Map<string | undefined, Color>([
  ['red', [200, 50, 45]],
  ['green', [60, 160, 80]],
  ['blue', [55, 95, 200]],
  ['yellow', [225, 200, 60]],
]);

/** A plain forward view of what the robot senses: scan returns as walls, and detected cartons as colored boxes. */
export function renderCamera({ scan, camera }: Readings): object {
  const data = new Uint8Array(WIDTH * HEIGHT * 3).fill(205).fill(110, (WIDTH * HEIGHT * 3) / 2);
  const paint = (x: number, left: number, right: number, bottom: number, top: number, color: Color): void => {
    if (!(x > NEAREST && Number.isFinite(x))) return;
    const column = (y: number): number => Math.max(0, Math.min(WIDTH, WIDTH / 2 - (FOCAL_LENGTH * y) / x));
    const row = (z: number): number =>
      Math.round(Math.max(0, Math.min(HEIGHT, HEIGHT / 2 - (FOCAL_LENGTH * (z - CAMERA_HEIGHT)) / x)));
    const [first, last] = [Math.floor(column(left)), Math.ceil(column(right))];
    for (let v = row(top); v < row(bottom); v++) {
      for (let u = first; u < last; u++) data.set(color, 3 * (v * WIDTH + u));
    }
  };
  for (let beam = 0; scan !== undefined && beam < scan.ranges.length; beam++) {
    const range = scan.ranges[beam] ?? Number.NaN;
    const angle = scan.origin[2] + scan.angleMin + beam * scan.angleStep;
    const [x, y] = [scan.origin[0] + range * Math.cos(angle), scan.origin[1] + range * Math.sin(angle)];
    const half = range * scan.angleStep;
    const shade = Math.max(60, 180 - 10 * range);
    if (range > 0) paint(x, y + half, y - half, 0, WALL_HEIGHT, [shade, shade, shade + 10]);
  }
  const farthestFirst = (camera?.cartons ?? []).toSorted((a, b) => b.pose[0] - a.pose[0]);
  for (const { pose, size, elevation, color } of farthestFirst) {
    const half = Math.max(...size) / 2;
    const top = elevation + CARTON_HEIGHT;
    paint(pose[0] - half, pose[1] + half, pose[1] - half, elevation, top, COLORS.get(color) ?? CARDBOARD);
  }
  return { height: HEIGHT, width: WIDTH, encoding: 'rgb8', is_bigendian: 0, step: WIDTH * 3, data };
}
