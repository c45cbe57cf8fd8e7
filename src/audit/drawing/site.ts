import { type Box, fromFrame, grow, rectangle } from '../../../safety/geometry/plane.ts';
import type { Point, Polygon } from '../../../safety/schema/basics.ts';
import {
  type Carton,
  type Grid,
  type Rack,
  type RobotSpec,
  type Site,
  UNKNOWN_CELL,
  type Zone,
} from '../../../safety/schema/site.ts';
import { fixturesOf, outlineOf } from '../../../safety/space/racks.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import { cellsPath } from './cells.ts';
import { labelShapes, type Named, placeLabels } from './labels.ts';
import { type Content, type Markup, markup } from './markup.ts';
import { definitions, type Hatch, hatchFill, type Paint, paint } from './paints.ts';
import { label, placedAt, placeOutline, pointList, robotShape, rounded } from './shapes.ts';

export interface DrawingOptions {
  /** Drawn in place of the site's own. Pass `[]` to draw moving ones in the overlay. */
  cartons?: readonly Pick<Carton, 'id' | 'pose' | 'size'>[];
  robots?: readonly RobotSpec[];
  /** Drawn on top, in map coordinates, inside `<g class="site-overlay">`. */
  overlay?: Content;
  /** Default: true. */
  labels?: boolean;
  /** False leaves the `<style>` out, for a page that forbids one and loads `SITE_CSS` itself. */
  style?: boolean;
  /** Begins the ids of its patterns. Two drawings on one page need different ones. */
  id?: string;
}

export interface Frame {
  /** The part of the map that the drawing shows. */
  view: Box;
  /** The height of a label in metres, which suits marks in an overlay too. */
  unit: number;
}

export function frameOf(site: Site): Frame {
  const { minX, minY, maxX, maxY } = extentOf(site);
  // Bounds that miss the map leave no floor.
  const floor = { minX, minY, maxX: Math.max(maxX, minX + 1), maxY: Math.max(maxY, minY + 1) };
  const unit = Math.max(floor.maxX - minX, 1.3 * (floor.maxY - minY)) / 85;
  return { view: { ...grow(floor, unit), minY: minY - 2.5 * unit }, unit };
}

function area(kind: Paint, name: string, outline: Polygon, fill?: string): Markup {
  return markup`<polygon ${paint(kind)}${fill && markup` fill="${fill}"`} points="${pointList(outline)}"><title>${name}</title></polygon>`;
}

function cells(grid: Grid, isChosen: (cell: number) => boolean, name: string, style: Markup): Content {
  const path = cellsPath(grid, isChosen);
  return path && markup`<path ${style} transform="${placedAt(grid.origin)}" d="${path}"><title>${name}</title></path>`;
}

export function zoneName(zone: Zone): string {
  if (zone.kind === 'restricted') return `${zone.id}: for ${zone.roles.join(', ') || 'nobody'}`;
  if (zone.kind !== 'limit') return `${zone.id}: ${zone.kind}`;
  const { maxSpeed, maxTurnRate, maxForce } = zone;
  const limits = [maxSpeed && `${maxSpeed} m/s`, maxTurnRate && `${maxTurnRate} rad/s`, maxForce && `${maxForce} N`];
  return `${zone.id}: ${limits.filter(Boolean).join(', ')}`;
}

/** The uprights and the back, so that the open side shows. */
function rackFrame({ pose, size, slots }: Rack): string {
  const [x, y] = [size[0] / 2, size[1] / 2];
  const line = (from: Point, to: Point): string => `M${pointList([fromFrame(pose, from), fromFrame(pose, to)])}`;
  const uprights = Array.from({ length: slots + 1 }, (_, index) => ((2 * index) / slots - 1) * x);
  return line([-x, -y], [x, -y]) + uprights.map((at) => line([at, -y], [at, y])).join('');
}

