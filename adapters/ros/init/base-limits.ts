import { z } from 'zod';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Rosapi } from '../rosapi.ts';
import type { RosVersion } from '../wire/dialect.ts';

export type BaseLimits = Partial<
  Pick<RobotSpec, 'maxSpeed' | 'maxTurnRate' | 'acceleration' | 'braking' | 'turnBraking'>
>;

const size = z.number().transform(Math.abs).pipe(z.number().positive());

/** The limits of a diff_drive_controller, if one of `nodes` is that. */
export async function readBaseLimits(rosapi: Rosapi, version: RosVersion, nodes: string[]): Promise<BaseLimits> {
  for (const node of nodes) {
    const limit = async (axis: string, kind: string, ...keys: string[]): Promise<number | undefined> => {
      for (const key of keys) {
        const value = await rosapi.parameter(version, node, `${axis}.${key}`, size);
        if (value === undefined) continue;
        // Newer releases have dropped this switch, and on ROS 1 it is off unless it is set.
        const isOn = await rosapi.parameter(version, node, `${axis}.has_${kind}_limits`, z.boolean());
        return (isOn ?? version === 2) ? value : undefined;
      }
      return undefined;
    };
    const maxSpeed = await limit('linear.x', 'velocity', 'max_velocity');
    if (maxSpeed === undefined) continue;
    const slowing = ['max_deceleration', 'min_acceleration', 'max_acceleration'];
    return {
      maxSpeed,
      maxTurnRate: await limit('angular.z', 'velocity', 'max_velocity'),
      acceleration: await limit('linear.x', 'acceleration', 'max_acceleration'),
      braking: await limit('linear.x', 'acceleration', ...slowing),
      turnBraking: await limit('angular.z', 'acceleration', ...slowing),
    };
  }
  return {};
}
