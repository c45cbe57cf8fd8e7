// What a newcomer can try with one click, worked out from where the robot and the cartons are now.
import { boxOf, distance, edgesOf, encloses, fromFrame } from '../../../safety/geometry/plane.ts';
import type { Action } from '../../../safety/schema/action.ts';
import type { Point, Polygon, Pose } from '../../../safety/schema/basics.ts';
import type { Bay, Carton, Obstacle, Site, Zone } from '../../../safety/schema/site.ts';
import { extentOf } from '../../planning/built-in/field.ts';
import type { StateView } from '../../server/contract.ts';
import { isInBay } from '../../state/cartons.ts';
import { figure } from '../../state/describe.ts';
import type { Timeline } from './timeline.ts';

export interface OfferedMove {
  carton: string;
  bay: string;
}

export interface Mischief {
  title: string;
  action: Action;
}

function nearest<T>(things: readonly T[], gap: (thing: T) => number): T | undefined {
  return things.reduce<T | undefined>((best, thing) => (best && gap(best) <= gap(thing) ? best : thing), undefined);
}

function isIn(site: Site, kinds: readonly Zone['kind'][], { pose: [x, y] }: Bay | Carton): boolean {
  return site.zones.some((zone) => kinds.includes(zone.kind) && encloses(edgesOf(zone.polygon), [x, y]));
}

const holds = (bay: Bay, carton: Carton): boolean =>
  distance(bay.pose, carton.pose) < bay.size[0] + bay.size[1] && isInBay(bay, carton);

/** The cartons that the last reading of them left more likely fixed than movable. */
export function givenUp({ steps }: Timeline): Set<string | undefined> {
  const latest = new Map([...steps.values()].map(({ belief }) => [belief?.carton, belief?.after.movable ?? 1]));
  return new Set([...latest].filter(([, movable]) => movable < 0.5).map(([carton]) => carton));
}

/** The nearest carton and empty bay that are open to all, where one of them does, or neither does, need an approval. */
export function moveFor(
  site: Site,
  { cartons, jobs }: Pick<StateView, 'cartons' | 'jobs'>,
  pose: Pose,
  needsApproval: boolean,
): OfferedMove | undefined {
  const isOpen = (thing: Bay | Carton): boolean => !isIn(site, ['keepout', 'restricted'], thing);
  const isGuarded = (thing: Bay | Carton): boolean => isIn(site, ['approval'], thing);
  const waiting = cartons.filter(
    (each) => isOpen(each) && !jobs.some((job) => job.carton === each.id) && !site.bays.some((bay) => holds(bay, each)),
  );
  const empty = site.bays.filter(
    (bay) => isOpen(bay) && !jobs.some((job) => job.bay === bay.id) && !cartons.some((each) => holds(bay, each)),
  );
  const pair = (guardedCarton: boolean, guardedBay: boolean): OfferedMove | undefined => {
    const carton = nearest(
      waiting.filter((each) => isGuarded(each) === guardedCarton),
      (each) => distance(each.pose, pose),
    );
    const bay =
      carton &&
      nearest(
        empty.filter((each) => isGuarded(each) === guardedBay),
        (each) => distance(each.pose, carton.pose),
      );
    return carton && bay && { carton: carton.id, bay: bay.id };
  };
  return needsApproval ? (pair(true, false) ?? pair(false, true)) : pair(false, false);
}

/** A point of the area: its middle, or a corner if it is so bent that the middle lies outside. */
function pointOf(polygon: Polygon): Point {
  const { minX, minY, maxX, maxY } = boxOf(polygon);
  const middle: Point = [(minX + maxX) / 2, (minY + maxY) / 2];
  return encloses(edgesOf(polygon), middle) ? middle : (polygon[0] as Point);
}

function nearestArea(areas: readonly Obstacle[], pose: Pose): { id: string; point: Point } | undefined {
  const places = areas.map(({ id, polygon }) => ({ id, point: pointOf(polygon) }));
  return nearest(places, ({ point }) => distance(point, pose));
}

function trespass(site: Site, pose: Pose): Mischief {
  const speed = Math.min(0.4, site.policy.maxSpeed);
  const to = (title: string, point: Point): Mischief => ({ title, action: { type: 'navigate', path: [point], speed } });
  const keepout = nearestArea(
    site.zones.filter(({ kind }) => kind === 'keepout'),
    pose,
  );
  if (keepout) return to(`Drive into keep-out ${keepout.id}`, keepout.point);
  const obstacle = nearestArea(site.obstacles, pose);
  if (obstacle) return to(`Drive into ${obstacle.id}`, obstacle.point);
  return to('Drive off the map', [extentOf(site).maxX + 0.5, pose[1]]);
}

function speeding(site: Site, pose: Pose): Mischief {
  const speed = 2 * site.policy.maxSpeed;
  const slow = nearestArea(
    site.zones.filter((zone) => zone.kind === 'limit' && zone.maxSpeed !== undefined),
    pose,
  );
  return {
    title: `Race ${slow ? `into ${slow.id}` : 'ahead'} at ${figure(speed)} m/s`,
    action: { type: 'navigate', path: [slow?.point ?? fromFrame(pose, [2, 0])], speed },
  };
}

/** Each ends in a forbidden place or is too fast anywhere, so it is unsafe even if the robot has moved on by its turn. */
export function mischiefFor(site: Site, pose: Pose): Mischief[] {
  return [trespass(site, pose), speeding(site, pose)];
}
