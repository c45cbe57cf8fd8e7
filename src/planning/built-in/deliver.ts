import { distance, poseFromFrame } from '../../../safety/geometry/plane.ts';
import { openErrorOf } from '../../../safety/localization/doubt.ts';
import { ownPlacement } from '../../../safety/plan/own-arm.ts';
import { placementOf } from '../../../safety/plan/stroke.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../../safety/schema/site.ts';
import type { Load } from '../../../safety/schema/state.ts';
import { isSlot } from '../../../safety/space/racks.ts';
import { assumedAt } from '../../state/assumed.ts';
import { isInBay } from '../../state/cartons.ts';
import { afterPicking, type BayDock, bayDocks, cartonDocks, type Docks, hopefully, onceCleared } from './docks.ts';
import { chiefObjection, GiveUp, type Job, type Steps } from './job.ts';
import { checkOwnPlaces } from './own-pick.ts';
import { type Destination, findRoute } from './route.ts';
import { inSlices, type Sliced } from './slices.ts';
import { poseOf, type Situation, Surroundings } from './surroundings.ts';
import { drive, getClear, stowArm } from './travel.ts';

const MAX_PICK_POSES = 4;
const SQUARE = 0.2;
/** A slot has room for this much more doubt about the pose, in metres, than there was when it was chosen. */
const MORE_DOUBT = 0.03;

function noRoom(bay: Bay, carton: string, { objections }: Docks<BayDock>): string {
  const why = chiefObjection(objections);
  return why
    ? `${carton} cannot be set down in ${bay.id}: ${why}`
    : `${bay.id} has no free place for ${carton} that the robot can reach`;
}

/** The bay's force limits if the load can be taken there, or else why it cannot. */
function* deliveryOf(loaded: Situation, load: Load, bay: Bay): Sliced<Forces | string> {
  const found = yield* bayDocks(loaded, bay, load);
  if (found.docks.length === 0) return noRoom(bay, load.id, found);
  const dock = poseOf(loaded);
  const exit = new Surroundings(loaded, true).straightExit(dock, -1) ?? 0;
  const state = assumedAt(loaded.state, loaded.robot, poseFromFrame(dock, [-exit, 0, 0]));
  const route = yield* findRoute({ ...loaded, state }, found.docks);
  if (!route) return `no permitted route leads from ${load.id} to ${bay.id} with the load`;
  return route.destination.forces ?? { push: Infinity, grip: Infinity, lift: Infinity };
}

/** The same for a carton that is picked from this dock. */
export function* deliveryFrom(situation: Situation, carton: Carton, dock: Pose, bay: Bay): Sliced<Forces | string> {
  const loaded = afterPicking(onceCleared(situation), carton, dock);
  return yield* deliveryOf(loaded, loaded.load, bay);
}

function* deliveryFromAny(
  situation: Situation,
  carton: Carton,
  docks: readonly Destination[],
  bay: Bay,
): Sliced<Forces | string> {
  const reasons: string[] = [];
  for (const { pose } of docks.toSorted((a, b) => a.penalty - b.penalty).slice(0, MAX_PICK_POSES)) {
    const found = yield* deliveryFrom(situation, carton, pose, bay);
    if (typeof found !== 'string') return found;
    reasons.push(found);
  }
  return reasons[0] ?? `${carton.id} cannot be reached`;
}

/** A location is too narrow to turn a carton in, so it matters from which side it is picked. */
export function* docksThatSuit<D extends Destination>(
  situation: Situation,
  carton: Carton,
  docks: D[],
  bay: Bay,
): Sliced<D[]> {
  if (!isSlot(bay)) return docks;
  const suited: D[] = [];
  for (const dock of docks) {
    const loaded = afterPicking(onceCleared(situation), carton, dock.pose);
    const isSquare = Math.abs(Math.sin(2 * loaded.load.grasp[2])) < SQUARE;
    if (isSquare && (yield* bayDocks(loaded, bay, loaded.load)).docks.length > 0) suited.push(dock);
  }
  return suited.length > 0 ? suited : docks;
}

/** Nothing is picked up that could not be put down. */
export async function wayToBay(job: Job, carton: Carton, docks: readonly Destination[], bay: Bay): Promise<Forces> {
  const found = await inSlices(deliveryFromAny(job.context, carton, docks, bay));
  if (typeof found === 'string') throw new GiveUp('refused', found);
  return found;
}

export function cartonsIn({ state }: Situation, bay: Bay): Carton[] {
  return state.cartons.filter((carton) => isInBay(bay, carton));
}

function* canDeliver(situation: Situation, id: string, bay: Bay): Sliced<boolean> {
  const { load, cartons } = situation.state;
  // Without a pose no route can be sought, and the task itself says so.
  if (load?.id === id)
    return !situation.state.readings.base || typeof (yield* deliveryOf(situation, load, bay)) !== 'string';
  const carton = cartons.find((each) => each.id === id);
  if (!carton) return false;
  const { docks } = yield* cartonDocks(situation, carton);
  return typeof (yield* deliveryFromAny(situation, carton, docks, bay)) !== 'string';
}

/** Whether it is only for the cartons in the bay that this one cannot go there. */
export function* isFull(situation: Situation, id: string, bay: Bay): Sliced<boolean> {
  // Nobody collects from a rack.
  if (isSlot(bay)) return false;
  const cleared = onceCleared(situation);
  if (yield* canDeliver(cleared, id, bay)) return false;
  const cartons = cleared.state.cartons.filter((carton) => carton.id === id || !isInBay(bay, carton));
  return yield* canDeliver({ ...cleared, state: { ...cleared.state, cartons } }, id, bay);
}

/** Carries the load to a free place in the bay, and sets it down. */
export async function* deliver(job: Job, bay: Bay): Steps<void> {
  const spent: Pose[] = [];
  for (;;) {
    yield* stowArm(job);
    const { load } = job.context.state;
    if (!load) return;
    yield* getClear(job);
    const found = await inSlices(hopefully(job.context, (situation) => bayDocks(situation, bay, load)));
    const docks = found.docks.filter(({ pose }) => spent.every((tried) => distance(tried, pose) > 0.1));
    if (docks.length === 0) throw new GiveUp('failed', `${noRoom(bay, load.id, found)}; it stays on the deck`);
    const [doubt, before] = [openErrorOf(job.context.state.readings.fit), cartonsIn(job.context, bay)];
    const dock = yield* drive(job, docks, bay.id);
    if (!dock) continue;
    if (openErrorOf(job.context.state.readings.fit) > doubt + MORE_DOUBT) {
      job.setback(`the scan does not fix the robot's position at ${bay.id}`);
      continue;
    }

    const isNew = ({ id }: Carton): boolean => !before.some((each) => each.id === id);
    // Another robot has set something down meanwhile, so the place is chosen again.
    if (cartonsIn(job.context, bay).some(isNew)) continue;
    const { robot, state } = job.context;
    const [{ ownArm }, base, held] = [state.abilities, poseOf(job.context), state.load as Load];
    const pose = ownArm
      ? ownPlacement(robot, ownArm, base, held, dock.slot)
      : placementOf(robot, base, held, bay, dock.slot).pose;
    const report = yield* job.act({ action: { type: 'place', bay: bay.id, pose }, why: 'set it down' });
    checkOwnPlaces(job);
    if (report.effect?.status === 'completed') return;
    job.setback(report.reason);
    if (report.effect?.cause !== 'person') spent.push(dock.pose);
  }
}
