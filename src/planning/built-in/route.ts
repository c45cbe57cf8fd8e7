import { type Box, boxOf, distance, fromFrame, grow, overlaps } from '../../../safety/geometry/plane.ts';
import type { ActionOf } from '../../../safety/schema/action.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import { mayClear } from '../../state/occupancy.ts';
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
/** Among more cartons than this, a route is first sought among those within so many metres of its ends. */
const NEARBY = { cartons: 500, metres: 8 } as const;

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
  window: Box | undefined,
): Sliced<Route<D> | 'leaves the window' | undefined> {
  let goals = entries;
  for (let searches = 0; searches < MAX_SEARCHES && goals.length > 0; searches += 1) {
    const found = yield* searchGrid(terrain, [around.start[0], around.start[1]], goals);
    if (!found) return undefined;
    if (window && found.points.some((point) => !overlaps(window, boxOf([point])))) return 'leaves the window';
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
  const ends = boxOf([[around.start[0], around.start[1]], ...goals.map(({ entry }) => entry)]);
  const near = around.situation.state.cartons.length > NEARBY.cartons ? [grow(ends, NEARBY.metres)] : [];
  // What is left out could only add to a route's cost, so one that keeps to the window is the best of all.
  for (const window of [...near, undefined]) {
    const terrain = yield* Terrain.of(around, berths, window);
    const route = yield* routeOver(around, terrain, goals, window);
    terrain.scratch.giveBack();
    if (route !== 'leaves the window') return route;
  }
  return undefined;
}

/**
 * A short any-angle route that the authority accepts. It crosses a zone that needs approval only if it must,
 * and leaves room to spare, and for the doubt about its pose, if it can.
 */
export function* findRoute<D extends Destination>(
  situation: Situation,
  destinations: readonly D[],
  berths: readonly Berth[] = [],
): Sliced<Route<D> | undefined> {
  const hasApprovalZones = situation.site.zones.some(({ kind }) => kind === 'approval');
  const usual = new Surroundings(situation);
  const wary = new Surroundings(situation, false, 'wary');
  const tries = [
    ...(wary.margin > usual.margin ? [wary] : []),
    usual,
    ...(hasApprovalZones ? [new Surroundings(situation, true)] : []),
  ];
  for (const around of tries) {
    const route = yield* routeWithin(around, destinations, berths);
    if (route) return route;
  }
  // A way that only the scan has narrowed may yet clear, which is better than squeezing past someone.
  if (situation.state.occupied.some(mayClear)) return undefined;
  return yield* routeWithin(new Surroundings(situation, hasApprovalZones, 'tight'), destinations, berths);
}
