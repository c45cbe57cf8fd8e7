import { boxOf, poseFromFrame, poseIntoFrame, rectangle } from '../../safety/geometry/plane.ts';
import { fingertip, frontEdge, isGripping, loadPose } from '../../safety/plan/body.ts';
import { RAISE, SEARCH } from '../../safety/plan/stroke.ts';
import type { Terms } from '../../safety/plan/terms.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Load } from '../../safety/schema/state.ts';
import type { Observation } from '../records/observation.ts';

type Custody = Pick<Observation, 'load' | 'setDown'>;

/** Whether a pick got far enough that the carton must be in the gripper: past where the pads would have slipped off. */
function hasLifted({ action, stroke }: Terms, arm: { lift: number; extension: number }): boolean {
  if (action.type !== 'pick' || !stroke) return false;
  return arm.lift >= stroke.height + 0.85 * RAISE || arm.extension < stroke.contact - 2 * SEARCH;
}

/**
 * What the gripper holds, from what it held before, the action since, and the readings. A load that is no longer
 * gripped and is not seen anywhere stays the load, so that the authority stops all motion until a person has found it.
 */
export function custodyAfter(
  robot: RobotSpec,
  before: Load | undefined,
  terms: Terms | undefined,
  { readings: { arm, base }, cartons }: Pick<Observation, 'readings' | 'cartons'>,
): Custody {
  const unchanged = before ? { load: before } : {};
  if (!arm) return unchanged;
  const load = before ?? (terms && isGripping(arm) && hasLifted(terms, arm) ? terms.stroke?.load : undefined);
  if (!load) return {};

  const seen = cartons.find(({ id }) => id === load.id);
  if (isGripping(arm)) {
    return { load: seen ? { ...load, grasp: poseIntoFrame(fingertip(robot, arm.extension), seen.pose) } : load };
  }
  if (seen && base && boxOf(rectangle(seen.pose, seen.size)).minX >= frontEdge(robot)) {
    return {
      setDown: { id: load.id, pose: poseFromFrame(base.pose, seen.pose), elevation: Math.max(0, seen.elevation) },
    };
  }
  if (!seen && terms?.action.type === 'place' && terms.stroke && terms.start) {
    const pose = poseFromFrame(terms.start, loadPose(robot, load, terms.stroke.contact));
    return { setDown: { id: load.id, pose, elevation: terms.stroke.height } };
  }
  return unchanged;
}
