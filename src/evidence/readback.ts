import type { Check } from '../../adapters/ports/planner.ts';
import { holds } from '../../adapters/ports/planner.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import { poseAlong, poseGap } from '../../safety/geometry/motion.ts';
import { fromFrame, poseFromFrame } from '../../safety/geometry/plane.ts';
import { moved, poseErrorOf, soundPose } from '../../safety/localization/doubt.ts';
import {
  bodyShape,
  carryExtension,
  isGripping,
  loadPose,
  SEEN_STOWED,
  STOWED,
  seenExtension,
} from '../../safety/plan/body.ts';
import { type CorridorLeg, isCorridor, offLine } from '../../safety/plan/corridor.ts';
import { unstowedJoint } from '../../safety/plan/own-arm.ts';
import { cartonGap } from '../../safety/plan/stroke.ts';
import {
  type HandledCarton,
  isFor,
  type Stroke,
  type SweepTerms,
  type Terms,
  type TermsOf,
} from '../../safety/plan/terms.ts';
import { AT_REST, ageLimit, isFresh } from '../../safety/rules/readiness.ts';
import type { ActionOf } from '../../safety/schema/action.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { OwnArm } from '../../safety/schema/own-arm.ts';
import type { Bay, Carton, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Fit, Load, Snapshot } from '../../safety/schema/state.ts';
import { bayNamed, ON_SHELF } from '../../safety/space/racks.ts';
import type { Observation, SeenCarton } from '../log/records/observation.ts';
import type { Prediction } from '../log/records/step.ts';
import { sightError, sightedOverhang } from '../state/cartons.ts';
import { misattribution } from '../state/grounding/reading.ts';

/** All that the outcome of an action rests on. Every part of it is in the log, so the audit can work it out again. */
export interface Evidence {
  site: Site;
  robot: RobotSpec;
  hasCamera: boolean;
  terms: Terms;
  prediction: Prediction;
  /** Absent after a crash. */
  effect: Effect | undefined;
  after: Observation;
}

const TOLERANCE = { carton: 0.05, joint: 0.02, height: 0.03, overhang: 0.01, rise: 0.006 } as const;
/** What two fits of a robot that has stood may differ by, and the share of a drive by which scans may misjudge it. */
const MOTION = { noise: 0.012, share: 0.02 } as const;
/** In newtons: above the force sensor's noise, and below what stops the feeling finger. */
const PRESSED = 2;

type Observed = Check['observed'] | undefined;

function check(
  quantity: string,
  source: Check['source'],
  predicted: Check['predicted'],
  observed: Observed,
  tolerance = 0,
): Check {
  return { quantity, source, predicted, observed: observed ?? null, tolerance, binding: true };
}

/** Says on the receipt that something was not measured, where `verified` does not depend on it. */
function unchecked(quantity: string, source: Check['source']): Check {
  return { ...check(quantity, source, true, undefined), binding: false };
}

const isNotBelied = (each: Check): boolean => each.observed === null || holds(each);

/** Whether the scan says otherwise than localization. It is asked for a second opinion only where the first holds. */
export function isBeliedByScan(checks: readonly Check[]): boolean {
  return checks.some((each) => each.source === 'scan' && !isNotBelied(each));
}

/** A reading counts only if it was taken after the action ended, and was fresh when it was noted. */
function fresh<S extends 'base' | 'arm' | 'ownArm' | 'force' | 'camera'>(
  { site, terms, effect, after }: Evidence,
  sensor: S,
): Snapshot[S] {
  const reading = after.readings[sensor];
  const maxAge = ageLimit(sensor, site.policy.maxReadingAge);
  const isLater = reading && (!effect || reading.at > Math.max(terms.issuedAt, effect.endedAt));
  return isLater && isFresh(after.at - reading.at, maxAge) ? reading : undefined;
}

