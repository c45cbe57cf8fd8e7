import { InputError } from '../../../adapters/input-error.ts';
import type { Profile } from '../../../adapters/ros/profile.ts';
import type { RosVersion } from '../../../adapters/ros/wire/dialect.ts';
import type { Dial } from '../../../adapters/ros/wire/socket.ts';

/** How the gate of one robot looks from outside. */
export interface GateSetting {
  version: RosVersion;
  /** The gate uses its topics' names, so that a client needs only another port. */
  profile: Profile;
  /** The robot's own rosbridge. The twin has none. */
  dial?: Dial;
}

export const VERDICTS = '/pickbridge/verdicts';

export const NAVIGATION = {
  1: { action: '/move_base', type: 'move_base_msgs/MoveBase', field: 'target_pose', topic: '/move_base_simple/goal' },
  2: { action: '/navigate_to_pose', type: 'nav2_msgs/NavigateToPose', field: 'pose', topic: '/goal_pose' },
} as const;

/** Names of this kind move things on any robot, whether the profile has them or not. */
const COMMANDING =
  /^\/(pickbridge|rosapi|rosbridge\w*|tf|tf_static|clock|initialpose)(\/|$)|cmd_vel|controller|\/_action\/|_parameters/;

function namesIn(value: unknown): string[] {
  if (typeof value === 'string') return value.startsWith('/') ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(namesIn) : [];
}

/** Nothing by which the bridge commands or senses the robot can be called harmless. */
export function requireHarmless(names: readonly string[], profile: Profile): void {
  const own = [...namesIn(profile), ...Object.values(NAVIGATION).flatMap(({ action, topic }) => [action, topic])];
  const name = names.find(
    (each) => COMMANDING.test(each) || own.some((used) => each === used || each.startsWith(`${used}/`)),
  );
  if (name)
    throw new InputError(
      `policy.harmless: ${name} can move the robot or fool its senses, so the gate cannot pass it on.`,
    );
}
