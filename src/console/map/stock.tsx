import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Carton } from '../../../safety/schema/site.ts';
import { theme } from '../theme.ts';
import { type Camera, offsetOf, type Viewport } from './camera.ts';

interface StockProps {
  cartons: readonly Carton[];
  camera: Camera;
  viewport: Viewport;
}

interface Drawn extends StockProps {
  look: string;
}

/** In pixels. Below this, the heading of a carton does not show. */
const SPECK = 4;

function paint(canvas: HTMLCanvasElement, { cartons, camera, viewport }: StockProps, near?: readonly Carton[]): void {
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  const { scale } = camera;
  const middleOf = ({ pose }: Carton): [number, number] => {
    const [right, down] = offsetOf(camera, [pose[0], pose[1]]);
    return [viewport.width / 2 + right, viewport.height / 2 + down];
  };
  const reachOf = ({ size }: Carton): number => Math.ceil(scale * Math.max(...size)) + 1;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.fillStyle = getComputedStyle(canvas).color;
  const patches = near?.map((carton) => [...middleOf(carton), reachOf(carton)] as const);
  if (!patches) pen.clearRect(0, 0, viewport.width, viewport.height);
  for (const [x, y, reach] of patches ?? []) pen.clearRect(x - reach, y - reach, 2 * reach, 2 * reach);
  const isPatched = ({ pose }: Carton): boolean =>
    near?.some((each) => Math.abs(each.pose[0] - pose[0]) + Math.abs(each.pose[1] - pose[1]) < 2 + 4 / scale) ?? true;
  for (const carton of cartons) {
    if (!isPatched(carton)) continue;
    const [x, y] = middleOf(carton);
    const [width, height] = [scale * carton.size[0], scale * carton.size[1]];
    if (x < -width || y < -width || x > viewport.width + width || y > viewport.height + width) continue;
    if (width < SPECK) pen.fillRect(x - width / 2, y - height / 2, width, height);
    else {
      pen.save();
      pen.translate(x, y);
      pen.rotate(-carton.pose[2]);
      pen.fillRect(-width / 2, -height / 2, width, height);
      pen.restore();
    }
  }
}

/** The few that were put, moved or taken, each where it was and where it is. Undefined if they are many. */
function changed(before: readonly Carton[], after: readonly Carton[]): Carton[] | undefined {
  const found: Carton[] = [];
  let [old, now] = [0, 0];
  while ((old < before.length || now < after.length) && found.length <= 20) {
    const [was, is] = [before[old], after[now]];
    if (was !== is) found.push(...[was, was?.id === is?.id || !was ? is : undefined].flatMap((each) => each ?? []));
    old += 1;
    if (!was || was.id === is?.id) now += 1;
  }
  return found.length <= 20 ? found : undefined;
}

/** A large stock, as a picture. It is painted whole for a new view, and otherwise only around what has changed. */
export function StockPicture(props: StockProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = useRef<Drawn>(undefined);
  const { cartons, camera, viewport } = props;
  const look = theme.value;
  useLayoutEffect(() => {
    const last = drawn.current;
    const isSameView = last?.camera === camera && last.viewport === viewport && last.look === look;
    paint(canvas.current as HTMLCanvasElement, props, isSameView ? changed(last.cartons, cartons) : undefined);
    drawn.current = { ...props, look };
  }, [cartons, camera, viewport, look]);
  const [width, height] = [viewport.width, viewport.height].map((side) => Math.round(side * devicePixelRatio));
  return <canvas ref={canvas} class="layer stock" width={width} height={height} />;
}
