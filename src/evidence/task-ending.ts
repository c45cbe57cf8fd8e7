import { actionIn } from '../../adapters/ports/action-in.ts';
import type { Conclusion, Ending, Outcome } from '../../adapters/ports/planner.ts';
import { isMove, type Move, type Task } from '../../adapters/ports/task.ts';
import { edgesOf, encloses, poseFromFrame, rectangle } from '../../safety/geometry/plane.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { SEEN_STOWED, seenExtension } from '../../safety/plan/body.ts';
import { isArmIn } from '../../safety/plan/own-arm.ts';
import { ageLimit, isFresh } from '../../safety/rules/readiness.ts';
import { movesBase } from '../../safety/schema/action.ts';
import type { Bay } from '../../safety/schema/site.ts';
import type { Observation } from '../log/records/observation.ts';
import { isInBay, isSeenInBay } from '../state/cartons.ts';
import { describePlace, describeSubject } from '../state/describe.ts';
import type { World } from '../state/world.ts';
import { destinationOf, isSeenAt } from './arrival.ts';

export interface Step {
  proposal: number;
  action: unknown;
  outcome: Outcome;
  /** The carton that the step's prediction is about. */
  carton: string | undefined;
  /** The look from which it was read back. */
  after?: Observation;
}

export type TaskEnding = Ending & { evidence?: number };

const nothingShows = (what: string): Ending => ({
  outcome: 'failed',
  reason: `the planner said that it was done, but nothing shows ${what}`,
});
const unknown = (reason: string): Ending => ({ outcome: 'unknown', reason });
const verified = ({ proposal }: Step, reason: string): TaskEnding => ({
  outcome: 'verified',
  reason,
  evidence: proposal,
});

export function standsInBay(world: World, { carton: id, bay: bayId }: Move): boolean {
  const [carton, bay] = [world.cartons.get(id), world.site.bays.find(({ id: each }) => each === bayId)];
  return carton !== undefined && bay !== undefined && world.load?.id !== id && isInBay(bay, carton);
}

/** Whatever the encoders say, an arm that is seen out may still have the carton in its grip. */
function isStowed({ robot, run }: World, { readings: { camera, ownArm } }: Observation): boolean {
  const own = run.abilities.ownArm;
  return own ? ownArm !== undefined && isArmIn(own, ownArm.joints) : seenExtension(robot, camera) <= SEEN_STOWED;
}

/** The last step about the carton must show it in the bay. */
function moveEnding(world: World, task: Move, steps: readonly Step[]): TaskEnding {
  const { carton, bay: name } = task;
  const last = steps.findLast((step) => step.carton === carton);
  const type = actionIn(last?.action)?.type;
  const shows = last && (type === 'place' || type === 'inspect') && standsInBay(world, task) ? last : undefined;
  const bay = world.site.bays.find(({ id }) => id === name);
  if (shows?.outcome === 'unknown')
    return unknown(`${carton} should be in ${name}, but no independent reading shows it there`);
  if (shows?.outcome !== 'verified') return nothingShows(`${carton} in ${name}`);
  return shows.after && bay && isStowed(world, shows.after) && isSeenInBay(bay, carton, shows.after)
    ? verified(shows, `${carton} was seen standing in ${name}`)
    : unknown(`${carton} should be in ${name}, but the look at it was not good enough to show that`);
}

function isDrive({ action }: Step): boolean {
  const parsed = actionIn(action);
  return parsed !== undefined && movesBase(parsed);
}

const UNCHECKED = ['; not checked: the pose against the map', '; not checked: the position along the aisle', ''];

