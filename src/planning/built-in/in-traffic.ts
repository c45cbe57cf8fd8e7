import type { Berthed, Lanes } from '../../../adapters/ports/traffic.ts';
import { type Holding, holdingsNear, spaceGap } from '../../../safety/fleet/capsule.ts';
import { listed } from '../../state/describe.ts';
import { armRoom } from '../traffic/traffic.ts';
import { asides } from './asides.ts';
import { GiveUp, type Job, type Steps } from './job.ts';
import { avoiding, centreBounds, leavesRoom, lineOfMove, spaceOfMove, standingRoom, wishesBarred } from './room.ts';
import { type Destination, findRoute, type Route } from './route.ts';
import { inSlices } from './slices.ts';
import type { Situation } from './surroundings.ts';
import type { Berth } from './terrain.ts';

/** How a task's reason begins if other robots have kept it from its goal. */
export const BARRED_BY = 'the way is barred by';
/** In seconds: between two looks at the traffic, between two searches, in another's space, and in all. */
const WAIT = { look: 0.5, search: 4, apart: 30, most: 600 } as const;
/** A detour is worth this many metres at once, and as many more for each second of waiting. */
const DETOUR = { metres: 15, perSecond: 1 } as const;

const WIDENING = { perSecond: 0.01, most: 0.5 } as const;

type Search = <D extends Destination>(
  situation: Situation,
  destinations: readonly D[],
) => Promise<Route<D> | undefined>;

const stuck = (lanes: Lanes): Berthed[] => lanes.berthed().filter(({ isStuck }) => isStuck);

function barredBy(robots: readonly { robot: string }[], how: string): GiveUp {
  return new GiveUp('refused', `${BARRED_BY} ${listed(robots.map(({ robot }) => robot))}, ${how}`);
}

async function waitForNextLook({ context }: Job, lanes: Lanes): Promise<void> {
  await lanes.pause(WAIT.look);
  if (context.signal.aborted) throw new GiveUp('failed', 'it was stopped');
}

/** No move is allowed from within another robot's space. Only a wrong pose leads there, and it may yet be put right. */
async function waitToBeApart(job: Job, lanes: Lanes): Promise<void> {
  const { context } = job;
  const within = (): Holding[] =>
    holdingsNear([standingRoom(context)], lanes.holdings()).filter(({ isDriving }) => !isDriving);
  // The robot's own pose is read afresh only by a step, so it is a denial after the wait that ends the task.
  const wasDenied = context.history.at(-1)?.violations.some(({ rule }) => rule === 'collision.reserved');
  if (wasDenied && within().length > 0)
    throw barredBy(within(), "whose space overlaps this robot's, so a person must move them apart");
  for (let waited = 0; waited < WAIT.apart && within().length > 0; waited += WAIT.look) {
    await waitForNextLook(job, lanes);
  }
}

/** Gets out of the way of older wishes. Gives whether the robot has moved. */
async function* giveWay(job: Job, lanes: Lanes, search: Search): Steps<boolean> {
  const { context } = job;
  const barred = wishesBarred(context, lanes.olderWishes());
  if (barred.length === 0) {
    lanes.wishFirst();
    return false;
  }
  const [{ spots, free }, berthed] = [asides(context, lanes), lanes.berthed()];
  const route = await search(avoiding(context, berthed), free);
  if (route) {
    lanes.wishFirst();
    yield* job.act({ action: route.action, why: `give way to ${barred[0]?.robot}` });
    return true;
  }
  // It is shut in, so others have to make room first. Those that it gives way to are asked last.
  const isOwed = ({ robot, isStuck }: Berthed): boolean => isStuck || barred.some((wish) => wish.robot === robot);
  const wayOut =
    (await search(avoiding(context, berthed.filter(isOwed)), spots)) ??
    (await search(avoiding(context, stuck(lanes)), spots));
  lanes.wishFirst(wayOut && spaceOfMove(context, wayOut.action), Math.min(...barred.map(({ rank }) => rank)));
  return false;
}

/**
 * A route that leads round every place where another robot stands or will stop. Until there is one, the robot waits,
 * wishes for the way that it would take alone, and gives way to those that have waited longer.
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
  await waitToBeApart(job, lanes);
  const fixed = stuck(lanes);
  const alone = await search(avoiding(context, fixed), destinations.filter(roomAt(fixed)));
  if (!alone) {
    const without = fixed.length > 0 ? await search(context, destinations) : undefined;
    const inTheWay = without && holdingsNear(spaceOfMove(context, without.action), fixed, 1);
    if (inTheWay) throw barredBy(inTheWay.length > 0 ? inTheWay : fixed, 'which cannot move');
    return undefined;
  }
  const line = lineOfMove(context, alone.action);
  const wanted = [...spaceOfMove(context, alone.action), armRoom(context.robot, alone.destination.pose)];
  const stuckBefore = String(fixed.map(({ robot }) => robot));
  for (let waited = 0; waited < WAIT.most; waited += WAIT.look) {
    const berthed = lanes.berthed();
    const among = avoiding(context, berthed);
    const open = destinations.filter(roomAt([...berthed, ...lanes.olderWishes()]));
    const isClear = open.includes(alone.destination) && spaceGap(line.pieces, among.avoid ?? []) >= 0;
    const isDue = waited % WAIT.search === 0;
    if (isClear || (isDue && open.length > 0)) {
      const shun = centreBounds(context, lanes.drives(line));
      const found = isClear && shun.length === 0 ? alone : await search({ ...among, shun }, open);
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
    lanes.wish(wanted.map((each) => ({ ...each, radius: each.radius + more })));
    const isAsked = wishesBarred(context, lanes.olderWishes()).length > 0;
    if ((!isAsked || waited % (WAIT.search / 2) === 0) && (yield* giveWay(job, lanes, search))) return 'again';
    await waitForNextLook(job, lanes);
    if (String(stuck(lanes).map(({ robot }) => robot)) !== stuckBefore) return 'again';
  }
  const inTheWay = holdingsNear(wanted, lanes.berthed(), 1);
  throw barredBy(inTheWay.length > 0 ? inTheWay : lanes.olderWishes(), `which did not leave in ${WAIT.most} s`);
}