/** The fit of a scan that was taken after the action ended. A contradiction stands, whenever it was found. */
function freshFit({ terms, effect, after }: Evidence): Fit | undefined {
  const { fit } = after.readings;
  const isLater = fit?.status === 'fits' && (!effect || fit.at > Math.max(terms.issuedAt, effect.endedAt));
  return isLater || fit?.status === 'contradicted' ? fit : undefined;
}

export const POSE_FITS = 'pose fits the scan';
export const FINGER_PRESSED = 'finger pressed';
export const ARM_SEEN = 'arm seen at its stroke (m)';

/** Every place on the map that a check speaks of is known through the pose. */
function poseChecks(evidence: Evidence): Check[] {
  const fit = freshFit(evidence);
  if (fit?.status !== 'fits') return [check(POSE_FITS, 'scan', true, fit && false)];
  if (fit.pinned === 0) return [unchecked('the pose against the map', 'scan')];
  const fits = check(POSE_FITS, 'scan', true, true);
  return fit.pinned === 2 ? [fits] : [fits, unchecked('the position along the aisle against the map', 'scan')];
}

/** The camera's view of a carton, with the check that it is in view at all. */
function sight(evidence: Evidence, id: string): { check: Check; seen?: SeenCarton; pose?: Pose } {
  const base = fresh(evidence, 'base');
  const canSee = evidence.hasCamera && base && fresh(evidence, 'camera');
  const seen = canSee ? evidence.after.cartons.find((carton) => carton.id === id) : undefined;
  const inView = check(`${id} in view`, 'camera', true, canSee ? seen !== undefined : undefined);
  const from = soundPose(evidence.after.readings);
  return { check: inView, seen, pose: seen && from && poseFromFrame(from, seen.pose) };
}

function cartonAt(
  evidence: Evidence,
  carton: Pick<Carton, 'id' | 'pose' | 'size'>,
  tolerance: number = TOLERANCE.carton,
): Check[] {
  const { check: inView, pose } = sight(evidence, carton.id);
  return [
    inView,
    ...(pose
      ? [check(`${carton.id} off its predicted pose (m)`, 'camera', 0, cartonGap(pose, carton), tolerance)]
      : []),
  ];
}

function armAt(evidence: Evidence, extension: number, isHolding: boolean): Check[] {
  const [arm, camera] = [fresh(evidence, 'arm'), fresh(evidence, 'camera')];
  const seenOut = seenExtension(evidence.robot, camera);
  return [
    check('gripper holding', 'encoders', isHolding, arm && isGripping(arm)),
    check('arm extension (m)', 'encoders', extension, arm?.extension, isHolding ? TOLERANCE.joint : STOWED),
    ...(seenOut > 0 ? [check('arm seen out (m)', 'camera', 0, seenOut, SEEN_STOWED)] : []),
  ];
}

function onDeck(evidence: Evidence, start: Pose, load: Load): Check[] {
  const { robot } = evidence;
  const extension = carryExtension(robot, load);
  const pose = poseFromFrame(start, loadPose(robot, load, extension));
  return [...armAt(evidence, extension, true), ...cartonAt(evidence, { ...load, pose })];
}

function weighed({ prediction: { weight }, effect }: Evidence): Check[] {
  const touch = effect?.touch;
  if (weight === undefined || !touch?.gripped || !touch.moved || touch.moved < 0.001) return [];
  return [{ ...check('weight (N)', 'force', weight, touch.force, 2 + 0.15 * weight), binding: false }];
}

/** Odometry may only echo the commands, and localization may follow it. The scan cannot. */
function motionChecks({ robot }: Evidence, { motion, disputed }: Fit): Check[] {
  const { travel, seen, gap, error } = motion;
  const tolerance = MOTION.noise + error + Math.min(travel / 2, 2 * robot.poseError + MOTION.share * travel);
  const isMeasured = seen > 0 || travel <= MOTION.noise;
  return [
    check('motion that the scans do not bear out (m)', 'scan', 0, isMeasured ? gap : undefined, tolerance),
    ...(isMeasured && seen < travel / 2 && travel > tolerance
      ? [unchecked('most of the way against the scans', 'scan')]
      : []),
    // On a drive of a few centimetres, the tolerance alone would also pass a robot that has stood still.
    ...(gap <= tolerance && gap > Math.max(travel / 2, 1.5 * MOTION.noise)
      ? [check('motion that the scans can tell from standing', 'scan', true, undefined)]
      : []),
    // Either may be the one that is wrong, so this settles nothing.
    ...(disputed > 1.5 * robot.poseError
      ? [check('position where the wheels and localization disagree', 'scan', true, undefined)]
      : []),
  ];
}