/** The last drive must have ended there, and the robot must stand there still. */
function arrivalEnding(world: World, task: Task, steps: readonly Step[]): TaskEnding {
  const [to, name] = [destinationOf(world.site, task), describeSubject(task)];
  const drive = steps.findLast(isDrive);
  const isThere = (step: Step | undefined): boolean =>
    to !== undefined && step?.after !== undefined && isSeenAt(world.site, world.robot, to, step.after.readings);
  if (!drive?.after || !isThere(drive) || !isThere(steps.at(-1)) || drive.outcome === 'failed')
    return nothingShows(`the robot at ${name}`);
  return drive.outcome === 'verified' && isStowed(world, drive.after)
    ? verified(drive, `the robot stands at ${name}${UNCHECKED[drive.after.readings.fit?.pinned ?? 0]}`)
    : unknown(`the robot should be at ${name}, but no independent reading shows it there`);
}

/** The last step about the carton must be a look that found it. */
function sightingEnding(world: World, id: string, steps: readonly Step[]): TaskEnding {
  const look = steps.findLast(({ carton }) => carton === id);
  if (!look?.after || actionIn(look.action)?.type !== 'inspect' || look.outcome === 'failed') return nothingShows(id);
  const [from, seen] = [soundPose(look.after.readings), look.after.cartons.find((each) => each.id === id)];
  if (look.outcome !== 'verified' || !from || !seen) return unknown(`no fresh reading shows ${id}`);
  const { after } = look;
  const bay = world.site.bays.find((each) => isSeenInBay(each, id, after));
  return verified(
    look,
    `${id} was seen at ${describePlace(poseFromFrame(from, seen.pose))}${bay ? ` in ${bay.id}` : ''}`,
  );
}

/** The robot must face the bay with a camera that works, and have seen each carton that is believed to stand in it. */
function surveyEnding(world: World, task: Task, bay: Bay, steps: readonly Step[]): TaskEnding {
  const arrival = arrivalEnding(world, task, steps);
  const look = steps.at(-1)?.after;
  if (arrival.outcome !== 'verified' || !look) return arrival;
  const age = look.at - (look.readings.camera?.at ?? -Infinity);
  if (!isFresh(age, ageLimit('camera', world.site.policy.maxReadingAge)))
    return unknown(`the robot stands at ${bay.id}, but has no fresh camera reading`);
  const held = [...world.cartons.keys()].filter((carton) => standsInBay(world, { carton, bay: bay.id }));
  const wasSeen = (id: string): boolean =>
    steps.some(({ outcome, after }) => outcome === 'verified' && after && isSeenInBay(bay, id, after));
  const unseen = held.filter((id) => !wasSeen(id));
  if (unseen.length > 0) return unknown(`${unseen.join(', ')} should be in ${bay.id}, but no look shows that`);
  // A camera that names nothing may be blind, so the scan must agree.
  const edges = edgesOf(rectangle(bay.pose, bay.size));
  if (world.state({}).occupied.some(({ polygon }) => polygon.every((corner) => encloses(edges, corner))))
    return unknown(`the scan shows something in ${bay.id} that the camera does not name`);
  return { ...arrival, reason: `the camera saw ${held.join(', ') || 'no carton'} in ${bay.id}` };
}

function supportedEnding(world: World, task: Task, steps: readonly Step[]): TaskEnding {
  if (isMove(task)) return moveEnding(world, task, steps);
  if (task.verb === 'go') return arrivalEnding(world, task, steps);
  if (task.carton !== undefined) return sightingEnding(world, task.carton, steps);
  const bay = world.site.bays.find(({ id }) => id === task.bay);
  return bay ? surveyEnding(world, task, bay, steps) : nothingShows(describeSubject(task));
}

/** A task is `verified` by its evidence, never by its planner. */
export function taskEnding(world: World, task: Task, steps: readonly Step[], said: Conclusion | Ending): TaskEnding {
  const begun = steps.filter(({ outcome }) => outcome !== 'refused');
  const supported = supportedEnding(world, task, begun);
  if (supported.outcome === 'verified') return supported;
  if ('outcome' in said) return said;
  return said.end === 'done' ? supported : { outcome: said.end, reason: said.reason };
}
