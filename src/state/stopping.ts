import type { Effect } from '../../adapters/ports/robot.ts';
import { stoppingDistance } from '../../safety/plan/brakes.ts';
import type { RobotSpec } from '../../safety/schema/site.ts';

export type Stop = NonNullable<Effect['stop']>;

/** What the measurement itself may add to a stop, in metres. */
export const STOP_NOISE = 0.02;

export function isLong({ speed, distance }: Stop, robot: RobotSpec): boolean {
  return distance > stoppingDistance(speed, robot) + STOP_NOISE;
}

/** As if the base had braked evenly from the moment that it was told to. */
export function decelerationOf({ speed, distance }: Stop): number {
  return (speed * speed) / (2 * distance);
}
