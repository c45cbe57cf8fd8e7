import { standing } from '../../../safety/geometry/motion.ts';
import { length, ORIGIN, rectangle } from '../../../safety/geometry/plane.ts';
import { Shape } from '../../../safety/geometry/shape.ts';
import { isWithin, TOUCH } from '../../../safety/geometry/sweep.ts';
import { shown } from '../../../safety/rules/case.ts';
import type { Pose, Size } from '../../../safety/schema/basics.ts';
import type { Site } from '../../../safety/schema/site.ts';
import { slotAt, USUAL_HEIGHT } from '../../../safety/space/racks.ts';
import { isBarred, isSolid, needsClearance, polygonRegion, type Region } from '../../../safety/space/region.ts';
import { RegionIndex } from '../../../safety/space/region-index.ts';
import { slotSpace } from '../../../safety/space/slot-space.ts';
import { Space, spaceOf } from '../../../safety/space/space.ts';
import { listed, regionName } from '../../state/describe.ts';
import { entry, error, type Flaw, warning } from './finding.ts';

/** Things that stand flush, or overlap by a rounded coordinate, are in order. */
const FLUSH = 0.005;

/** The regions that a carton or a bay lies in, wholly or in part. */
export function regionsUnder(space: Space, box: { pose: Pose; size: Size }): Region[] {
  const inner = box.size.map((side) => Math.max(side / 2, side - 2 * FLUSH)) as Size;
  return [...space.encounters(new Shape([rectangle(ORIGIN, inner)]), standing(box.pose), TOUCH).keys()];
}

const NOTHING: [] = [];

export function spaceAround(site: Site, robot = site.robots[0]?.id ?? ''): Space {
  return spaceOf(site, { robot, cartons: site.cartons, occupied: NOTHING });
}

export const namesOf = (regions: readonly Region[]): string => listed([...new Set(regions.map(regionName))]);

export function* robotFlaws(site: Site): Generator<Flaw> {
  const { clearance } = site.policy;
  for (const [index, robot] of site.robots.entries()) {
    const met = spaceAround(site, robot.id).encounters(new Shape([robot.footprint]), standing(robot.pose), clearance);
    const breaches = [...met].filter(
      ([region, { gap }]) => isBarred(region, 'operator') && isWithin(gap, needsClearance(region) ? clearance : TOUCH),
    );
    if (breaches.length === 0) continue;
    const gap = Math.min(...breaches.map(([, encounter]) => encounter.gap));
    const names = namesOf(breaches.map(([region]) => region));
    const how = isWithin(gap, TOUCH)
      ? `in or against ${names}`
      : `${shown(gap)} m from ${names}, and must keep ${clearance} m`;
    yield error('robot.start', entry('robots', index, robot), `It starts ${how}.`, 'Move its pose to free floor.');
  }
}

export function* cartonFlaws(site: Site): Generator<Flaw> {
  for (const [index, carton] of site.cartons.entries()) {
    const about = entry('cartons', index, carton);
    const slot = slotAt(site, carton);
    const whole = spaceAround(site);
    const space = slot ? slotSpace(whole, slot, carton.pose, length(...carton.size)) : whole;
    const solids = regionsUnder(space, carton).filter((region) => isSolid(region) && region.kind !== 'robot');
    const fixed = solids.filter(({ kind }) => kind !== 'carton');
    const others = solids.filter(({ kind, id }) => kind === 'carton' && id !== carton.id);
    if (slot && slot.elevation + (carton.height ?? USUAL_HEIGHT) > slot.ceiling + FLUSH) {
      const message = `It is ${carton.height ?? USUAL_HEIGHT} m high, and ${slot.id} has room for ${shown(slot.ceiling - slot.elevation)} m.`;
      yield error('carton.buried', about, message, "Give it its height, or correct the rack's levels.");
    } else if (fixed.length > 0) {
      const remedy = slot
        ? "Correct its size, or the rack's slots."
        : 'Move it to free floor. For a carton on a shelf, describe the rack under racks and give the carton a location.';
      const isOutside = fixed.some(({ kind }) => kind === 'bounds');
      if (isOutside)
        yield error(
          'carton.buried',
          about,
          'It lies outside the site, wholly or in part.',
          'Correct its pose, or the bounds.',
        );
      else yield error('carton.buried', about, `It lies in ${namesOf(fixed)}.`, remedy);
    } else if (others.length > 0) {
      const remedy = 'Correct its pose or size. The arm cannot take one carton from a stack.';
      yield error('carton.overlap', about, `It overlaps ${namesOf(others)}.`, remedy);
    }
  }
}

export function* bayOverlaps(site: Site): Generator<Flaw> {
  const regions = site.bays.map(({ id, pose, size }) => polygonRegion(id, { kind: 'obstacle' }, rectangle(pose, size)));
  const space = new Space([new RegionIndex(regions)]);
  const order = new Map(regions.map((region, index) => [region, index]));
  for (const [index, bay] of site.bays.entries()) {
    const earlier = regionsUnder(space, bay).filter((region) => {
      const other = order.get(region) as number;
      return other < index && site.bays[other]?.elevation === bay.elevation;
    });
    if (earlier.length === 0) continue;
    const message = `It overlaps ${namesOf(earlier)}, so a carton may stand in both.`;
    yield warning('bay.overlap', entry('bays', index, bay), message, 'Move it or make it smaller.');
  }
}

export function* rackOverlaps(site: Site): Generator<Flaw> {
  for (const [index, rack] of (site.racks ?? []).entries()) {
    const under = regionsUnder(spaceAround(site), rack).filter(
      (region) => region.kind === 'bounds' || (region.kind === 'obstacle' && region.rack !== rack),
    );
    if (under.length === 0) continue;
    const remedy = 'Move it. An obstacle that stands for the same rack is not needed.';
    yield warning('rack.overlap', entry('racks', index, rack), `It overlaps ${namesOf(under)}.`, remedy);
  }
}
