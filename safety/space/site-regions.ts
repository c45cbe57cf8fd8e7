import { type Classify, gridRegions } from '../geometry/grid.ts';
import { fromFrame } from '../geometry/plane.ts';
import type { Point } from '../schema/basics.ts';
import type { Grid, Site, SpeedMask, Zone } from '../schema/site.ts';
import { outlineOf } from './racks.ts';
import { type Meaning, polygonRegion, type Region } from './region.ts';

function zoneMeaning(zone: Zone): Meaning {
  if (zone.kind === 'restricted') return { kind: zone.kind, roles: zone.roles };
  if (zone.kind !== 'limit') return { kind: zone.kind };
  const { maxSpeed = Infinity, maxTurnRate = Infinity, maxForce = Infinity } = zone;
  return { kind: zone.kind, limits: { speed: maxSpeed, turnRate: maxTurnRate, force: maxForce } };
}

/** The limit in m/s of a cell above 0. Unlike in Nav2, a result of 0 or less means "stand still", not "no limit". */
export function maskSpeed(mask: SpeedMask, cell: number, maxSpeed: number): number {
  const value = mask.base + mask.multiplier * cell;
  // Rounded, so that 18% of 1.2 allows the 0.216 that a person would write.
  return Number((mask.unit === 'percent' ? (value * maxSpeed) / 100 : value).toFixed(12));
}

function speedMeaning(speed: number): Meaning {
  return speed > 0 ? { kind: 'limit', limits: { speed, turnRate: Infinity, force: Infinity } } : { kind: 'standstill' };
}

function fromGrid(
  id: string,
  grid: Grid,
  classify: Classify,
  outside: number,
  meaning: (kind: number) => Meaning,
): Region[] {
  return [...gridRegions(grid, classify, outside)].map(
    ([kind, region]): Region => ({ ...meaning(kind), ...region, id, box: undefined }),
  );
}

function outsideOf([low, high]: [Point, Point]): Region {
  const inside = polygonRegion('bounds', { kind: 'bounds' }, [low, [high[0], low[1]], high, [low[0], high[1]]]);
  return { ...inside, box: undefined, contains: (point) => !inside.contains(point) };
}

/** The whole of a map without one free cell, which has no boundary to trace. */
const BLOCKED_MAP: Region = { kind: 'map', id: 'map', edges: [], box: undefined, contains: () => true };

/** What a percent of a speed mask is taken of: the lowest of the policy's top speed, the robot's and its link's. */
export function topSpeed({ policy, robots }: Site, robotId: string, linkSpeed = Infinity): number {
  return Math.min(
    policy.maxSpeed,
    linkSpeed,
    ...robots.filter(({ id }) => id === robotId).map(({ maxSpeed }) => maxSpeed),
  );
}

/** All that stays put on a site, as one robot meets it. */
export function siteRegions(site: Site, robotId: string, maxSpeed: number): Region[] {
  const { bounds, map, keepoutMask, speedMask } = site;
  const regions = [
    ...site.obstacles.map(({ id, polygon }) => polygonRegion(id, { kind: 'obstacle' }, polygon)),
    ...(site.racks ?? []).map((rack) => polygonRegion(rack.id, { kind: 'obstacle', rack }, outlineOf(rack))),
    ...site.zones.map((zone) => polygonRegion(zone.id, zoneMeaning(zone), zone.polygon)),
    ...site.robots
      .filter(({ id }) => id !== robotId && !site.fleet)
      .map(({ id, pose, footprint }) => {
        const outline = footprint.map((point) => fromFrame(pose, point));
        return polygonRegion(id, { kind: 'robot' }, outline);
      }),
  ];
  if (bounds) regions.push(outsideOf(bounds));
  if (map) {
    const isBlocked: Classify = (cell) => Number(cell !== 0);
    regions.push(fromGrid('map', map, isBlocked, 1, () => ({ kind: 'map' }))[0] ?? BLOCKED_MAP);
  }
  if (keepoutMask) {
    const isKeptOut: Classify = (cell) => Number(cell > 0);
    regions.push(...fromGrid('keepoutMask', keepoutMask, isKeptOut, 0, () => ({ kind: 'keepout' })));
  }
  if (speedMask) {
    const meaning = (cell: number): Meaning => speedMeaning(maskSpeed(speedMask, cell, maxSpeed));
    regions.push(...fromGrid('speedMask', speedMask.grid, (cell) => Math.max(0, cell), 0, meaning));
  }
  return regions;
}
