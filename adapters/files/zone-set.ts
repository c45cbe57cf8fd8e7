import { z } from 'zod';
import { idSchema, MAX_POLYGON_POINTS, type Point, pointSchema } from '../../safety/schema/basics.ts';
import type { Zone } from '../../safety/schema/site.ts';
import { nearestName } from '../text.ts';
import { readSource, validate } from './document.ts';
import { LIMITS } from './limits.ts';
import { duplicateProblems, foldedId, pointCountProblems, polygonProblems } from './site-checks.ts';
import { describeProblem, type KeyPath, type Problem, quoted, refusalOf, valueAt } from './source.ts';

const ENFORCED = ['BLOCKED', 'SPEED_LIMIT', 'RELEASE'];

const [coordinate] = pointSchema.def.items;
const vertex = z.object({ x: coordinate, y: coordinate }).transform(({ x, y }): Point => [x, y]);

// VDA 5050 allows further keys everywhere, so these objects are not strict.
const vdaZoneSchema = z.object({
  zoneId: idSchema,
  zoneType: idSchema,
  vertices: z.array(vertex).min(3).max(MAX_POLYGON_POINTS),
  maximumSpeed: z.number().optional(),
});

const zoneSetSchema = z.object({
  mapId: z.string().optional(),
  zoneSetId: z.string().optional(),
  zones: z.array(vdaZoneSchema).max(LIMITS.items),
});

type VdaZone = z.infer<typeof vdaZoneSchema>;

export interface ZoneSet {
  id?: string;
  mapId?: string;
  zones: Zone[];
  warnings: string[];
}

/** Reads a VDA 5050 zoneSet message, or the bare zone set within one. */
export function loadZoneSet(path: string): ZoneSet {
  const source = readSource(path);
  const isMessage = valueAt(source.data, ['zoneSet']) !== undefined;
  const set = isMessage
    ? validate(source, z.object({ zoneSet: zoneSetSchema })).zoneSet
    : validate(source, zoneSetSchema);
  const list = isMessage ? ['zoneSet', 'zones'] : ['zones'];

  const tooMany = pointCountProblems(set.zones.map(({ vertices }) => ({ polygon: vertices })));
  if (tooMany.length > 0) throw refusalOf(source, tooMany);
  const problems = [
    ...duplicateProblems(list, set.zones, 'zoneId'),
    ...set.zones.flatMap((zone, index) => zoneProblems(zone, [...list, index])),
  ];
  if (problems.length > 0) throw refusalOf(source, problems);

  const warnings = set.zones.flatMap((zone, index) => {
    const message = warningFor(zone);
    return message ? [describeProblem(source, { path: [...list, index], message })] : [];
  });
  return { id: set.zoneSetId, mapId: set.mapId, zones: set.zones.flatMap(enforcedZones), warnings };
}

function zoneProblems({ zoneId, zoneType, vertices, maximumSpeed }: VdaZone, path: KeyPath): Problem[] {
  if (!ENFORCED.includes(zoneType)) {
    // A slip in the name of an enforced type would otherwise turn a rule into a mere warning.
    const meant = nearestName(zoneType, ENFORCED);
    const message = `unknown type ${quoted(zoneType)}. Did you mean "${meant}"?`;
    return meant ? [{ path: [...path, 'zoneType'], message }] : [];
  }
  if (zoneType === 'SPEED_LIMIT' && maximumSpeed === undefined) {
    return [{ path, message: `the SPEED_LIMIT zone ${quoted(zoneId)} needs a maximumSpeed.` }];
  }
  return polygonProblems([...path, 'vertices'], zoneId, vertices);
}

function warningFor({ zoneId, zoneType, maximumSpeed = 0 }: VdaZone): string | undefined {
  const zone = `zone ${quoted(zoneId)}`;
  if (!ENFORCED.includes(zoneType)) return `${zone} has the type ${quoted(zoneType)}, which is not enforced.`;
  if (zoneType !== 'SPEED_LIMIT' || maximumSpeed > 0) return undefined;
  return `${zone} has a maximumSpeed of ${maximumSpeed}, so it is enforced as a keep-out.`;
}

function enforcedZones({ zoneId: id, zoneType, vertices: polygon, maximumSpeed = 0 }: VdaZone): Zone[] {
  if (!ENFORCED.includes(zoneType)) return [];
  if (zoneType === 'RELEASE') return [{ id, polygon, kind: 'approval' }];
  if (zoneType === 'SPEED_LIMIT' && maximumSpeed > 0) return [{ id, polygon, kind: 'limit', maxSpeed: maximumSpeed }];
  return [{ id, polygon, kind: 'keepout' }];
}

/** A zoneId is unique only within its set. One that is taken gets the set's id before it, and a number if need be. */
export function withZoneSets(own: Zone[], sets: ZoneSet[]): Zone[] {
  const taken = new Set(own.map(({ id }) => foldedId(id)));
  const imported = sets.flatMap((set) =>
    set.zones.map((zone) => {
      const qualified = `${(set.id ?? 'zoneSet').slice(0, 40)}/${zone.id.slice(0, 150)}`;
      let id = taken.has(foldedId(zone.id)) ? qualified : zone.id;
      for (let copy = taken.size; taken.has(foldedId(id)); copy++) id = `${qualified}/${copy}`;
      taken.add(foldedId(id));
      return { ...zone, id };
    }),
  );
  return [...own, ...imported];
}
