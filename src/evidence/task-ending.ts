import { actionIn } from '../../adapters/ports/action-in.ts';
import type { Conclusion, Ending, Outcome } from '../../adapters/ports/planner.ts';
import { isMove, type Move, type Task } from '../../adapters/ports/task.ts';
import { count } from '../../adapters/text.ts';
import { edgesOf, encloses, poseFromFrame, rectangle } from '../../safety/geometry/plane.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { SEEN_STOWED, seenExtension } from '../../safety/plan/body.ts';
import { isArmIn } from '../../safety/plan/own-arm.ts';
import { ageLimit, isFresh } from '../../safety/rules/readiness.ts';
import { movesBase } from '../../safety/schema/action.ts';
import type { Bay } from '../../safety/schema/site.ts';
import { bayNamed, isSlot, rackNamed, type Slot, slotAt, slotsOf } from '../../safety/space/racks.ts';
import type { Observation } from '../log/records/observation.ts';
import { isInBay, isSeenInBay } from '../state/cartons.ts';
import { describePlace, describeSubject, listed } from '../state/describe.ts';
import type { World } from '../state/world.ts';
import { destinationOf, isSeenAt } from './arrival.ts';
import { describeFinding, differs, type Finding, findingsIn, type Look } from './count.ts';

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
  const [carton, bay] = [world.cartons.get(id), bayNamed(world.site, bayId)];
  const isCarried = [...world.robots.values()].some(({ load }) => load?.id === id);
  return carton !== undefined && bay !== undefined && !isCarried && isInBay(bay, carton);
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
  const bay = bayNamed(world.site, name);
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
  const pose = poseFromFrame(from, seen.pose);
  const bay = slotAt(world.site, { ...seen, pose }) ?? world.site.bays.find((each) => isSeenInBay(each, id, after));
  return verified(look, `${id} was seen at ${describePlace(pose)}${bay ? ` in ${bay.id}` : ''}`);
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

const MAX_TOLD = 10;

/** A look that failed to find its carton still shows what is there, if the pose fitted the scan. */
function looksIn(steps: readonly Step[]): Look[] {
  return steps.flatMap(({ proposal: record, action, outcome, after }) =>
    after && (outcome === 'verified' || actionIn(action)?.type === 'inspect') ? [{ record, after }] : [],
  );
}

function withFindings(ending: TaskEnding, findings: readonly Finding[]): TaskEnding {
  const wrong = findings.filter(differs);
  const told = [...wrong.slice(0, MAX_TOLD).map(describeFinding), ...(wrong.length > MAX_TOLD ? ['and more'] : [])];
  const discrepancies = wrong.map(({ location, expected, found }) => ({ location, expected, found }));
  return { ...ending, reason: [ending.reason, ...told].join('; '), discrepancies };
}

/** Each location must have been in plain view of a camera that was seen to work. It is done whatever it found. */
function countEnding(world: World, name: string, slots: readonly Slot[], steps: readonly Step[]): TaskEnding {
  const looks = looksIn(steps);
  const findings = findingsIn(world, slots, looks);
  const last = looks.at(-1);
  if (!last || findings.length === 0) return { ...nothingShows(`what ${name} holds`), discrepancies: [] };
  const seen = new Set(findings.map(({ location }) => location));
  const unseen = slots.map(({ id }) => id).filter((id) => !seen.has(id));
  if (unseen.length > 0) return withFindings(unknown(`no look had ${listed(unseen)} in plain view`), findings);
  if (looks.every(({ after }) => after.cartons.length === 0))
    return withFindings(unknown(`the camera named no carton at all, so it may be blind`), findings);
  const [full, wrong] = [findings.filter(({ found }) => found !== null), findings.filter(differs)];
  const tally = `${count(full.length, 'carton')} in ${count(slots.length, 'location')}`;
  const reason = `${name} holds ${tally}, ${wrong.length === 0 ? 'as the books say' : `and ${wrong.length} of those differ from the books`}`;
  return withFindings({ outcome: 'verified', reason, evidence: last.record }, findings);
}

function supportedEnding(world: World, task: Task, steps: readonly Step[]): TaskEnding {
  if (isMove(task)) return moveEnding(world, task, steps);
  if (task.verb === 'go') return arrivalEnding(world, task, steps);
  if (task.carton !== undefined) return sightingEnding(world, task.carton, steps);
  const [rack, bay, name] = [rackNamed(world.site, task.rack), bayNamed(world.site, task.bay), describeSubject(task)];
  if (rack) return countEnding(world, name, slotsOf(rack), steps);
  if (!bay) return nothingShows(name);
  return isSlot(bay) ? countEnding(world, name, [bay], steps) : surveyEnding(world, task, bay, steps);
}

/** What stands in the location from which a carton could not be fetched, if that is not the carton. */
function findingsAt(world: World, id: string | undefined, steps: readonly Step[]): Finding[] {
  const carton = id === undefined || id === world.load?.id ? undefined : world.cartons.get(id);
  const slot = carton && slotAt(world.site, carton);
  return slot ? findingsIn(world, [slot], looksIn(steps)).filter(differs) : [];
}

/** A task is `verified` by its evidence, never by its planner. */
export function taskEnding(world: World, task: Task, steps: readonly Step[], said: Conclusion | Ending): TaskEnding {
  const begun = steps.filter(({ outcome }) => outcome !== 'refused');
  const supported = supportedEnding(world, task, begun);
  if (supported.outcome === 'verified') return supported;
  const ending =
    'outcome' in said ? said : said.end === 'done' ? supported : { outcome: said.end, reason: said.reason };
  const findings = findingsAt(world, task.carton, begun);
  if (findings.length > 0) return withFindings(ending, findings);
  return supported.discrepancies ? { ...ending, discrepancies: supported.discrepancies } : ending;
}