function ground(site: Site, id: string): Content {
  const { map, keepoutMask, speedMask } = site;
  const { minX, minY, maxX, maxY } = extentOf(site);
  const mask = (grid: Grid, hatch: Hatch, name: string): Content =>
    cells(grid, (cell) => cell > 0, name, markup`fill="${hatchFill(id, hatch)}"`);
  return [
    markup`<path ${paint('floor')} d="M${rounded(minX)} ${rounded(minY)}H${rounded(maxX)}V${rounded(maxY)}H${rounded(minX)}z"/>`,
    speedMask && mask(speedMask.grid, 'limit', 'speed mask'),
    keepoutMask && mask(keepoutMask, 'keepout', 'keep-out mask'),
    site.zones.map((zone) => area(zone.kind, zoneName(zone), zone.polygon, hatchFill(id, zone.kind))),
    map && cells(map, (cell) => cell === UNKNOWN_CELL, 'unmapped', paint('unknown')),
    map && cells(map, (cell) => cell > 0, 'occupied on the map', paint('wall')),
    site.obstacles.map((obstacle) => area('obstacle', obstacle.id, obstacle.polygon)),
    site.racks?.map((rack) => area('unknown', `rack ${rack.id}`, outlineOf(rack))),
    // As one path: a browser would go through a transform for each rack on every frame of the page.
    site.racks && markup`<path ${paint('scale')} fill="none" d="${site.racks.map(rackFrame).join('')}"/>`,
    site.bays.map((bay) => area('bay', bay.id, rectangle(bay.pose, bay.size), 'none')),
    site.places?.map(({ id, pose }) => area('scale', id, placeOutline(pose), 'none')),
  ];
}

/** A scale bar and the key to the patterns that the site uses, in a row below the floor. */
function legend(site: Site, { view, unit }: Frame, id: string): Content {
  const y = view.minY + 1.2 * unit;
  const bar = [1000, 500, 200, 100, 50, 20, 10, 5, 2, 1, 0.5, 0.2].find((metres) => metres < 9 * unit) ?? 0.1;
  let x = view.minX + unit;
  const item = (width: number, shape: (centre: Point) => Markup, name: string): Content => {
    const text = (0.56 * name.length + 1) * unit;
    const parts = [shape([x + width / 2, y]), label([x + width + text / 2, y], name, unit)];
    x += width + text + unit;
    return parts;
  };
  const kinds = new Set<Hatch>(site.zones.map(({ kind }) => kind));
  if (site.keepoutMask) kinds.add('keepout');
  if (site.speedMask) kinds.add('limit');
  const swatch = (kind: Paint, name: string, fill?: string): Content =>
    item(1.8 * unit, (centre) => area(kind, name, rectangle([...centre, 0], [1.8 * unit, 1.1 * unit]), fill), name);
  const barPath = `M${rounded(x)} ${rounded(y + unit / 3)}v${rounded(-unit / 2)}h${bar}v${rounded(unit / 2)}`;
  return [
    item(bar, () => markup`<path ${paint('scale')} fill="none" d="${barPath}"/>`, `${bar} m`),
    swatch('bay', 'bay', 'none'),
    swatch('carton', 'carton'),
    [...kinds].map((kind) => swatch(kind, kind === 'keepout' ? 'keep-out' : kind, hatchFill(id, kind))),
  ];
}

function named(site: Site, cartons: NonNullable<DrawingOptions['cartons']>, robots: readonly RobotSpec[]): Named[] {
  return [
    ...robots.map(({ id, pose, footprint }) => ({
      name: id,
      outline: footprint.map((point) => fromFrame(pose, point)),
    })),
    ...[...site.bays, ...cartons].map(({ id, pose, size }) => ({ name: id, outline: rectangle(pose, size) })),
    ...(site.places ?? []).map(({ id, pose }) => ({ name: id, outline: placeOutline(pose) })),
  ]
    .map((thing) => ({ ...thing, isSmall: true }))
    .concat(
      site.zones.map((zone) => ({ name: zoneName(zone), outline: [...zone.polygon], isSmall: false })),
      fixturesOf(site).map(({ id, polygon }) => ({ name: id, outline: polygon, isSmall: false })),
    );
}

/** The site as one `<svg>`, in metres with y up. It needs nothing of Node, and ids and names stay text. */
export function siteSvg(site: Site, options: DrawingOptions = {}): string {
  const { cartons = site.cartons, robots = site.robots, overlay, labels = true, style = true, id = 'site' } = options;
  const frame = frameOf(site);
  const { view, unit } = frame;
  const viewBox = [view.minX, -view.maxY, view.maxX - view.minX, view.maxY - view.minY].map(rounded).join(' ');
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="site" viewBox="${viewBox}" role="img" aria-label="Map of ${site.name}" font-family="system-ui, sans-serif">
${definitions(id, rounded(0.8 * unit) || 0.001, style)}
<g transform="scale(1 -1)">
${ground(site, id)}
${cartons.map((carton) => area('carton', carton.id, rectangle(carton.pose, carton.size)))}
${robots.map((robot) => markup`<g transform="${placedAt(robot.pose)}"><title>${robot.id}</title>${robotShape(robot)}</g>`)}
${labels && [labelShapes(placeLabels(named(site, cartons, robots), unit, { ...view, minY: view.minY + 2 * unit })), legend(site, frame, id)]}
<g class="site-overlay">${overlay}</g>
</g>
</svg>`.text;
}
