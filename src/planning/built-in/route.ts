import { distance, fromFrame } from '../../../safety/geometry/plane.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import { type Goal, searchGrid } from './search.ts';
import type { Sliced } from './slices.ts';
import { atAllowedSpeeds } from './speeds.ts';
import { straighten } from './straighten.ts';
import { type Situation, Surroundings } from './surroundings.ts';
import { type Berth, Terrain } from './terrain.ts';

/** A pose to drive to. Among several, the one with the least sum of route and penalty is taken. */
export interface Destination {
  pose: Pose;
  penalty: number;
}

export interface Route<D> {
  action: ActionOf<'navigate'>;
  destination: D;
}

const MAX_SEARCHES = 3;

/** Where there is no room to turn at the destination, the route ends with a straight run into it. */
function entriesTo<D extends Destination>(
  around: Surroundings,
  destinations: readonly D[],
): (Goal & { destination: D })[] {
  return destinations.flatMap((destination) => {
    const runIn = around.straightExit(destination.pose, -1);
    if (runIn === undefined) return [];
    return [{ entry: fromFrame(destination.pose, [-runIn, 0]), penalty: destination.penalty + 2 * runIn, destination }];
  });
}

function* routeOver<D extends Destination>(
  around: Surroundings,
  terrain: Terrain,
  entries: (Goal & { destination: D })[],
): Sliced<Route<D> | undefined> {
  let goals = entries;
  for (let searches = 0; searches < MAX_SEARCHES && goals.length > 0; searches += 1) {
    const found = yield* searchGrid(terrain, [around.start[0], around.start[1]], goals);
    if (!found) return undefined;
    const { destination, entry } = found.goal;
    const corners = yield* straighten(around, terrain, found);
    if (corners) {
      const [x, y, heading] = destination.pose;
      const path: Point[] = distance(entry, destination.pose) > 0 ? [...corners, [x, y]] : corners;
      return { action: atAllowedSpeeds(around, { path, heading }), destination };
    }
    // The grid let the robot through a spot that its outline cannot negotiate, so look for another way.
    terrain.closeTightestSpot(found.points);
    goals = goals.length > 1 ? goals.filter((goal) => goal !== found.goal) : goals;
  }
  return undefined;
}

function* routeWithin<D extends Destination>(
  around: Surroundings,
  destinations: readonly D[],
  berths: readonly Berth[],
): Sliced<Route<D> | undefined> {
  const goals = entriesTo(around, destinations);
  if (goals.length === 0) return undefined;
  const terrain = yield* Terrain.of(around, berths);
  const route = yield* routeOver(around, terrain, goals);
  terrain.scratch.giveBack();
  return route;
}

/**
 * A short any-angle route that the authority accepts. It crosses a zone that needs approval only if it must,
 * and leaves room for the doubt about its pose if it can.
 */
export function* findRoute<D extends Destination>(
  situation: Situation,
  destinations: readonly D[],
  berths: readonly Berth[] = [],
): Sliced<Route<D> | undefined> {
  const [around, wary] = [new Surroundings(situation), new Surroundings(situation, false, true)];
  const wide = wary.margin > around.margin ? yield* routeWithin(wary, destinations, berths) : undefined;
  const route = wide ?? (yield* routeWithin(around, destinations, berths));
  if (route || !situation.site.zones.some(({ kind }) => kind === 'approval')) return route;
  return yield* routeWithin(new Surroundings(situation, true), destinations, berths);
}
