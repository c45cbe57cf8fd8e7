import type { PlannerContext } from '../../../adapters/ports/planner.ts';
import type { Lanes } from '../../../adapters/ports/traffic.ts';
import { boxAround, type Capsule, disc, holdingsNear, spaceGap } from '../../../safety/fleet/capsule.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { armRoom } from '../traffic/traffic.ts';
import { giveWay, type Search, stuck } from './give-way.ts';
import { beforeTheyCome, robotsOn } from './in-the-way.ts';
import { barredBy, GiveUp, type Job, type Steps } from './job.ts';
import { avoiding, drivingRadius, leavesRoom, lineOfMove, passingRoom, spaceOfMove, wishesBarred } from './room.ts';
import { type Destination, findRoute, type Route } from './route.ts';
import { inSlices } from './slices.ts';
import { poseOf, type Situation } from './surroundings.ts';
import type { Berth } from './terrain.ts';

/** In seconds: between two looks at the traffic, between two searches, for robots at work, and in all. */
const WAIT = { look: 0.5, search: 4, work: 30, most: 600 } as const;
/** A detour is worth this many metres at once, and as many more for each second of waiting. */
const DETOUR = { metres: 15, perSecond: 1 } as const;

const WIDENING = { perSecond: 0.01, most: 0.5 } as const;

/** In metres, between centres. The monitor lets a robot come no nearer to a person. */
const KEEP_OFF = 1.45;

/** In metres of detour, for a destination that another drive leads through. */
const PASSED = 4;

async function waitForNextLook({ context }: Job, lanes: Lanes): Promise<void> {
  await lanes.pause(WAIT.look);
  if (context.signal.aborted) throw new GiveUp('failed', 'it was stopped');
}

/** A robot that someone has stopped can go on at once by a route that comes no nearer, and so frees the lane. */
function keepingOff(context: PlannerContext): Situation | undefined {
  if (context.history.at(-1)?.effect?.cause !== 'person') return undefined;
  const keptFrom = (person: Point): Capsule =>
    disc(person, Math.min(KEEP_OFF, distance(person, poseOf(context)) - 0.005));
  return { ...context, avoid: context.people.map(keptFrom) };
}

/** A robot cannot arrive where another has yet to pass. */
function offTheWay<D extends Destination>(destination: D, drives: readonly Capsule[]): D {
  const isPassed = spaceGap([disc(destination.pose, 0)], drives) < 0;
  return isPassed ? { ...destination, penalty: destination.penalty + PASSED } : destination;
}

/**
 * A route that leads round every place where another robot stands, or will have stopped by then. Until there is one, the
 * robot waits, wishes for the way that it would take alone, and gives way to those that have waited longer.
 */
export async function* routeInTraffic<D extends Destination>(
  job: Job,
  lanes: Lanes,
  destinations: readonly D[],
  berths: readonly Berth[],
): Steps<Route<D> | 'again' | undefined> {
  const { context } = job;
  const search: Search = async (situation, goals) => inSlices(findRoute(situation, goals, berths));
  const roomAt =
    (others: Parameters<typeof leavesRoom>[2]) =>
    ({ pose }: D): boolean =>
      leavesRoom(context, pose, others, [armRoom(context.robot, pose)]);
  const fixed = stuck(lanes);
  const [wary, possible] = [keepingOff(context), destinations.filter(roomAt(fixed))];
  const round = wary && (await search(avoiding(wary, fixed), possible));
  const alone = round ?? (await search(avoiding(context, fixed), possible));
  if (!alone) {
    const without = fixed.length > 0 ? await search(context, destinations) : undefined;
    const inTheWay = without && holdingsNear(spaceOfMove(context, without.action), fixed, 1);
    if (inTheWay) throw barredBy(inTheWay.length > 0 ? inTheWay : fixed, 'which cannot move');
    return undefined;
  }
  const line = lineOfMove(context, alone.action);
  const wanted = [...spaceOfMove(context, alone.action), armRoom(context.robot, alone.destination.pose)];
  const reach = passingRoom(context);
  const stuckBefore = String(fixed.map(({ robot }) => robot));
  let nearest: string | undefined;
  for (let waited = 0; waited < WAIT.most; waited += WAIT.look) {
    const berthed = lanes.berthed();
    const inTheWay = robotsOn(line, reach, berthed);
    const among = avoiding(round && waited === 0 ? wary : context, beforeTheyCome(berthed, inTheWay));
    const behind = lanes.drivesBehind().map((each) => ({ space: [each], box: boxAround([each]) }));
    const open = destinations.filter(roomAt([...berthed, ...behind, ...lanes.olderWishes()]));
    const isClear = open.includes(alone.destination) && spaceGap(line.pieces, among.avoid ?? []) >= 0;
    const isDue = waited % WAIT.search === 0 || inTheWay[0]?.robot !== nearest;
    nearest = inTheWay[0]?.robot;
    if (isClear || (isDue && open.length > 0)) {
      const oncoming = lanes.drives(line.pieces[0]?.from).map((each) => ({ ...each, radius: each.radius + reach }));
      const isAlone = isClear && spaceGap(line.pieces, oncoming) >= 0;
      const found = isAlone
        ? alone
        : await search(
            { ...among, oncoming },
            open.map((each) => offTheWay(each, oncoming)),
          );
      const most = line.length + DETOUR.metres + DETOUR.perSecond * waited;
      const route = found && lineOfMove(context, found.action).length <= most ? found : isClear && alone;
      if (route) {
        lanes.wish();
        lanes.wishFirst();
        return route;
      }
    }
    // A robot may be too near for a route and yet not count as in the way, so the wish widens with the wait.
    const more = Math.min(WIDENING.most, WIDENING.perSecond * waited);
    // A robot at work will leave by itself, so for a while the rest of the way is left to others.
    const isPatient = waited < WAIT.work && inTheWay[0]?.isAtWork;
    const wished = isPatient
      ? inTheWay.slice(0, 1).flatMap(({ at }) => line.part(at, at, drivingRadius(context)))
      : wanted;
    lanes.wish(wished.map((each) => ({ ...each, radius: each.radius + more })));
    const isAsked = wishesBarred(context, lanes.olderWishes()).length > 0;
    if ((!isAsked || waited % (WAIT.search / 2) === 0) && (yield* giveWay(job, lanes, search))) return 'again';
    await waitForNextLook(job, lanes);
    if (String(stuck(lanes).map(({ robot }) => robot)) !== stuckBefore) return 'again';
  }
  const inTheWay = holdingsNear(wanted, lanes.berthed(), 1);
  throw barredBy(inTheWay.length > 0 ? inTheWay : lanes.olderWishes(), `which did not leave in ${WAIT.most} s`);
}
