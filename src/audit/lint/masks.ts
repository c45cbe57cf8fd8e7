import { distance, fromFrame, intoFrame, wrapAngle } from '../../../safety/geometry/plane.ts';
import { shown } from '../../../safety/rules/case.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Grid, RobotSpec, Site, SpeedMask } from '../../../safety/schema/site.ts';
import { isSolid, needsClearance, type Region } from '../../../safety/space/region.ts';
import { maskSpeed } from '../../../safety/space/site-regions.ts';
import { spaceOf } from '../../../safety/space/space.ts';
import { figure, listed } from '../../state/describe.ts';
import { error, type Flaw, setting, warning } from './finding.ts';

const MAX_SAMPLES = 3000;
const MAX_SHIFT = 20;
/** Shares of the map's walls that the mask marks: enough to say that it holds them, and how many fewer is amiss. */
const WALLS = { held: 0.9, amiss: 0.15 } as const;

function centreOf({ width, resolution, origin }: Grid, index: number): Point {
  return fromFrame(origin, [((index % width) + 0.5) * resolution, (Math.floor(index / width) + 0.5) * resolution]);
}

function locator(grid: Grid): (point: Point) => Point {
  const into = intoFrame(grid.origin);
  return (point) => into(point).map((metres) => Math.floor(metres / grid.resolution)) as Point;
}

function cellOf({ width, height, cells }: Grid, column: number, row: number): number | undefined {
  return column >= 0 && column < width && row >= 0 && row < height ? cells[row * width + column] : undefined;
}

/** An even sample of the chosen cells, and how many cells each stands for. */
function sample({ cells }: Grid, isChosen: (cell: number, index: number) => boolean): [number[], number] {
  let kept: number[] = [];
  let [stride, seen] = [1, 0];
  for (let index = 0; index < cells.length; index += 1) {
    if (!isChosen(cells[index] as number, index) || seen++ % stride !== 0) continue;
    if (kept.push(index) < 2 * MAX_SAMPLES) continue;
    kept = kept.filter((_, at) => at % 2 === 0);
    stride *= 2;
  }
  return [kept, stride];
}

/** Masks hold the walls too, so only cells on floor where the robot could otherwise be are of interest. */
function onFloor(
  site: Site,
  grid: Grid,
  isChosen: (cell: number) => boolean,
  isOffFloor: (region: Region) => boolean,
): { area: string; at: Point; cell: number } | undefined {
  const { map, policy } = site;
  const space = spaceOf(site, { robot: (site.robots[0] as RobotSpec).id, cartons: [], occupied: [] });
  const locate = map && locator(map);
  const isFree = (index: number): boolean => !map || !locate || cellOf(map, ...locate(centreOf(grid, index))) === 0;
  const [candidates, stride] = sample(grid, (cell, index) => cell > 0 && isChosen(cell) && isFree(index));
  const found = candidates.filter((index) => space.isClear(centreOf(grid, index), policy.clearance, isOffFloor));
  const middle = found[found.length >> 1];
  if (middle === undefined) return undefined;
  const area = `${Number((found.length * stride * grid.resolution * grid.resolution).toPrecision(2))} m²`;
  return { area, at: centreOf(grid, middle), cell: grid.cells[middle] as number };
}

function frameFlaw(name: string, mask: Grid, map: Grid): Flaw | undefined {
  const sameSize = mask.width === map.width && mask.height === map.height;
  const sameOrigin =
    distance(mask.origin, map.origin) < map.resolution / 2 &&
    Math.abs(wrapAngle(mask.origin[2] - map.origin[2])) < 1e-4;
  const differences = [
    !sameSize && `size (${mask.width} × ${mask.height} against ${map.width} × ${map.height})`,
    Math.abs(mask.resolution - map.resolution) > 1e-6 && `resolution (${mask.resolution} against ${map.resolution})`,
    !sameOrigin && `origin ([${mask.origin.join(', ')}] against [${map.origin.join(', ')}])`,
  ].filter((text) => text !== false);
  if (differences.length === 0) return undefined;
  // An image of the map's own size was drawn on the map. One of another size may be a crop that is placed with care.
  return (sameSize ? error : warning)(
    'mask.frame',
    setting(name),
    `It differs from the map in ${listed(differences)}, so its rules may fall in the wrong place.`,
    "Draw the mask on a copy of the map's image, and give it the map's resolution and origin.",
  );
}

