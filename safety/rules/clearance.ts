import { type Motion, poseAlong } from '../geometry/motion.ts';
import type { Shape } from '../geometry/shape.ts';
import { freeShare, isWithin, TOUCH } from '../geometry/sweep.ts';
import type { Point, Role } from '../schema/basics.ts';
import type { Violation } from '../schema/verdict.ts';
import { isBarred, isSolid, type Region } from '../space/region.ts';
import type { Encounter, Space } from '../space/space.ts';
import { shown } from './case.ts';

/** One shape in one motion, with all that it comes near. */
export interface Pass {
  /** Names the shape in a message. */
  what: string;
  shape: Shape;
  motion: Motion;
  leg?: number;
  /** Whether it starts from where the robot may be, and not from its pose. */
  isDoubted?: boolean;
  near: Map<Region, Encounter>;
}

/** The gap to keep from a region; for a zone that may be entered, the gap at which it binds. */
export type Margins = (region: Region) => number;

/** How a violation says that it holds only for where else the robot may be. */
export const WITHIN_DOUBT = 'within the doubt about its pose';

export function passOf(space: Space, what: string, shape: Shape, motion: Motion, range: number): Pass {
  return { what, shape, motion, near: space.encounters(shape, motion, range) };
}

/** The regions that bind in a pass. */
export function regionsMet(pass: Pass, margins: Margins): Region[] {
  const met: Region[] = [];
  for (const [region, { gap }] of pass.near) if (isWithin(gap, margins(region))) met.push(region);
  return met;
}

/** Each barred region that is too near, with the first pass in which it is. */
export function breachesOf(passes: readonly Pass[], margins: Margins, role: Role): Map<Region, Pass> {
  const breaches = new Map<Region, Pass>();
  for (const pass of passes) {
    for (const [region, { gap }] of pass.near) {
      if (isWithin(gap, margins(region)) && isBarred(region, role) && !breaches.has(region)) breaches.set(region, pass);
    }
  }
  return breaches;
}

const NAMES: Partial<Record<Region['kind'], string>> = {
  map: 'a blocked cell of the map',
  bounds: 'the bounds of the site',
  standstill: 'a cell where the speed mask allows no motion',
};

function ruleFor(region: Region): string {
  if (region.kind === 'standstill') return 'speed.standstill';
  return `${isSolid(region) ? 'collision' : 'zone'}.${region.kind}`;
}

/** For a breach that nobody will read about: finding where it begins costs more than finding that it is there. */
export function bareViolation(region: Region): Violation {
  return { rule: ruleFor(region), subject: region.id, value: '', limit: '', message: '' };
}

/** The violation for a breach, with the least gap of the whole action and the place where it begins. */
export function breachViolation(
  region: Region,
  first: Pass,
  passes: readonly Pass[],
  margin: number,
  role: Role,
): Violation {
  const { edges, startsInside } = first.near.get(region) as Encounter;
  const [x, y] = poseAlong(first.motion, startsInside ? 0 : freeShare(first.shape, first.motion, edges, margin));
  const place = first.leg === undefined ? {} : { leg: first.leg, at: [x, y] as Point };
  const [rule, subject] = [ruleFor(region), region.id];
  const would = first.isDoubted ? `could, ${WITHIN_DOUBT},` : 'would';
  if (region.kind === 'restricted') {
    const limit = region.roles.join(', ') || 'nobody';
    const message = `${first.what} ${would} enter ${region.id}, which is for ${limit} only`;
    return { rule, subject, value: role, limit, message, ...place };
  }
  let gap = Infinity;
  for (const { near } of passes) gap = Math.min(gap, near.get(region)?.gap ?? Infinity);
  const name =
    NAMES[region.kind] ?? `${region.kind === 'keepout' ? 'keep-out ' : region.rack ? 'rack ' : ''}${region.id}`;
  const limit = margin > TOUCH ? margin : 0;
  const nearness = isWithin(gap, TOUCH) ? `touch ${name}` : `come within ${shown(gap)} m of ${name}`;
  const message = `${first.what} ${would} ${nearness}; it must keep ${limit > 0 ? `${shown(limit)} m` : 'out'}`;
  return { rule, subject, value: gap, limit, message, ...place };
}
