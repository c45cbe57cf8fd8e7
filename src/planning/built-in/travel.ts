import type { StepReport } from '../../../adapters/ports/planner.ts';
import { boxOf } from '../../../safety/geometry/plane.ts';
import { carryExtension, isGripping, isRaised, STOWED } from '../../../safety/plan/body.ts';
import { isBeliedByScan } from '../../evidence/readback.ts';
import { mayClear } from '../../state/occupancy.ts';
import { withBlends } from './blends.ts';
import { routeInTraffic } from './in-traffic.ts';
import { GiveUp, type Job, type Steps } from './job.ts';
import { givingWay, moveToOpenFloor, retreat, straightMove } from './manoeuvre.ts';
import { isOwnArmReady } from './own-arm.ts';
import { isInViolation, recoveryMove } from './recovery.ts';
import { avoiding } from './room.ts';
import { type Destination, findRoute } from './route.ts';
import { inSlices } from './slices.ts';
import { poseOf, type Situation, Surroundings } from './surroundings.ts';
import type { Berth } from './terrain.ts';

/** From a centre, the radii at which the monitor lets the robot pass. An obstacle seen from one side may be larger. */
const BERTH = { person: 1.6, unexplained: 1.3, obstacle: 0.9, busy: 1.2, heldUp: 2.1 } as const;

/** What a metre costs more beside someone who may walk on, and for each second that a place has lately cost. */
const [PASSER_BY, BUSY] = [6, 0.03];
/** The same in a fleet, where one robot's wait is a queue's. */
const HELD_UP = { perSecond: 0.5, most: 6 } as const;
/** Shunting out of a corner may take this many moves before it counts as trouble. */
const FREE_MOVES = 4;
/** Checks of a second each, for one setback. */
const WAITS = 3;
/** In metres, short of where the arm carries a load. */
const ON_DECK = 0.02;
const INTO_VIEW = [0.3, 0.2, 0.12];

function berthsOf({ context: { people, state, history, grounding, lanes } }: Job): Berth[] {
  // People mostly walk on by themselves, so a route goes far round them only once one has been in the way.
  const wasHeldUp = history.some(({ effect }) => effect?.cause === 'person');
  const radius = state.abilities.people ? BERTH.obstacle : BERTH.unexplained;
  return [
    ...people.map((centre) => ({ centre, radius: BERTH.person, ...(!wasHeldUp && { cost: PASSER_BY }) })),
    ...grounding.experience.busy.map(({ at, seconds }) => ({ centre: at, radius: BERTH.busy, cost: seconds * BUSY })),
    ...(lanes?.holdUps() ?? []).map(({ at, seconds }) => ({
      centre: at,
      radius: BERTH.heldUp,
      cost: Math.min(HELD_UP.most, seconds * HELD_UP.perSecond),
    })),
    ...state.occupied.map(({ polygon }): Berth => {
      const { minX, minY, maxX, maxY } = boxOf(polygon);
      return { centre: [(minX + maxX) / 2, (minY + maxY) / 2], radius };
    }),
  ];
}

/** A robot that does not do as it is told, or does not go where it says, is not driven on. */
function checkTrust({ effect, checks = [], reason }: StepReport): void {
  if (effect?.cause === 'stuck') throw new GiveUp('failed', reason);
  if (isBeliedByScan(checks))
    throw new GiveUp(
      'failed',
      `odometry says that the robot has moved, but the scan does not bear that out: ${reason}`,
    );
}

/** Where the scan has nothing to show, a drive can only be `unknown`, and the next step is judged as ever. */
export function hasArrived({ outcome, effect, checks }: StepReport): boolean {
  return (
    outcome === 'verified' ||
    (outcome === 'unknown' && effect?.status === 'completed' && checks?.[0]?.observed !== null)
  );
}

/** Floor that the robot has stood on counts as seen, so a short way forward lets it turn where it is blind behind. */
async function* stepIntoView(job: Job, { effect }: StepReport): Steps<void> {
  if (effect?.cause !== 'unseen') return;
  const around = new Surroundings(job.context);
  const ahead = INTO_VIEW.find((span) => around.isFree({ from: around.start, distance: span, turn: 0 }));
  if (ahead) yield* job.act({ action: straightMove(around, around.start, ahead), why: 'leave seen floor behind' });
}

/**
 * Waiting alone may not help. Without a feed of people, what has held the robot up may be a pallet. With one, someone
 * who holds it up twice may be unable to get past it.
 */
async function* backOff(job: Job, { effect }: StepReport): Steps<void> {
  if (effect?.cause !== 'person') return;
  const { context } = job;
  const isAgain = context.history.at(-2)?.effect?.cause === 'person';
  const action = context.state.abilities.people ? isAgain && givingWay(context, context.people) : retreat(context);
  if (action) yield* job.act({ action, why: 'back off from what stands near' });
}

