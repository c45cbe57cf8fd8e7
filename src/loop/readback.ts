import type { Check } from '../../adapters/ports/planner.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import { poseAlong, poseGap } from '../../safety/geometry/motion.ts';
import { fromFrame, poseFromFrame } from '../../safety/geometry/plane.ts';
import { bodyShape, carryExtension, isGripping, loadPose, STOWED } from '../../safety/plan/body.ts';
import { bayOverhang } from '../../safety/plan/stroke.ts';
import type { Stroke, Terms } from '../../safety/plan/terms.ts';
import { AT_REST, ageLimit, isFresh } from '../../safety/rules/readiness.ts';
import type { ActionOf } from '../../safety/schema/action.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Bay, Carton, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Load, Snapshot } from '../../safety/schema/state.ts';
import { misattribution } from '../grounding/reading.ts';
import type { Observation, SeenCarton } from '../records/observation.ts';
import type { Prediction } from '../records/step.ts';
import { cartonGap, sightError } from '../world/cartons.ts';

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

const TOLERANCE = { carton: 0.05, joint: 0.02, height: 0.03, overhang: 0.01, scanFit: 0.008, rise: 0.006 } as const;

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

export function holds({ predicted, observed, tolerance }: Check): boolean {
  return observed !== null && Math.abs(Number(observed) - Number(predicted)) <= tolerance;
}

/** A reading counts only if it was taken after the action ended, and was fresh when it was noted. */
function fresh<S extends 'base' | 'arm' | 'camera'>({ site, terms, effect, after }: Evidence, sensor: S): Snapshot[S] {
  const reading = after.readings[sensor];
  const maxAge = ageLimit(sensor, site.policy.maxReadingAge);
  const isLater = reading && (!effect || reading.at > Math.max(terms.issuedAt, effect.endedAt));
  return isLater && isFresh(after.at - reading.at, maxAge) ? reading : undefined;
}

/** The camera's view of a carton, with the check that it is in view at all. */
function sight(evidence: Evidence, id: string): { check: Check; seen?: SeenCarton; pose?: Pose } {
  const base = fresh(evidence, 'base');
  const canSee = evidence.hasCamera && base && fresh(evidence, 'camera');
  const seen = canSee ? evidence.after.cartons.find((carton) => carton.id === id) : undefined;
  const inView = check(`${id} in view`, 'camera', true, canSee ? seen !== undefined : undefined);
  return seen && base ? { check: inView, seen, pose: poseFromFrame(base.pose, seen.pose) } : { check: inView };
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
  const arm = fresh(evidence, 'arm');
  return [
    check('gripper holding', 'encoders', isHolding, arm && isGripping(arm)),
    check('arm extension (m)', 'encoders', extension, arm?.extension, isHolding ? TOLERANCE.joint : STOWED),
  ];
}

function onDeck(evidence: Evidence, load: Load): Check[] {
  const { robot, terms } = evidence;
  const extension = carryExtension(robot, load);
  const pose = poseFromFrame(terms.start as Pose, loadPose(robot, load, extension));
  return [...armAt(evidence, extension, true), ...cartonAt(evidence, { ...load, pose })];
}

function weighed({ prediction: { weight }, effect }: Evidence): Check[] {
  const touch = effect?.touch;
  if (weight === undefined || !touch?.gripped || !touch.moved || touch.moved < 0.001) return [];
  return [{ ...check('weight (N)', 'force', weight, touch.force, 2 + 0.15 * weight), binding: false }];
}

function baseChecks(evidence: Evidence): Check[] {
  const { site, robot, terms, after } = evidence;
  const last = terms.legs.at(-1);
  const goal = last ? poseAlong(last.motion, 1) : (terms.start as Pose);
  const base = fresh(evidence, 'base');
  const gap = base && poseGap(base.pose, goal, bodyShape(robot, undefined, 0).radius);
  const checks = [check('robot off its predicted pose (m)', 'localization', 0, gap, site.policy.monitor.corridor)];
  // Odometry may only echo the commands. The scan cannot, wherever it has anything to see.
  if (after.scanFit) {
    const worse = Math.max(0, after.scanFit.here - after.scanFit.atStart);
    checks.push(check('scan fits the new pose worse than the old (m)', 'scan', 0, worse, TOLERANCE.scanFit));
  } else if (!after.readings.scan) {
    checks.push(check('scan at the new pose', 'scan', true, undefined));
  }
  return checks;
}

