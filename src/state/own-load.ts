import { distance, poseFromFrame } from '../../safety/geometry/plane.ts';
import { Shape } from '../../safety/geometry/shape.ts';
import { soundPose } from '../../safety/localization/doubt.ts';
import { carried, holdReadings, isArmIn, loadAt } from '../../safety/plan/own-arm.ts';
import { isOtherSize } from '../../safety/plan/stroke.ts';
import type { Terms } from '../../safety/plan/terms.ts';
import type { OwnArm } from '../../safety/schema/own-arm.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';
import type { Load } from '../../safety/schema/state.ts';
import type { Observation, SeenCarton } from '../log/records/observation.ts';

/** A carton this near to where loads are carried, in the plane and in height, is with the robot. */
const ABOARD = { distance: 0.15, height: 0.05 } as const;

function isAboard(robot: RobotSpec, { carry: [x, y, z] }: OwnArm, { pose, elevation }: SeenCarton): boolean {
  const isCarried = distance(pose, [x, y]) <= ABOARD.distance && Math.abs(elevation - z) <= ABOARD.height;
  return isCarried || new Shape([robot.footprint]).covers([pose[0], pose[1]]);
}

/**
 * What the robot's own arm holds. The camera outranks the gripper's sensors, and those outrank the permit. What is held
 * and is not known stays no load, and a load that is gone unseen stays the load: either stops all motion.
 */
export function ownCustodyAfter(
  robot: RobotSpec,
  arm: OwnArm,
  before: Load | undefined,
  terms: Terms | undefined,
  { readings, cartons }: Pick<Observation, 'readings' | 'cartons'>,
): Pick<Observation, 'load' | 'setDown'> {
  const unchanged = before ? { load: before } : {};
  if (!readings.ownArm) return unchanged;
  const { joints, barcode } = readings.ownArm;
  const isIn = isArmIn(arm, joints);
  const holds = holdReadings(arm, readings);
  const [isHeld, isEmpty] = [holds.includes(true), holds.length > 0 && !holds.includes(true)];
  const handled = terms?.sweep?.carton;
  const expected = handled ? carried(robot, arm, handled, handled.pose) : before;
  const seen = cartons.find(({ id }) => id === expected?.id);
  const measured = (each: SeenCarton): Load =>
    loadAt(robot, expected?.id === each.id && !isOtherSize(each, expected) ? expected : each, each.pose);

  const aboard = [...(seen ? [seen] : []), ...cartons].find((each) => isAboard(robot, arm, each));
  if (aboard) return { load: measured(aboard) };
  if (!expected) return {};
  if (isHeld && !(seen && isIn)) {
    if (barcode !== undefined && barcode !== expected.id) return {};
    return { load: seen ? measured(seen) : expected };
  }
  if (!before) return {};

  const base = soundPose(readings);
  if (seen && base && (isIn || isEmpty))
    return { setDown: { id: seen.id, pose: poseFromFrame(base, seen.pose), elevation: Math.max(0, seen.elevation) } };
  if (isEmpty && isIn && terms?.action.type === 'place' && terms.sweep && handled)
    return { setDown: { id: before.id, pose: poseFromFrame(terms.start, handled.pose), elevation: handled.z } };
  return unchanged;
}
