import { fromFrame } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import { type Markup, markup } from './markup.ts';
import { paint } from './paints.ts';

const MAX_LABEL = 24;
/** Browsers round very small fonts badly, so text is set at this size and scaled down. */
const FONT = 12;

/** To a millimetre, which keeps a large drawing small. */
export const rounded = (value: number): number => Math.round(value * 1000) / 1000;

export function pointList(points: readonly Point[]): string {
  return points.map(([x, y]) => `${rounded(x)},${rounded(y)}`).join(' ');
}

/** The `transform` that puts a shape at a pose. */
export function placedAt([x, y, yaw]: Pose): string {
  return `translate(${rounded(x)} ${rounded(y)}) rotate(${rounded((yaw * 180) / Math.PI)})`;
}

/** An arrowhead that shows where a named place is, and which way the robot faces there. */
export function placeOutline(pose: Pose): Point[] {
  return [fromFrame(pose, [0.25, 0]), fromFrame(pose, [-0.2, 0.2]), fromFrame(pose, [-0.2, -0.2])];
}

export function labelText(text: string): string {
  const characters = [...text];
  return characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join('')}…` : text;
}

/** Upright text, centred on a point of the map. Its height is in metres. */
export function label([x, y]: Point, text: string, height: number, isTurned = false): Markup {
  const scale = Number((height / FONT).toPrecision(3));
  const transform = `translate(${rounded(x)} ${rounded(y)}) scale(${scale} ${-scale})${isTurned ? ' rotate(-90)' : ''}`;
  return markup`<text ${paint('label')} transform="${transform}" y="4" font-size="${FONT}" text-anchor="middle">${labelText(text)}</text>`;
}

/** In the robot's own frame: its footprint, and an arrowhead that shows which way it faces. */
export function robotOutlines({ footprint }: Pick<RobotSpec, 'footprint'>): [Point[], Point[]] {
  const front = 0.8 * Math.max(...footprint.map(([x]) => x));
  const arrow: Point[] = [
    [front, 0],
    [-0.4 * front, 0.6 * front],
    [-0.4 * front, -0.6 * front],
  ];
  return [footprint, arrow];
}

export function robotShape(robot: Pick<RobotSpec, 'footprint'>): Markup {
  const [body, arrow] = robotOutlines(robot);
  return markup`<polygon ${paint('robot')} points="${pointList(body)}"/><polygon ${paint('heading')} points="${pointList(arrow)}"/>`;
}
