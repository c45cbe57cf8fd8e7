import type { Point, Pose } from '../../../../safety/schema/basics.ts';
import { type Content, markup } from '../../drawing/markup.ts';
import { cartonOutline, personShape, poseAt, scanPath } from '../../drawing/moving.ts';
import { paint } from '../../drawing/paints.ts';
import { label, placedAt, pointList, robotShape } from '../../drawing/shapes.ts';
import type { Step } from '../html/steps.ts';
import type { CartonMove } from '../scenery.ts';
import { byId, steps } from './page.ts';

/** In metres across. */
const CLOSE_UP = 9;
/** In seconds: how long a sighting or a scan stays, and for how long a look at an action's end is shown. */
const SHOWN = { sighting: 0.6, look: 2 } as const;

const maps = [...document.querySelectorAll<HTMLElement>('.map[data-unit]')].map((holder) => {
  const svg = holder.querySelector('.site') as SVGSVGElement;
  return { holder, svg, whole: svg.getAttribute('viewBox') ?? '', unit: Number(holder.dataset.unit) };
});
let drawn = '';

/** `markup` escapes every text, and the page's policy would run no script from it anyway. */
function draw(id: string, content: Content): void {
  byId(id).innerHTML = markup`${content}`.text;
}

function drawCartons(index: number, isOver: boolean, unit: number): void {
  const cartons = new Map<string, CartonMove>();
  for (const [at, { before, after }] of steps.slice(0, index + 1).entries())
    for (const move of at < index || isOver ? [...before, ...after] : before) cartons.set(move.id, move);
  const { carton, track } = steps[index] as Step;
  const shapes = [...cartons.values()].map(
    ({ id, pose, size }) =>
      pose &&
      markup`<polygon ${paint('carton')} points="${pointList(cartonOutline({ pose, size }))}"><title>${id}</title></polygon>`,
  );
  draw('cartons', shapes);
  const [x = 0, y] = cartons.get(carton ?? '')?.pose ?? [];
  const awayFromRobot = (track.at(-1)?.[2] ?? 0) > (y ?? 0) ? -1 : 1;
  draw('subject', y !== undefined && label([x, y + awayFromRobot * (0.25 + unit)], carton ?? '', 1.2 * unit));
}

function latest(timed: [number, Point[]][], seconds: number): Point[] | undefined {
  return timed.findLast(([at]) => at <= seconds && seconds < at + SHOWN.sighting)?.[1];
}

function closeUp(whole: string, [x, y]: Pose): string {
  const [, , width = 1, height = 1] = whole.split(' ').map(Number);
  const zoom = Math.min(1, CLOSE_UP / Math.max(width, height));
  return [x - (zoom * width) / 2, -y - (zoom * height) / 2, zoom * width, zoom * height].join(' ');
}

/** Shows a moment of a step, on the site as it was then. */
export function drawMap(index: number, seconds: number): void {
  const step = steps[index] as Step;
  const map = maps[step.site];
  for (const each of maps) each.holder.hidden = each !== map;
  byId('no-map').hidden = map !== undefined;
  if (!map) return;
  const overlay = map.svg.querySelector('.site-overlay') as SVGGElement;
  if (byId('moving').parentNode !== overlay) overlay.append(byId('moving'));
  const isOver = seconds >= step.seconds;
  const pose = poseAt(step.track, seconds);
  const load = isOver && step.after.some((move) => move.pose) ? undefined : step.load;
  const loaded =
    load && markup`<polygon ${paint('carton')} points="${pointList(cartonOutline({ pose: [0, 0, 0], size: load }))}"/>`;
  draw('robot', pose && step.footprint && [robotShape({ footprint: step.footprint }), loaded]);
  byId('robot').setAttribute('transform', placedAt(pose ?? [0, 0, 0]));
  map.svg.setAttribute(
    'viewBox',
    pose && byId<HTMLInputElement>('close').checked ? closeUp(map.whole, pose) : map.whole,
  );
  const people = latest(step.sightings, seconds) ?? (seconds >= step.seconds - SHOWN.look ? step.people : []);
  draw(
    'people',
    people.map((at) => personShape(at, step.personRadius)),
  );
  byId('scan').setAttribute('d', scanPath(latest(step.scans, seconds) ?? []));
  if (drawn !== `${index} ${isOver}`) drawCartons(index, isOver, map.unit);
  drawn = `${index} ${isOver}`;
}
