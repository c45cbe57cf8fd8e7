import { z } from 'zod';
import type { GripGoal } from '../../ports/link.ts';
import { type ArmProfile, jointPosition } from '../profile.ts';
import { ownerOf, type Rosapi } from '../rosapi.ts';
import { type RosVersion, TYPES } from '../wire/dialect.ts';

export type GripperType = typeof TYPES.gripper | typeof TYPES.parallelGripper;

/**
 * Kilted serves ParallelGripperCommand under the name that GripperCommand had, and rosapi tells no action's type.
 * Only the newer controller has a `max_velocity`.
 */
export async function findGripperType(rosapi: Rosapi, version: RosVersion, action: string): Promise<GripperType> {
  const speed = version === 2 ? await rosapi.parameter(2, ownerOf(action), 'max_velocity', z.number()) : undefined;
  return speed === undefined ? TYPES.gripper : TYPES.parallelGripper;
}

export async function gripperTypeOf(rosapi: Rosapi, version: RosVersion, arm: ArmProfile): Promise<GripperType> {
  if (arm.gripperType === undefined) return findGripperType(rosapi, version, arm.gripperAction);
  return `control_msgs/${arm.gripperType}`;
}

export function gripperGoal(type: GripperType, { gripper }: ArmProfile, { opening, force }: GripGoal): object {
  const position = jointPosition(gripper, opening);
  if (type === TYPES.gripper) return { command: { position, max_effort: force } };
  // Its controller drives one joint, and rejects a goal with more.
  return { command: { name: gripper.joints.slice(0, 1), position: [position], effort: [force] } };
}
