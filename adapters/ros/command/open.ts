import { randomUUID } from 'node:crypto';
import type { Connection } from '../connection.ts';
import { type Navigation, STACKS, stackAction } from '../navigation-profile.ts';
import { actionsOf } from '../own-arm/profile.ts';
import { type RosVersion, TYPES } from '../wire/dialect.ts';
import type { ActionClient } from './actions.ts';
import type { Commander, Report } from './commander.ts';
import { DirectCommander } from './direct.ts';
import { gripperTypeOf } from './gripper.ts';
import { GuardedCommander } from './guarded.ts';
import { type HaltOptions, HOLD_DEADLINE } from './halt.ts';
import { Ros1Action } from './ros1-action.ts';
import { Ros2Action } from './ros2-action.ts';
import { RosStack } from './stack.ts';
import { stackFault } from './stack-faults.ts';

/** Opens the sockets that commands need, and advertises their topics. A shadow link never comes here. */
export async function openCommander(connection: Connection, version: RosVersion, report: Report): Promise<Commander> {
  const { profile, clock, latest } = connection.options;
  const [commands, stops] = await Promise.all([connection.openChannel(), connection.openChannel()]);
  const shared = { profile, clock, latest, commands, stops, report, newId: randomUUID };
  const { arm, deadlines, navigation } = profile;
  const gripperType = arm && !profile.guard ? await gripperTypeOf(connection.rosapi, version, arm) : TYPES.gripper;
  const openAction = async (name: string, type: string, deadline: number): Promise<ActionClient> => {
    const options = { ...shared, name, type, abortIsNormal: type === gripperType, deadline };
    if (version === 1) return new Ros1Action(options, commands, stops);
    const [goals, cancels] = await Promise.all([connection.openChannel(), connection.openChannel()]);
    return new Ros2Action(options, { goals, cancels, replace: (channel) => connection.replaceChannel(channel) });
  };
  const openStack = async (navigation: Navigation): Promise<RosStack> => {
    const fault = await stackFault(connection, navigation);
    if (fault !== undefined) throw new Error(`${fault.message}. ${fault.remedy}`);
    const action = await openAction(stackAction(navigation), STACKS[navigation.stack].type, deadlines.goal);
    return new RosStack({ navigation, profile, clock, action, channel: commands });
  };
  const stack = navigation && (await openStack(navigation));
  if (profile.guard) {
    const actions = [...actionsOf(profile.ownArm), ...(stack ? [stack.action] : [])];
    return new GuardedCommander({ ...shared, stack, watch: connection.guard, actions });
  }

  const odometry = connection.sensors.feeds.find((feed) => feed.sensor === 'base');
  const recentStamp: HaltOptions['recentStamp'] = () =>
    odometry?.clock.onRobotClock && odometry.problem === undefined && latest.base !== undefined
      ? { stamp: odometry.newest, age: clock.now() - latest.base.at }
      : undefined;
  const actions = arm && {
    strokes: await openAction(arm.trajectoryAction, TYPES.trajectory, deadlines.goal),
    holds: await openAction(arm.trajectoryAction, TYPES.trajectory, HOLD_DEADLINE * deadlines.fresh),
    gripper: await openAction(arm.gripperAction, gripperType, deadlines.goal),
  };
  const services = profile.base.stopService === undefined ? undefined : await connection.openChannel();
  const robotTime = (): number => odometry?.newest ?? 0;
  return new DirectCommander({ ...shared, stack, version, robotTime, recentStamp, services, actions, gripperType });
}
