import { randomUUID } from 'node:crypto';
import type { Connection } from '../connection.ts';
import { type RosVersion, TYPES } from '../wire/dialect.ts';
import type { ActionClient } from './actions.ts';
import type { Commander, Report } from './commander.ts';
import { DirectCommander } from './direct.ts';
import { GuardedCommander } from './guarded.ts';
import { Ros1Action } from './ros1-action.ts';
import { Ros2Action } from './ros2-action.ts';

/** Opens the sockets that commands need, and advertises their topics. A shadow link never comes here. */
export async function openCommander(connection: Connection, version: RosVersion, report: Report): Promise<Commander> {
  const { profile, clock, latest } = connection.options;
  const [commands, stops] = await Promise.all([connection.openChannel(), connection.openChannel()]);
  const shared = { profile, clock, latest, commands, stops, report, newId: randomUUID };
  if (profile.guard) return new GuardedCommander({ ...shared, watch: connection.guard });

  const openAction = async (name: string, type: string, abortIsNormal: boolean): Promise<ActionClient> => {
    const options = { ...shared, name, type, abortIsNormal, deadline: profile.deadlines.goal };
    if (version === 1) return new Ros1Action(options, commands, stops);
    const [goals, cancels] = await Promise.all([connection.openChannel(), connection.openChannel()]);
    return new Ros2Action(options, { goals, cancels, replace: (channel) => connection.replaceChannel(channel) });
  };
  const actions = profile.arm && {
    arm: await openAction(profile.arm.trajectoryAction, TYPES.trajectory, false),
    gripper: await openAction(profile.arm.gripperAction, TYPES.gripper, true),
  };
  const services = profile.base.stopService === undefined ? undefined : await connection.openChannel();
  const robotTime = (): number => connection.sensors.feeds.find((feed) => feed.sensor === 'base')?.newest ?? 0;
  return new DirectCommander({ ...shared, version, robotTime, services, actions });
}
