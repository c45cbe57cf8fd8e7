import type { Connection } from '../connection.ts';
import { isStamped, type Navigation, STACKS } from '../navigation-profile.ts';
import { shortType, TYPES } from '../wire/dialect.ts';

export interface StackFault {
  code: string;
  message: string;
  remedy: string;
}

/** What would keep the stack's velocity from the monitor, or let it reach the base another way. */
export async function stackFault(connection: Connection, navigation: Navigation): Promise<StackFault | undefined> {
  const { stack, velocity } = navigation;
  const { profile } = connection.options;
  const { version = STACKS[stack].version } = connection.sensors;
  if (version !== STACKS[stack].version) {
    const message = `the profile names ${stack}, but the robot runs ROS ${version}`;
    return { code: 'navigation.version', message, remedy: 'Correct navigation.stack' };
  }
  const remap = `Remap the cmd_vel of ${stack} to a topic that the base does not hear, and give it as navigation.velocity`;
  const output = (profile.guard && connection.guard.status?.output) || profile.base.command;
  if (velocity === output)
    return { code: 'navigation.bypass', message: `${velocity} leads straight to the base`, remedy: remap };
  const [steering, driving] = await Promise.all(
    [velocity, output].map((topic) => connection.rosapi.nodesOf(topic, 'publishers')),
  );
  if (steering?.length === 0)
    return { code: 'navigation.silent', message: `nothing publishes on ${velocity}`, remedy: remap };
  const both = steering?.find((node) => driving?.includes(node));
  if (both) return { code: 'navigation.bypass', message: `${both} also publishes on ${output}`, remedy: remap };
  const actual = connection.topics?.get(velocity);
  const expected = isStamped(navigation) ? TYPES.twistStamped : TYPES.twist;
  if (!actual || shortType(actual) === expected) return undefined;
  const remedy = actual.includes('/Twist') ? `Set navigation.stamped to ${!isStamped(navigation)}` : remap;
  return { code: 'navigation.type', message: `${velocity} is ${actual}, but the profile expects ${expected}`, remedy };
}