/** Brings the arm in if an action that was cut short has left it out. */
export async function* stowArm(job: Job): Steps<void> {
  for (;;) {
    const { robot, lanes, state } = job.context;
    const [{ load }, { arm }] = [state, state.readings];
    // In a fleet, a load that is not all on the deck would take more space than the lanes have.
    const most = lanes && load ? Math.min(STOWED, carryExtension(robot, load) + ON_DECK) : STOWED;
    const isStowed = !arm || (arm.extension <= most && isGripping(arm) === (load !== undefined));
    if (isStowed && isOwnArmReady(state) && !(arm && load && isRaised(robot, arm))) return;
    const report = yield* job.act({ action: { type: 'retract' }, why: 'bring the arm in' });
    if (report.outcome === 'verified' || (report.outcome === 'unknown' && report.effect?.status === 'completed'))
      return;
    if (report.effect?.status !== 'stopped' && report.effect?.status !== 'refused') {
      throw new GiveUp(report.effect ? 'failed' : 'refused', `the arm cannot be brought in: ${report.reason}`);
    }
    job.setback(report.reason);
  }
}

function amongOthers({ context }: Job): Situation {
  return context.lanes ? avoiding(context, context.lanes.berthed()) : context;
}

/** Away from other robots, if there is such a move. */
function openFloorMove(job: Job): ReturnType<typeof moveToOpenFloor> {
  return (job.context.lanes && moveToOpenFloor(amongOthers(job))) ?? moveToOpenFloor(job.context);
}

/** Gets clear of a violation, and to where there is room to turn, so that a route can begin. */
export async function* getClear(job: Job): Steps<void> {
  for (let moves = 1; ; moves += 1) {
    const isViolating = isInViolation(job.context);
    const action = isViolating ? await inSlices(recoveryMove(job.context)) : openFloorMove(job);
    if (!action && isViolating) {
      const reason = 'the robot stands too near to something, and no permitted move gets it clear';
      if (!job.context.state.occupied.some(mayClear)) throw new GiveUp('failed', reason);
      yield* waitForWay(job, reason);
      continue;
    }
    if (!action) return;
    const report = yield* job.act({ action, why: isViolating ? 'creep out of a violation' : 'get room to turn' });
    checkTrust(report);
    if (!hasArrived(report) || moves > FREE_MOVES)
      job.setback(hasArrived(report) ? 'there is no room to turn' : report.reason);
    yield* backOff(job, report);
  }
}

/** A stack rounds corners in its own way, and a base that has strayed on this task is better off stopping at them. */
function mayBlend({ context: { state, history } }: Job): boolean {
  return !state.abilities.navigation && !history.some(({ effect }) => effect?.cause === 'corridor');
}

/** Drives one route. The destination is given back if the robot got there; if not, the caller plans afresh. */
export async function* drive<D extends Destination>(
  job: Job,
  destinations: readonly D[],
  name: string,
): Steps<D | undefined> {
  const { lanes } = job.context;
  const route = lanes
    ? yield* routeInTraffic(job, lanes, destinations, berthsOf(job))
    : await inSlices(findRoute(job.context, destinations, berthsOf(job)));
  if (route === 'again') return undefined;
  if (!route) {
    if (job.context.state.occupied.some(mayClear))
      return yield* waitForWay(job, `something that is not on the map blocks every permitted route to ${name}`);
    throw new GiveUp(job.hasMoved ? 'failed' : 'refused', `no permitted route leads to ${name}`);
  }
  const action = mayBlend(job) ? withBlends(new Surroundings(amongOthers(job)), route.action) : route.action;
  const from = poseOf(job.context);
  const report = yield* job.act({ action, why: `drive to ${name}` });
  checkTrust(report);
  if (hasArrived(report)) {
    lanes?.arrived();
    return route.destination;
  }
  // Only the traffic planner ends a drive and lets the task go on.
  if (report.effect?.cause === 'request') return undefined;
  job.heldUp(`on the way to ${name}: ${report.reason}`, from);
  yield* stepIntoView(job, report);
  yield* backOff(job, report);
  return undefined;
}

/** What only the scan has shown may yet walk off or be taken away. */
async function* waitForWay(job: Job, reason: string): Steps<undefined> {
  job.setback(reason);
  const blocked = job.context.state.occupied.length;
  for (let waits = 0; waits < WAITS && job.context.state.occupied.length >= blocked; waits += 1) {
    yield* job.act({ action: { type: 'selfCheck', subject: 'sensors' }, why: 'wait for the way to clear' });
  }
  return undefined;
}
