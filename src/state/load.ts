import { boxOf, poseFromFrame, poseIntoFrame, rectangle } from '../../safety/geometry/plane.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { fingertip, frontEdge, isGripping, loadPose } from '../../safety/plan/body.ts';
import { isOtherSize, RAISE, SEARCH } from '../../safety/plan/stroke.ts';
import type { Terms } from '../../safety/plan/terms.ts';
import type { Abilities } from '../../safety/schema/abilities.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Load } from '../../safety/schema/state.ts';
import type { Observation, SeenCarton } from '../log/records/observation.ts';
import { cartonAtFingertip } from './fingertip.ts';
import { ownCustodyAfter } from './own-load.ts';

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
  { ownArm }: Abilities,
  before: Load | undefined,
  terms: Terms | undefined,
  { readings, cartons }: Pick<Observation, 'readings' | 'cartons'>,
): Custody {
  if (ownArm) return ownCustodyAfter(robot, ownArm, before, terms, { readings, cartons });
  const { arm } = readings;
  const base = soundPose(readings);
  const unchanged = before ? { load: before } : {};
  if (!arm) return unchanged;
  const load = before ?? (terms && isGripping(arm) && hasLifted(terms, arm) ? terms.stroke?.load : undefined);
  if (!load) return {};

  const seen = cartons.find(({ id }) => id === load.id);
  if (isGripping(arm)) {
    // A pick lifts only what the camera has shown between the pads, so without a sight of it now, that still holds.
    const held = cartonAtFingertip(robot, { ...arm, cartons }, load.id) ?? seen;
    if (!held) return { load };
    const size = held.id !== load.id || isOtherSize(held, load) ? held.size : load.size;
    const height = held.id === load.id ? load.height : undefined;
    return {
      load: {
        id: held.id,
        size,
        ...(height && { height }),
        grasp: poseIntoFrame(fingertip(robot, arm.extension), held.pose),
      },
    };
  }
  const isClear = ({ pose, size }: SeenCarton): boolean => boxOf(rectangle(pose, size)).minX >= frontEdge(robot);
  if (seen && base && isClear(seen)) {
    return {
      setDown: { id: load.id, pose: poseFromFrame(base, seen.pose), elevation: Math.max(0, seen.elevation) },
    };
  }
  if (
    (!seen || (readings.base && !base && isClear(seen))) &&
    terms?.action.type === 'place' &&
    terms.stroke &&
    terms.start
  ) {
    const pose = poseFromFrame(terms.start, loadPose(robot, load, terms.stroke.contact));
    return { setDown: { id: load.id, pose, elevation: terms.stroke.height } };
  }
  return unchanged;
}
