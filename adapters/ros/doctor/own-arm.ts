import { holdReadings, isArmIn, unstowedJoint } from '../../../safety/plan/own-arm.ts';
import { shown } from '../../../safety/rules/case.ts';
import { didYouMean } from '../../text.ts';
import { cancelFault } from '../command/guard-status.ts';
import type { Connection } from '../connection.ts';
import { actionsOf, type OwnArmProfile, ownArmOf, servicesOf } from '../own-arm/profile.ts';
import { shortType } from '../wire/dialect.ts';
import { type Check, type Enforcement, fault, ok, warning } from './report.ts';

async function servedChecks(connection: Connection, kind: 'action' | 'service', wanted: string[]): Promise<Check[]> {
  if (wanted.length === 0) return [];
  const listed = await connection.rosapi.list(kind === 'action' ? 'action_servers' : 'services');
  if (listed === undefined) return [];
  return wanted.map((name) => {
    const message = `the robot lists no ${kind} ${name}.${didYouMean(name, listed)}`;
    const remedy = 'Start its server, or correct ownArm in the profile';
    return listed.includes(name) ? ok(kind, `${name} is served`) : fault(`${kind}.missing`, message, remedy);
  });
}

async function actionChecks(connection: Connection, arm: OwnArmProfile): Promise<Check[]> {
  const { status } = connection.guard;
  const actions = actionsOf(arm);
  if (!connection.options.profile.guard || status === undefined) return servedChecks(connection, 'action', actions);
  const remedy = `Start the servers, and the guard with ${actions.join(',')} in --cancel-actions`;
  return actions.map((action) => {
    const flaw = cancelFault(status, action);
    return flaw
      ? fault('guard.cancel', flaw, remedy)
      : ok('action', `${action} is served, and the guard can cancel it`);
  });
}

/** rosbridge drops a goal of the wrong type in silence. Only ROS 1 shows an action's type, in that of its topics. */
function typeChecks({ topics }: Connection, arm: OwnArmProfile): Check[] {
  return (['pick', 'place', 'stow'] as const).flatMap((skill) => {
    const { action, type } = arm[skill] ?? {};
    const found = action && topics?.get(`${action}/result`);
    const actual = found && shortType(found).replace(/ActionResult$/, '');
    if (!actual || actual === type) return [];
    return [
      fault('action.type', `${action} is ${actual}, and not ${type}`, `Correct ownArm.${skill}.type and its goal`),
    ];
  });
}

function stateChecks({ options: { latest } }: Connection, profile: OwnArmProfile): Check[] {
  if (latest.ownArm === undefined) return [];
  const arm = ownArmOf(profile);
  const { joints } = latest.ownArm;
  const out = isArmIn(arm, joints) ? undefined : unstowedJoint(arm, joints, false);
  if (out) {
    const message = `${out.joint} is at ${shown(out.position)}, and is stowed from ${out.span.join(' to ')}`;
    return [fault('arm.out', message, `Stow the arm. If it is in, correct ownArm.joints.${out.joint}.stowed`)];
  }
  if (!holdReadings(arm, latest).includes(true)) return [ok('arm', 'the arm is stowed')];
  const remedy = "Empty it. If it is empty, mend the load sensor, or take the gripper's own weight off the wrench";
  return [fault('arm.loaded', 'the gripper reads as holding something', remedy)];
}

export async function ownArmChecks(connection: Connection): Promise<Check[]> {
  const arm = connection.options.profile.ownArm;
  if (arm === undefined) return [];
  // Such a robot may still drive, and then needs no servers.
  if (arm.evidence.detections && connection.options.latest.camera === undefined) {
    const message = 'without carton detections, pick and place are refused';
    return [warning('arm.unusable', message, 'Publish them on cartons.topic'), ...stateChecks(connection, arm)];
  }
  return [
    ...(await actionChecks(connection, arm)),
    ...typeChecks(connection, arm),
    ...(await servedChecks(connection, 'service', servicesOf(arm))),
    ...stateChecks(connection, arm),
  ];
}

export function ownArmLimits(arm: OwnArmProfile, guarded: boolean): Enforcement[] {
  const row = (limit: string, note: string, otherwise?: string | false): Enforcement =>
    otherwise ? { limit, by: 'nobody', note: otherwise } : { limit, by: 'bridge', note };
  const isCancelled = guarded && servicesOf(arm).length === 0;
  return [
    row("the arm's area", 'judged before each goal, and supervised by joint ranges alone'),
    isCancelled
      ? { limit: "the arm's stop on a lost link", by: 'robot', note: 'the guard cancels the goal' }
      : { limit: "the arm's stop on a lost link", by: 'nobody', note: 'the arm finishes its goal' },
    row('push and lift force', 'supervised: a cancel, one round trip late', !arm.wrench && 'there is no wrench'),
    { limit: 'grip force', by: 'nobody', note: 'unless the goal passes $gripForce to a server that keeps to it' },
  ];
}
