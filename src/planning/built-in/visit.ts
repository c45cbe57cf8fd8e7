import { standing } from '../../../safety/geometry/motion.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { Bay } from '../../../safety/schema/site.ts';
import { isSlot, rackNamed } from '../../../safety/space/racks.ts';
import { destinationOf, missBy } from '../../evidence/arrival.ts';
import { describeSubject, listed, regionName } from '../../state/describe.ts';
import { countRack } from './count.ts';
import { cartonsIn } from './deliver.ts';
import { onceCleared } from './docks.ts';
import { GiveUp, type Job, type Steps } from './job.ts';
import type { Destination } from './route.ts';
import { atAllowedSpeeds } from './speeds.ts';
import { poseOf, Surroundings } from './surroundings.ts';
import { drive, getClear, hasArrived, stowArm } from './travel.ts';
import { posesAt, thatFit, viewsOf } from './vantage.ts';

const MAX_LOOKS = 3;
/** From farther off than this, in metres, the robot drives up before it looks. */
const NEAR_ENOUGH = 2;
/** In metres. Two looks from nearer together are one point of view. */
const SAME_VIEW = 0.8;

/** What only a scan has shown may be gone by the time the robot gets there, so it is no reason not to set out. */
function freeAmong(job: Job, wanted: (around: Surroundings) => Destination[], name: string): Destination[] {
  const around = new Surroundings(onceCleared(job.context), true);
  const all = wanted(around);
  const free = thatFit(around, all);
  if (free.length > 0) return free;
  const [first] = all;
  const regions = first && around.space.encounters(around.shape, standing(first.pose), around.margin, around.isClosed);
  const names = [...new Set([...(regions?.keys() ?? [])].map(regionName))];
  throw new GiveUp(
    job.hasMoved ? 'failed' : 'refused',
    `the robot has no permitted place ${name}${names.length > 0 ? `, because of ${listed(names)}` : ''}`,
  );
}

/** Even a robot that is there already proposes a drive, since only a readback can show where it stands. */
async function* confirmPlace(job: Job, name: string): Steps<boolean> {
  const action = atAllowedSpeeds(new Surroundings(job.context), { path: [], heading: poseOf(job.context)[2] });
  const report = yield* job.act({ action, why: `confirm that it stands at ${name}` });
  if (!hasArrived(report)) job.setback(report.reason);
  return hasArrived(report);
}

export async function* goTo(job: Job, to: Bay | Pose | Point, name: string): Steps<void> {
  const isThere = ({ context }: Job, share: number): boolean =>
    missBy(context.robot, poseOf(context), to) <= share * context.site.policy.monitor.corridor;
  for (;;) {
    yield* stowArm(job);
    if (isThere(job, 0.5) && (yield* confirmPlace(job, name))) return;
    const destinations = freeAmong(job, (around) => posesAt(around, to), `at ${name}`);
    yield* getClear(job);
    if ((yield* drive(job, destinations, name)) && isThere(job, 1)) return;
  }
}

/** Ends having seen the carton where it is now believed to stand. */
async function* lookAt(job: Job, id: string): Steps<void> {
  const spent: Pose[] = [];
  const isFresh = (pose: Pose): boolean => spent.every((other) => distance(other, pose) > SAME_VIEW);
  for (;;) {
    yield* stowArm(job);
    const { cartons, readings, load } = job.context.state;
    if (load?.id === id) throw new GiveUp('refused', `${id} is on the robot's deck`);
    const carton = cartons.find((each) => each.id === id);
    if (!carton) throw new GiveUp('failed', `${id} is no longer in the warehouse`);
    if (!readings.camera?.inView.includes(id) || distance(poseOf(job.context), carton.pose) > NEAR_ENOUGH) {
      const views = freeAmong(job, (around) => viewsOf(around, carton), `from which to see ${id}`);
      const untried = views.filter(({ pose }) => isFresh(pose));
      if (spent.length >= MAX_LOOKS || untried.length === 0)
        throw new GiveUp('failed', `${id} is not where the inventory has it: the camera did not find it there`);
      yield* getClear(job);
      if (!(yield* drive(job, untried, id))) continue;
    }
    const { outcome, reason, checks } = yield* job.act({ action: { type: 'inspect', target: id }, why: 'look at it' });
    if (outcome === 'verified') return;
    job.setback(reason);
    if (checks?.[0]?.observed === false) spent.push(poseOf(job.context));
  }
}

/** Faces the bay, and goes round it for each carton that others hide. */
async function* survey(job: Job, bay: Bay): Steps<void> {
  const seen = new Set<string>();
  const noteSeen = (): void => {
    for (const id of job.context.state.readings.camera?.inView ?? []) seen.add(id);
  };
  for (;;) {
    yield* goTo(job, bay, bay.id);
    noteSeen();
    const hidden = cartonsIn(job.context, bay).filter(({ id }) => !seen.has(id));
    if (hidden.length === 0) return;
    for (const { id } of hidden) {
      if (!seen.has(id)) yield* lookAt(job, id);
      seen.add(id);
      noteSeen();
    }
  }
}

/** Carries out a task that moves no carton. */
export async function* visit(job: Job): Steps<string> {
  const { task, site, state } = job.context;
  const [to, name] = [destinationOf(site, task), describeSubject(task)];
  if (task.verb !== 'go' && !state.abilities.camera)
    throw new GiveUp('refused', `the robot has no camera with which to ${task.verb} ${name}`);
  yield* job.waitForReadings();
  const rack = rackNamed(site, task.rack);
  if (rack) yield* countRack(job, rack);
  else if (task.carton !== undefined) yield* lookAt(job, task.carton);
  else if (!to) throw new GiveUp('refused', `the site has no ${name}`);
  else if (task.verb === 'inspect' && !Array.isArray(to) && !isSlot(to)) yield* survey(job, to);
  else yield* goTo(job, to, name);
  return task.verb === 'go' ? `the robot has arrived at ${name}` : `${name} was looked at`;
}
