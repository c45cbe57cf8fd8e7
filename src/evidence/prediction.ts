import { actionIn } from '../../adapters/ports/action-in.ts';
import { type Forecast, forecastSchema } from '../../adapters/ports/planner.ts';
import { poseAlong } from '../../safety/geometry/motion.ts';
import { fromFrame, poseFromFrame } from '../../safety/geometry/plane.ts';
import { carryExtension, loadPose } from '../../safety/plan/body.ts';
import { courseOf } from '../../safety/plan/course.ts';
import { ownPlacement } from '../../safety/plan/own-arm.ts';
import { approachOf, placementOf, spotIn } from '../../safety/plan/stroke.ts';
import type { Action } from '../../safety/schema/action.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Snapshot, State } from '../../safety/schema/state.ts';
import { bayNamed, slotAt } from '../../safety/space/racks.ts';
import type { Prediction } from '../log/records/step.ts';
import { weightOf } from '../state/cartons.ts';
import { DEFAULT_CONFIDENCE } from '../state/experience/calibration.ts';
import type { World } from '../state/world.ts';

function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  return typeof value !== 'object' || (value !== null && Object.values(value).every(isFiniteThroughout));
}

function follows(action: Action, site: Site, robot: RobotSpec, state: State, base: Pose): Prediction {
  const { ownArm } = state.abilities;
  if (action.type === 'jog' && action.corridor) return {};
  if (action.type === 'navigate' || action.type === 'jog') {
    const last = courseOf(action, base).at(-1);
    return { robot: last ? poseAlong(last.motion, 1) : base };
  }
  if (action.type === 'place') {
    const bay = bayNamed(site, action.bay);
    if (!bay || !state.load) return {};
    const goal = action.pose ?? spotIn(bay, base[2], state.load);
    const pose = ownArm
      ? ownPlacement(robot, ownArm, base, state.load, goal)
      : placementOf(robot, base, state.load, bay, goal).pose;
    return { carton: { id: state.load.id, pose } };
  }
  const target = 'target' in action ? state.cartons.find(({ id }) => id === action.target) : undefined;
  if (!target) return {};
  const weight = target.mass === undefined ? {} : { weight: weightOf(target.mass) };
  const carton = { id: target.id, pose: target.pose };
  if (action.type === 'probe') return { carton, moved: action.distance, ...(action.kind === 'lift' && weight) };
  if (action.type !== 'pick')
    return { carton: slotAt(site, target) ? { ...carton, elevation: target.elevation } : carton };
  if (ownArm) {
    const [x, y] = fromFrame(base, [ownArm.carry[0], ownArm.carry[1]]);
    return { carton: { ...carton, pose: [x, y, target.pose[2]] }, ...weight };
  }
  const { load } = approachOf(robot, base, target);
  return {
    carton: { ...carton, pose: poseFromFrame(base, loadPose(robot, load, carryExtension(robot, load))) },
    ...weight,
  };
}

/** What follows from the action alone. It is empty for one that cannot be carried out. */
export function consequenceOf(proposed: unknown, { site, robot }: World, state: State): Prediction {
  const action = actionIn(proposed);
  const base = state.readings.base?.pose;
  const consequence = action && base ? follows(action, site, robot, state, base) : {};
  return isFiniteThroughout(consequence) ? consequence : {};
}

/**
 * What a proposal says will happen. Where the robot and the carton end up follows from the action, so a planner cannot
 * predict its way to `verified`. It may only say how far a probe will move a carton, what that weighs, and how sure it is.
 */
export function predictionOf(
  proposed: unknown,
  forecast: Forecast | undefined,
  world: World,
  readings: Snapshot,
): Prediction {
  const action = actionIn(proposed);
  if (!action) return {};
  const stated = {
    ...consequenceOf(action, world, world.state(readings)),
    ...(forecast && forecastSchema.safeParse(forecast).data),
  };
  const confidence = stated.confidence ?? DEFAULT_CONFIDENCE;
  return { ...stated, confidence, corrected: world.grounding.experience.corrected(confidence, action, stated) };
}