function probeChecks(evidence: Evidence, action: ActionOf<'probe'>, stroke: Stroke): Check[] {
  const { terms, prediction, effect } = evidence;
  const target = stroke.target as Carton;
  const touch = effect?.touch;
  const isLift = action.kind === 'lift';
  const predicted = Math.min(prediction.moved ?? action.distance, action.distance);
  const checks = [
    check(`reading is of this probe of ${target.id}`, 'encoders', true, effect && !misattribution(target.id, effect)),
    isLift ? check('gripped', 'encoders', true, touch?.gripped) : check('contact felt', 'encoders', true, touch?.felt),
    check(`${target.id} moved (m)`, 'encoders', predicted, touch?.moved, Math.max(0.0004, action.distance / 4)),
  ];
  // That a carton stays put shows something only if it was really pushed.
  if (predicted < action.distance / 2) {
    checks.push(check('force applied (N)', 'force', action.maxForce, touch?.force, 2 + 0.2 * action.maxForce));
  }
  if (isLift) checks.push(check(`${target.id} seen to rise (m)`, 'camera', predicted, touch?.seenRise, TOLERANCE.rise));
  const [x, y] = fromFrame([0, 0, (terms.start as Pose)[2]], [isLift ? 0 : predicted, 0]);
  const pose: Pose = [target.pose[0] + x, target.pose[1] + y, target.pose[2]];
  return [...checks, ...armAt(evidence, 0, false), ...cartonAt(evidence, { ...target, pose }), ...weighed(evidence)];
}

function placeChecks(evidence: Evidence, action: ActionOf<'place'>, stroke: Stroke): Check[] {
  const { site, robot, terms } = evidence;
  const load = stroke.load as Load;
  const bay = site.bays.find(({ id }) => id === action.bay) as Bay;
  const goal = poseFromFrame(terms.start as Pose, loadPose(robot, load, stroke.contact));
  const checks = [...armAt(evidence, 0, false), ...cartonAt(evidence, { ...load, pose: goal })];
  const { seen, pose } = sight(evidence, load.id);
  if (!seen || !pose) return checks;
  const outside = Math.max(0, bayOverhang(bay, { pose, size: load.size }));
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
  return cartonAt(evidence, { ...carton, size: seen.size }, TOLERANCE.carton + sightError(seen));
}

/** Holds fresh readings against what the action should have brought about. A robot's own word counts for nothing. */
export function readBack(evidence: Evidence): Check[] {
  const { terms, effect } = evidence;
  const { action } = terms;
  const stroke = terms.stroke as Stroke;
  switch (action.type) {
    case 'navigate':
    case 'jog':
      return baseChecks(evidence);
    case 'inspect':
      return inspectChecks(evidence, action);
    case 'probe':
      return probeChecks(evidence, action, stroke);
    case 'pick':
      return [...onDeck(evidence, stroke.load as Load), ...weighed(evidence)];
    case 'place':
      return placeChecks(evidence, action, stroke);
    case 'retract':
      return stroke.load ? onDeck(evidence, stroke.load) : armAt(evidence, 0, false);
    case 'selfCheck':
      if (action.subject !== 'arm') return [check('faulty sensors', 'link', 0, effect?.faultySensors?.length)];
      return [
        check('arm made its stroke', 'encoders', true, effect && (effect.armTravel ?? 0) >= stroke.reach - STOWED),
        ...armAt(evidence, 0, false),
      ];
    case 'stop':
      return [check('speed (m/s)', 'localization', 0, fresh(evidence, 'base')?.speed, AT_REST.speed)];
  }
}
