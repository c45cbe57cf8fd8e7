import type { Polygon } from '../../safety/schema/basics.ts';
import { didYouMean } from '../text.ts';
import { counted, LIMITS } from './limits.ts';
import { pileProblems } from './piles.ts';
import { containsOrigin, polygonFault, withoutRepeats } from './polygon.ts';
import type { PlacedSiteFile as SiteFile } from './site-file.ts';
import { type KeyPath, type Problem, quoted } from './source.ts';

/** Each suggestion searches every id, so a file full of unknown names gets only so many. */
const MAX_SUGGESTIONS = 20;

/** What the schema cannot see: faults of shape, and faults between one entry and another. */
export function siteProblems(file: SiteFile): Problem[] {
  return [extentProblems, idProblems, shapeProblems, pileProblems].flatMap((check) => check(file));
}

function extentProblems({ bounds, map }: SiteFile): Problem[] {
  if (!bounds) return map ? [] : [{ path: [], message: 'a site needs bounds or a map, and has neither.' }];
  const [a, b] = bounds;
  if (a[0] !== b[0] && a[1] !== b[1]) return [];
  return [{ path: ['bounds'], message: 'has no area. Give two opposite corners, such as [[0, 0], [20, 12]].' }];
}

/** People type ids in any letter case, so ids that differ only in case could not be told apart. */
export const foldedId = (id: string): string => id.normalize().toLowerCase();

export function duplicateProblems<K extends string>(list: KeyPath, items: Record<K, string>[], key: K): Problem[] {
  const seen = new Map<string, { index: number; id: string }>();
  return items.flatMap(({ [key]: id }, index) => {
    const first = seen.get(foldedId(id));
    if (!first) {
      seen.set(foldedId(id), { index, id });
      return [];
    }
    const clash = first.id === id ? 'has it too' : `is ${quoted(first.id)}, which differs only in letter case`;
    const message = `duplicate ${key} ${quoted(id)}: ${list.join('.')}[${first.index}] ${clash}.`;
    return [{ path: [...list, index, key], message }];
  });
}

function idProblems(file: SiteFile): Problem[] {
  const kinds = ['obstacles', 'zones', 'bays', 'racks', 'places', 'robots', 'cartons'] as const;
  return [
    ...kinds.flatMap((kind) => duplicateProblems<'id'>([kind], file[kind], 'id')),
    ...duplicateProblems(['operators'], file.operators, 'name'),
    ...duplicateProblems(['twin', 'people'], file.twin.people, 'id'),
  ];
}

export function referenceProblems({ cartons, robots, operators, twin }: SiteFile): Problem[] {
  const known = { carton: new Set(cartons.map(({ id }) => id)), robot: new Set(robots.map(({ id }) => id)) };
  const problems: Problem[] = [];
  const expectKnown = (kind: keyof typeof known, id: string, path: KeyPath): void => {
    if (known[kind].has(id)) return;
    const hint = problems.length < MAX_SUGGESTIONS ? didYouMean(id, known[kind]) : '';
    problems.push({ path, message: `the site has no ${kind} ${quoted(id)}.${hint}` });
  };
  for (const [index, event] of twin.events.entries()) {
    if ('carton' in event) expectKnown('carton', event.carton, ['twin', 'events', index, 'carton']);
    if (event.robot !== undefined) expectKnown('robot', event.robot, ['twin', 'events', index, 'robot']);
  }
  for (const [index, { robot }] of (twin.charges ?? []).entries())
    expectKnown('robot', robot, ['twin', 'charges', index, 'robot']);
  for (const [index, operator] of operators.entries()) {
    for (const [at, id] of (operator.robots ?? []).entries())
      expectKnown('robot', id, ['operators', index, 'robots', at]);
  }
  return problems;
}

export function polygonProblems(path: KeyPath, id: string, polygon: Polygon): Problem[] {
  const fault = polygonFault(withoutRepeats(polygon));
  return fault ? [{ path, message: `the polygon of ${quoted(id)} ${fault}` }] : [];
}

export function pointCountProblems(areas: { polygon: Polygon }[]): Problem[] {
  const points = areas.reduce((sum, { polygon }) => sum + polygon.length, 0);
  if (points <= LIMITS.sitePoints) return [];
  const message = `its polygons have ${counted(points)} points in all; the limit is ${counted(LIMITS.sitePoints)}.`;
  return [{ path: [], message }];
}

function shapeProblems({ obstacles, zones, robots, twin }: SiteFile): Problem[] {
  const areas = [
    ...obstacles.map((area, index) => ({ ...area, path: ['obstacles', index, 'polygon'] })),
    ...zones.map((area, index) => ({ ...area, path: ['zones', index, 'polygon'] })),
    ...twin.events.flatMap((event, index) =>
      'polygon' in event ? [{ ...event, path: ['twin', 'events', index, 'polygon'] }] : [],
    ),
  ];
  const tooMany = pointCountProblems(areas);
  if (tooMany.length > 0) return tooMany;

  const footprints = robots.flatMap(({ id, footprint }, index) => {
    const path = ['robots', index, 'footprint'];
    const faults = polygonProblems(path, id, footprint);
    if (faults.length > 0 || containsOrigin(footprint)) return faults;
    const message = `the footprint of ${quoted(id)} must contain [0, 0], the point that the robot turns about.`;
    return [{ path, message }];
  });
  return [...areas.flatMap(({ path, id, polygon }) => polygonProblems(path, id, polygon)), ...footprints];
}
