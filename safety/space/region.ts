import { type Box, boxOf, type Edge, edgesOf, encloses } from '../geometry/plane.ts';
import type { Point, Polygon, Role } from '../schema/basics.ts';
import type { Rack } from '../schema/site.ts';

/** Infinity where a zone sets none. */
export interface Limits {
  speed: number;
  turnRate: number;
  force: number;
}

export type Meaning =
  | { kind: 'obstacle' | 'map' | 'bounds' | 'robot' | 'carton' | 'occupied' }
  | { kind: 'keepout' | 'standstill' | 'approval' | 'people' }
  | { kind: 'restricted'; roles: readonly Role[] }
  | { kind: 'limit'; limits: Limits };

interface Detail {
  /** Of an obstacle that is a rack. */
  rack?: Rack;
  /** Of a carton. */
  elevation?: number;
}

/** A part of the floor that a rule cares about, be it a polygon or the cells of a mask. */
export type Region = Meaning &
  Detail & {
    id: string;
    edges: readonly Edge[];
    /** Absent for a region that may be anywhere, such as all outside the bounds. */
    box: Box | undefined;
    contains(point: Point): boolean;
  };

export function polygonRegion(id: string, meaning: Meaning & Detail, polygon: Polygon): Region {
  const box = boxOf(polygon);
  if (!Object.values(box).every(Number.isFinite)) throw new RangeError(`the place of ${id} is not finite`);
  const edges = edgesOf(polygon);
  return { id, edges, box, contains: (point) => encloses(edges, point), ...meaning };
}

const SOLID: ReadonlySet<Region['kind']> = new Set(['obstacle', 'map', 'bounds', 'robot', 'carton', 'occupied']);

export function isSolid(region: Region): boolean {
  return SOLID.has(region.kind);
}

/** The cells in which the scan has shown something are parts of one thing, as the cells of the map are. */
export function isOneWith(region: Region, other: Region): boolean {
  return region === other || (region.kind === 'occupied' && other.kind === 'occupied' && region.id === other.id);
}

/** One region for each thing. */
export function distinctThings(regions: Iterable<Region>): Region[] {
  const things: Region[] = [];
  for (const region of regions) if (!things.some((thing) => isOneWith(thing, region))) things.push(region);
  return things;
}

/** Whether the outline must keep its clearance from the region. */
export function needsClearance(region: Region): boolean {
  return isSolid(region) || region.kind === 'keepout';
}

/** Whether the outline must stay out of the region. */
export function isBarred(region: Region, role: Role): boolean {
  if (region.kind === 'restricted') return !region.roles.includes(role);
  return needsClearance(region) || region.kind === 'standstill';
}
