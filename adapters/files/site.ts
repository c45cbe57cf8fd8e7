import { parse } from 'node:path';
import type { Point, Polygon } from '../../safety/schema/basics.ts';
import { type Policy, policySchema } from '../../safety/schema/policy.ts';
import type { Site } from '../../safety/schema/site.ts';
import { InputError } from '../input-error.ts';
import { packagedFile } from '../package.ts';
import type { TwinSetup } from '../twin/setup.ts';
import { readDocument, readSource, validate } from './document.ts';
import { withoutRepeats } from './polygon.ts';
import { rackProblems } from './rack-checks.ts';
import { References } from './references.ts';
import { loadRosMap } from './ros-map.ts';
import { pointCountProblems, referenceProblems, siteProblems } from './site-checks.ts';
import { type PlacedSiteFile, policyFileSchema, siteFileSchema } from './site-file.ts';
import { describeProblem, objectSource, type Problem, quoted, refusalOf, type Source, valueAt } from './source.ts';
import type { Stock } from './stock-file.ts';
import { listedCartons, Stocking, stockedCartons, stockIn } from './stocking.ts';
import { loadZoneSet, withZoneSets, type ZoneSet } from './zone-set.ts';

export interface LoadedSite {
  site: Site;
  /** The hidden truth. It is for the twin alone. */
  twin: TwinSetup;
  /** What loaded but may not be what was meant. Each names its file and place. */
  warnings: string[];
  /** The site file as it was named, or `site` for one given as an object. */
  path: string;
}

/** Reads a site file and every file that it names. Without a path, it reads the bundled demo. */
export function loadSite(path: string = packagedFile('examples', 'demo.yaml')): LoadedSite {
  const source = readSource(path);
  if (['image', 'resolution'].every((key) => valueAt(source.data, [key]) !== undefined)) {
    throw new InputError(`${path}: is a ROS map, not a site. "pickbridge init --map ${path}" writes a site for it.`);
  }
  return assembleSite(source, parse(path).dir);
}

/** Takes what a site file would hold. Paths in it are relative to `folder`. */
export function parseSite(data: unknown, folder = '.'): LoadedSite {
  return assembleSite(objectSource(data, 'site'), folder);
}

export function loadPolicy(path: string): Policy {
  const { $schema: _, ...policy } = readDocument(path, policyFileSchema);
  return policy;
}

/** `given` stands in for the file that `inventory` names, which is then not read. */
export function assembleSite(source: Source, folder: string, given?: Stock): LoadedSite {
  const requireNone = (problems: Problem[]): void => {
    if (problems.length > 0) throw refusalOf(source, problems);
  };
  const written = validate(source, siteFileSchema);
  const stocking = new Stocking(written.racks);
  const listed = listedCartons(written, stocking);
  requireNone([...rackProblems(written), ...listed.problems]);
  const file = { ...written, cartons: listed.cartons };
  // An event may name a carton of the stock file.
  requireNone([...siteProblems(file), ...(file.inventory ? [] : referenceProblems(file))]);

  const references = new References(source, folder);
  const stock = references.follow(['inventory'], file.inventory, (path) =>
    stockedCartons(given ?? stockIn(path), file.cartons, stocking),
  );
  const { file: speedFile, ...speedScale } = file.speedMask ?? {};
  const map = references.follow(['map'], file.map, loadRosMap);
  const keepout = references.follow(['keepoutMask'], file.keepoutMask, (path) => loadRosMap(path, 'mask'));
  const speed = references.follow(['speedMask', 'file'], speedFile, (path) => loadRosMap(path, 'mask'));
  const sets = file.zoneSets.flatMap((path, index) => references.follow(['zoneSets', index], path, loadZoneSet) ?? []);
  const policy = typeof file.policy === 'string' ? references.follow(['policy'], file.policy, loadPolicy) : file.policy;
  references.finish();
  if (stock) {
    file.cartons.push(...stock.cartons);
    requireNone(referenceProblems(file));
  }

  const zones = withZoneSets(file.zones, sets);
  requireNone(pointCountProblems([...file.obstacles, ...zones]));

  const site: Site = {
    name: file.name ?? parse(source.name).name,
    ...(file.bounds && { bounds: lowestAndHighest(file.bounds) }),
    ...(map && { map: map.grid }),
    ...(keepout && { keepoutMask: keepout.grid }),
    ...(speed && 'unit' in speedScale && { speedMask: { grid: speed.grid, ...speedScale } }),
    obstacles: file.obstacles.map(tidied),
    zones: zones.map(tidied),
    bays: file.bays,
    ...(file.racks.length > 0 && { racks: file.racks }),
    ...(file.places.length > 0 && { places: file.places }),
    robots: file.robots.map((robot) => ({ ...robot, footprint: withoutRepeats(robot.footprint) })),
    cartons: file.cartons.map(({ twin: _, ...carton }) => carton),
    operators: file.operators,
    policy: policy ?? policySchema.parse({}),
  };
  const warnings = [map, keepout, speed, stock, ...sets].flatMap((part) => part?.warnings ?? []);
  return { site, twin: truthOf(file), warnings: [...warnings, ...mixedMaps(source, sets)], path: source.name };
}

function lowestAndHighest([a, b]: [Point, Point]): [Point, Point] {
  return [
    [Math.min(a[0], b[0]), Math.min(a[1], b[1])],
    [Math.max(a[0], b[0]), Math.max(a[1], b[1])],
  ];
}

function tidied<T extends { polygon: Polygon }>(area: T): T {
  return { ...area, polygon: withoutRepeats(area.polygon) };
}

function truthOf({ twin, cartons }: PlacedSiteFile): TwinSetup {
  return {
    ...twin,
    events: twin.events.map((event) => ('polygon' in event ? tidied(event) : event)),
    cartons: cartons.flatMap(({ id, twin: truth }) => (truth ? [{ ...truth, id }] : [])),
  };
}

function mixedMaps(source: Source, sets: ZoneSet[]): string[] {
  const maps = [...new Set(sets.flatMap(({ mapId }) => mapId ?? []))];
  if (maps.length < 2) return [];
  const message = `these are for different maps (${maps.map(quoted).join(', ')}), and all are enforced on this one.`;
  return [describeProblem(source, { path: ['zoneSets'], message })];
}