function baseChecks(evidence: Evidence, terms: TermsOf<'navigate' | 'jog'>): Check[] {
  const { site, robot } = evidence;
  const { corridor } = site.policy.monitor;
  const last = terms.legs.at(-1);
  const goal = last ? poseAlong(last.motion, 1) : terms.start;
  const [base, fit] = [fresh(evidence, 'base'), freshFit(evidence)];
  const missBy = (pose: Pose): number => poseGap(pose, goal, bodyShape(robot, undefined, 0).radius);
  const checks = [
    check('robot off its predicted pose (m)', 'localization', 0, base && missBy(base.pose), corridor),
    ...poseChecks(evidence),
  ];
  if (!base || fit?.status !== 'fits') return checks;
  const miss = missBy(moved(base.pose, fit.offset));
  const byScan = check(
    'robot off its predicted pose, by the scan (m)',
    'scan',
    0,
    miss,
    corridor + Math.max(poseErrorOf(robot, fit), fit.error),
  );
  return [...checks, ...(fit.pinned > 0 && checks.every(isNotBelied) ? [byScan] : []), ...motionChecks(evidence, fit)];
}

/** Nobody knows beforehand where a steered jog ends. It must be inside its corridor, and have moved as it was told. */
function steeredChecks(evidence: Evidence, leg: CorridorLeg): Check[] {
  const [base, fit] = [fresh(evidence, 'base'), freshFit(evidence)];
  const outside =
    base && Math.max(0, offLine(leg, fit?.status === 'fits' ? moved(base.pose, fit.offset) : base.pose) - leg.corridor);
  const checks = [
    check('robot outside its corridor (m)', 'localization', 0, outside, evidence.site.policy.monitor.corridor),
    ...poseChecks(evidence),
  ];
  if (fit?.status !== 'fits') return checks;
  const told = evidence.effect?.commanded;
  const hasObeyed = told === undefined ? undefined : fit.motion.travel >= told / 2 - MOTION.noise;
  return [
    ...checks,
    check('robot moved as it was told', 'localization', true, hasObeyed),
    ...motionChecks(evidence, fit),
  ];
}

function gripChecks({ effect }: Evidence): Check[] {
  return effect && effect.peak.grip === undefined ? [unchecked('the grip force', 'force')] : [];
}

function probeChecks(evidence: Evidence, { action, start, stroke: { target } }: TermsOf<'probe'>): Check[] {
  const { prediction, effect } = evidence;
  const touch = effect?.touch;
  const isLift = action.kind === 'lift';
  const predicted = Math.min(prediction.moved ?? action.distance, action.distance);
  const checks = [
    check(`reading is of this probe of ${target.id}`, 'encoders', true, effect && !misattribution(target.id, effect)),
    isLift ? check('gripped', 'encoders', true, touch?.gripped) : check('contact felt', 'encoders', true, touch?.felt),
    check(`${target.id} moved (m)`, 'encoders', predicted, touch?.moved, Math.max(0.0004, action.distance / 4)),
  ];
  // A finger that stalls in free air and then goes on reads just like one that has pushed a carton.
  if (!isLift && touch?.felt && action.maxForce > PRESSED)
    checks.push(check(FINGER_PRESSED, 'force', true, touch.force === undefined ? undefined : touch.force >= PRESSED));
  // That a carton stays put shows something only if it was really pushed.
  if (predicted < action.distance / 2) {
    checks.push(check('force applied (N)', 'force', action.maxForce, touch?.force, 2 + 0.2 * action.maxForce));
  }
  if (isLift) checks.push(check(`${target.id} seen to rise (m)`, 'camera', predicted, touch?.seenRise, TOLERANCE.rise));
  const [x, y] = fromFrame([0, 0, start[2]], [isLift ? 0 : predicted, 0]);
  const pose: Pose = [target.pose[0] + x, target.pose[1] + y, target.pose[2]];
  return [...checks, ...armAt(evidence, 0, false), ...cartonAt(evidence, { ...target, pose }), ...weighed(evidence)];
}