/** A mask that was drawn on the map shows its walls. If they fit better when moved, so would its zones. */
function contentFlaw(name: string, mask: Grid, map: Grid): Flaw | undefined {
  const locate = locator(mask);
  const walls = sample(map, (cell) => cell === 100)[0].map((index) => locate(centreOf(map, index)));
  const share = (marked: (column: number, row: number) => number | undefined): number =>
    walls.reduce((sum, [column, row]) => sum + Number((marked(column, row) ?? 0) > 0), 0) / walls.length;
  const asPlaced = share((column, row) => cellOf(mask, column, row));
  if (!(asPlaced < 1 - WALLS.amiss)) return undefined;

  const [right, top] = [mask.width - 1, mask.height - 1];
  const fits: [string, number][] = [
    ['upside down', share((column, row) => cellOf(mask, column, top - row))],
    ['mirrored', share((column, row) => cellOf(mask, right - column, row))],
    ['turned half round', share((column, row) => cellOf(mask, right - column, top - row))],
  ];
  for (let x = -MAX_SHIFT; x <= MAX_SHIFT; x += 1) {
    for (let y = -MAX_SHIFT; y <= MAX_SHIFT; y += 1) {
      const how = `shifted by (${figure(x * mask.resolution)}, ${figure(y * mask.resolution)}) m`;
      fits.push([how, share((column, row) => cellOf(mask, column + x, row + y))]);
    }
  }
  const [how, best] = fits.reduce((most, fit) => (fit[1] > most[1] ? fit : most));
  if (best < WALLS.held || best - asPlaced < WALLS.amiss) return undefined;
  return error(
    'mask.content',
    setting(name),
    `It seems to be ${how}: it covers ${Math.round(100 * asPlaced)}% of the map's walls as it lies, and would cover ${Math.round(100 * best)}% if put right.`,
    "Draw the mask again on the present map's image.",
  );
}

function* speedFlaws(site: Site, mask: SpeedMask): Generator<Flaw> {
  const { maxSpeed } = site.policy;
  const speedOf = (cell: number): number => maskSpeed(mask, cell, maxSpeed);
  const sum = (cell: number): string =>
    `a cell of ${cell} gives ${shown(mask.base + mask.multiplier * cell)}${mask.unit === 'percent' ? '%' : ' m/s'}`;
  const stopped = onFloor(site, mask.grid, (cell) => speedOf(cell) <= 0, needsClearance);
  if (stopped) {
    yield error(
      'mask.standstill',
      setting('speedMask', stopped.at),
      `It allows no motion on about ${stopped.area} of free floor: ${sum(stopped.cell)}. Nav2 would read that as no limit.`,
      'Check base, multiplier and the mode of the mask (scale or raw). To bar the floor, use a keep-out.',
    );
  }
  const idle = onFloor(site, mask.grid, (cell) => speedOf(cell) > maxSpeed * (1 + 1e-9), needsClearance);
  if (idle) {
    yield warning(
      'mask.tooFast',
      setting('speedMask', idle.at),
      `On about ${idle.area} of free floor it allows more than the policy's ${maxSpeed} m/s, and so limits nothing: ${sum(idle.cell)}.`,
      'Check base, multiplier and unit.',
    );
  }
}

function* keepoutFlaws(site: Site, mask: Grid): Generator<Flaw> {
  const grey = onFloor(site, mask, (cell) => cell < 100, isSolid);
  if (!grey) return;
  yield warning(
    'mask.grey',
    setting('keepoutMask', grey.at),
    `On about ${grey.area} of free floor its cells are between 1 and 99. Nav2 takes those as a cost; here they are keep-outs.`,
    'Paint them black to bar them or white to free them. A preferred lane cannot be enforced.',
  );
}

export function* maskFlaws(site: Site): Generator<Flaw> {
  const { map, keepoutMask, speedMask } = site;
  for (const [name, mask] of Object.entries({ keepoutMask, speedMask: speedMask?.grid })) {
    if (!mask) continue;
    const misfit = map && (frameFlaw(name, mask, map) ?? contentFlaw(name, mask, map));
    if (misfit) yield misfit;
    else if (!onFloor(site, mask, () => true, isSolid))
      yield warning(
        'mask.empty',
        setting(name),
        'It marks no free floor, so it changes nothing.',
        'Check its negate, mode and thresholds.',
      );
  }
  if (speedMask) yield* speedFlaws(site, speedMask);
  if (keepoutMask) yield* keepoutFlaws(site, keepoutMask);
}
