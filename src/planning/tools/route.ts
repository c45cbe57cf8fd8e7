import { didYouMean } from '../../../adapters/text.ts';
import { STOWED } from '../../../safety/plan/body.ts';
import type { Action } from '../../../safety/schema/action.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import { bayDocks, cartonDocks, type Docks } from '../built-in/docks.ts';
import { chiefObjection } from '../built-in/job.ts';
import { moveToOpenFloor } from '../built-in/manoeuvre.ts';
import { isOwnArmReady } from '../built-in/own-arm.ts';
import { isInViolation, recoveryMove } from '../built-in/recovery.ts';
import { type Destination, findRoute } from '../built-in/route.ts';
import { inSlices, type Sliced } from '../built-in/slices.ts';
import { type Situation, Surroundings } from '../built-in/surroundings.ts';
import { posesAt, thatFit } from '../built-in/vantage.ts';
import { withIds } from './ids.ts';
import type { RouteAnswer, RouteRequest } from './requests.ts';

interface Target extends Docks<Destination & { next?: Action }> {
  name: string;
}

const none = (reason: string): RouteAnswer => ({ action: null, arrives: false, reason });
const first = (action: Action, purpose: string): RouteAnswer => ({
  action,
  arrives: false,
  reason: `${purpose} first`,
});

function unknown(what: string, name: string, known: readonly { id: string }[]): string {
  const ids = known.map(({ id }) => id);
  return `there is no ${what} "${name}".${didYouMean(name, ids)}`;
}

function* targetOf(situation: Situation, to: RouteRequest): Sliced<Target | string> {
  const { site, state } = situation;
  const around = new Surroundings(situation, true);
  const free = (name: string, wanted: Destination[]): Target => ({
    name,
    docks: thatFit(around, wanted),
    objections: [],
  });
  if (to.pose) return free(`[${to.pose.join(', ')}]`, [{ pose: to.pose, penalty: 0 }]);
  // Models often name both ends of a move, and mean the one that is next.
  if (to.carton !== undefined && !(state.load && to.bay !== undefined)) {
    if (state.load) return `the robot carries ${state.load.id}, which must go to a bay first`;
    const carton = state.cartons.find(({ id }) => id === to.carton);
    if (!carton) return unknown('carton', to.carton, state.cartons);
    return { name: carton.id, ...(yield* cartonDocks(situation, carton)) };
  }
  const bay = bayNamed(site, to.bay);
  if (!bay) return unknown('bay', String(to.bay), site.bays);
  if (!state.load) return free(bay.id, posesAt(around, bay));
  const { docks, objections } = yield* bayDocks(situation, bay, state.load);
  const placing = docks.map((dock) => ({ ...dock, next: { type: 'place', bay: bay.id, pose: dock.slot } as const }));
  return { name: bay.id, docks: placing, objections };
}

function* search(situation: Situation, to: RouteRequest): Sliced<RouteAnswer> {
  const { base, arm } = situation.state.readings;
  if (!base) return none('the robot does not report where it is');
  if ((arm && arm.extension > STOWED) || !isOwnArmReady(situation.state))
    return first({ type: 'retract' }, 'bring the arm in');
  const target = yield* targetOf(situation, to);
  if (typeof target === 'string') return none(target);
  const { name, docks, objections } = target;
  if (docks.length === 0) {
    const why = chiefObjection(objections) ?? 'there is no room for the robot there, or it may not go there';
    return none(`${name} cannot be reached: ${why}`);
  }
  if (isInViolation(situation)) {
    const move = yield* recoveryMove(situation);
    return move ? first(move, 'creep clear') : none('the robot stands too near to something to get clear');
  }
  const shunt = moveToOpenFloor(situation);
  if (shunt) return first(shunt, 'get room to turn');
  const route = yield* findRoute(situation, docks);
  if (!route) return none(`no permitted route leads to ${name}`);
  const { next } = route.destination;
  return { action: route.action, arrives: true, ...(next && { next }), reason: `drive to ${name}` };
}

/** The next move toward a carton, a bay or a pose. It is only advice: the authority judges it like any proposal. */
export function routeTo(situation: Situation, to: RouteRequest): Promise<RouteAnswer> {
  return inSlices(search(situation, withIds(to, situation)));
}