function placeChecks(evidence: Evidence, { action, start, stroke }: TermsOf<'place'>): Check[] {
  const pose = poseFromFrame(start, loadPose(evidence.robot, stroke.load, stroke.contact));
  return [...armAt(evidence, 0, false), ...cartonInBay(evidence, action, { ...stroke.load, pose })];
}

function cartonInBay(
  evidence: Evidence,
  action: ActionOf<'place'>,
  load: Pick<Carton, 'id' | 'pose' | 'size'>,
): Check[] {
  const bay = bayNamed(evidence.site, action.bay) as Bay;
  const checks = cartonAt(evidence, load);
  const { seen, pose } = sight(evidence, load.id);
  if (!seen || !pose) return checks;
  const outside = Math.max(0, sightedOverhang(bay, { ...seen, size: load.size }, evidence.after.readings));
  return [
    ...checks,
    check(`${load.id} outside ${bay.id} (m)`, 'camera', 0, outside, TOLERANCE.overhang),
    check(`${load.id} height (m)`, 'camera', bay.elevation, seen.elevation, TOLERANCE.height),
  ];
}

function inspectChecks(evidence: Evidence, { target }: ActionOf<'inspect'>): Check[] {
  const { check: inView, seen } = sight(evidence, target);
  const { carton } = evidence.prediction;
  if (!seen || carton?.id !== target) return [inView];
  const [base, fit] = [fresh(evidence, 'base'), freshFit(evidence)];
  const [believed, tolerance] = [{ ...carton, size: seen.size }, TOLERANCE.carton + sightError(seen)];
  const checks = cartonAt(evidence, believed, tolerance);
  if (carton.elevation !== undefined)
    checks.push(check(`${target} height (m)`, 'camera', carton.elevation, seen.elevation, ON_SHELF + sightError(seen)));
  if (!base || fit?.status !== 'fits' || !checks.every(isNotBelied)) return checks;
  const miss = cartonGap(poseFromFrame(moved(base.pose, fit.offset), seen.pose), believed) + fit.disputed;
  return [
    ...checks,
    check(`${target} off its predicted pose, by the scan (m)`, 'scan', 0, miss, tolerance + fit.error),
  ];
}

function strokeChecks(evidence: Evidence, { reach }: Stroke): Check[] {
  const { effect } = evidence;
  return [
    check('arm made its stroke', 'encoders', true, effect && (effect.armTravel ?? 0) >= reach - STOWED),
    check(ARM_SEEN, 'camera', reach, effect?.seenReach, TOLERANCE.joint),
    ...armAt(evidence, 0, false),
  ];
}

/** In radians or metres. Joints that have moved less are stuck, or the arm has done nothing. */
const JOINT_TRAVEL = 0.03;

/** The robot's own arm must be stowed, and each sensor that the profile names must agree on whether it holds a load. */
function ownArmAt(evidence: Evidence, arm: OwnArm, isLoaded: boolean): Check[] {
  const [reading, force] = [fresh(evidence, 'ownArm'), fresh(evidence, 'force')];
  const { load, weight } = arm.evidence;
  return [
    check('arm stowed', 'encoders', true, reading && !unstowedJoint(arm, reading.joints, isLoaded)),
    ...(load ? [check('gripper holding', 'load', isLoaded, reading?.isLoaded)] : []),
    ...(weight ? [check('a weight on the gripper', 'force', isLoaded, force && force.lift >= weight)] : []),
    ...(evidence.after.readings.force ? [] : [unchecked("the arm's force", 'force')]),
  ];
}

