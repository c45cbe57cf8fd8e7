import type { RobotSpec } from '../schema/site.ts';
import type { State } from '../schema/state.ts';

/** The robot with the brakes that it has shown, if those are weaker than the site says. The same wheels stop a turn. */
export function braked(robot: RobotSpec, { braking = Infinity }: Pick<State, 'braking'>): RobotSpec {
  if (braking >= robot.braking) return robot;
  return { ...robot, braking, turnBraking: (robot.turnBraking * braking) / robot.braking };
}

export function stoppingDistance(speed: number, { reaction, braking }: RobotSpec): number {
  return speed * reaction + (speed * speed) / (2 * braking);
}

export function speedToStopWithin(distance: number, { reaction, braking }: RobotSpec): number {
  return braking * (Math.sqrt(reaction * reaction + (2 * distance) / braking) - reaction);
}