/** What the camera does show counts against a carton, even where the profile does not ask it to show anything. */
function carriedChecks(evidence: Evidence, { start, sweep }: SweepTerms, carton: HandledCarton): Check[] {
  const [x, y, z] = sweep.arm.carry;
  const { seen } = sight(evidence, carton.id);
  const other = evidence.after.load?.id ?? carton.id;
  const pose = poseFromFrame(start, [x, y, carton.pose[2]]);
  return [
    ...(seen || sweep.arm.evidence.detections ? cartonAt(evidence, { ...carton, pose }) : []),
    ...(seen ? [check(`${carton.id} height (m)`, 'camera', z, seen.elevation, TOLERANCE.height)] : []),
    ...(other === carton.id ? [] : [check(`${other} on the robot`, 'camera', false, true)]),
  ];
}

/** A load sensor or a weight shows that something is held, and never what. */
function identityChecks(evidence: Evidence, { evidence: counts }: OwnArm, id: string): Check[] {
  const code = fresh(evidence, 'ownArm')?.barcode;
  if (counts.barcode)
    return [check(`${id} read in the gripper`, 'barcode', true, code === undefined ? undefined : code === id)];
  return counts.detections ? [] : [check(`${id} is what is held`, 'camera', true, undefined)];
}

function sweepChecks(evidence: Evidence, terms: SweepTerms): Check[] {
  const { action, start, sweep } = terms;
  const { arm, carton, endsLoaded } = sweep;
  const { effect, after } = evidence;
  // A stow may bring a carton with it that no sensor had shown in the gripper.
  if (!carton || (action.type === 'retract' && !endsLoaded)) return ownArmAt(evidence, arm, after.load !== undefined);
  const stowed = ownArmAt(evidence, arm, endsLoaded);
  if (action.type === 'retract') return [...stowed, ...carriedChecks(evidence, terms, carton)];
  const hasMoved = effect && Object.values(effect.joints ?? {}).some(([least, most]) => most - least > JOINT_TRAVEL);
  return [
    check('arm moved', 'encoders', true, hasMoved),
    ...stowed,
    ...(action.type === 'place'
      ? cartonInBay(evidence, action, { ...carton, pose: poseFromFrame(start, carton.pose) })
      : [...carriedChecks(evidence, terms, carton), ...identityChecks(evidence, arm, carton.id)]),
    ...poseChecks(evidence),
  ];
}

/** Holds fresh readings against what the action should have brought about. A robot's own word counts for nothing. */
export function readBack(evidence: Evidence): Check[] {
  const { terms, effect } = evidence;
  if (terms.sweep) return sweepChecks(evidence, terms);
  if (isFor(terms, 'jog') && isCorridor(terms.legs[0])) return steeredChecks(evidence, terms.legs[0]);
  if (isFor(terms, 'navigate', 'jog')) return baseChecks(evidence, terms);
  if (isFor(terms, 'inspect')) return [...inspectChecks(evidence, terms.action), ...poseChecks(evidence)];
  if (isFor(terms, 'probe')) return [...probeChecks(evidence, terms), ...poseChecks(evidence)];
  if (isFor(terms, 'place')) return [...placeChecks(evidence, terms), ...poseChecks(evidence)];
  if (isFor(terms, 'pick')) {
    const deck = onDeck(evidence, terms.start, terms.stroke.load);
    return [...deck, ...weighed(evidence), ...gripChecks(evidence), ...poseChecks(evidence)];
  }
  if (isFor(terms, 'retract')) {
    const { load } = terms.stroke;
    return load ? [...onDeck(evidence, terms.start, load), ...poseChecks(evidence)] : armAt(evidence, 0, false);
  }
  if (terms.stroke) return strokeChecks(evidence, terms.stroke);
  if (terms.action.type === 'selfCheck') return [check('faulty sensors', 'link', 0, effect?.faultySensors?.length)];
  return [check('speed (m/s)', 'localization', 0, fresh(evidence, 'base')?.speed, AT_REST.speed)];
}
