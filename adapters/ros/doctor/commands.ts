import { z } from 'zod';
import { didYouMean } from '../../text.ts';
import { findGripperType } from '../command/gripper.ts';
import type { GuardStatus } from '../command/guard-status.ts';
import type { Connection } from '../connection.ts';
import { goalJoints, type Profile } from '../profile.ts';
import { ownerOf } from '../rosapi.ts';
import { shortType, TYPES } from '../wire/dialect.ts';
import { ownArmChecks, ownArmLimits } from './own-arm.ts';
import { type Check, type Enforcement, fault, milliseconds, ok, warning } from './report.ts';

/** A beat of the guard, and the gap between two commands, in seconds. */
const COMMAND_GAP = 0.06;
const NO_GUARD = "the profile uses no guard, so only the base's own timeout stops it if the link dies";
const UPDATE_GUARD = "Copy this version's adapters/ros/guard to the robot, and restart it";
const BASE_TIMEOUT = 'Give the base a command timeout of its own, such as cmd_vel_timeout';

/** Looks at where commands would go, through rosapi and the guard's status alone. `turnRate` is the site's highest. */
export async function commandChecks(connection: Connection, turnRate?: number): Promise<Check[]> {
  const guard = [
    ...guardChecks(connection),
    ...guardLimitChecks(connection, turnRate),
    ...guardSetupChecks(connection),
  ];
  if (connection.topics === undefined) {
    const message = 'rosapi does not answer, so the command topic and the action servers were not checked';
    return [...guard, warning('rosapi', message, 'Start the rosapi node beside rosbridge')];
  }
  return [
    ...guard,
    ...(await velocityChecks(connection)),
    ...(await serverChecks(connection)),
    ...(await controllerChecks(connection)),
    ...(await ownArmChecks(connection)),
    ...(await gripperChecks(connection)),
  ];
}

function guardChecks({ guard: { status, garbled }, options: { profile } }: Connection): Check[] {
  const topic = profile.guardTopics.status;
  if (!profile.guard) {
    return status === undefined
      ? [warning('guard.off', NO_GUARD, `Run the guard on the robot, and set "guard: true". ${BASE_TIMEOUT}`)]
      : [warning('guard.unused', 'the robot runs the guard, but the profile goes around it', 'Set "guard: true"')];
  }
  if (garbled) return [fault('guard.protocol', `${topic} speaks another protocol`, "Install this version's guard")];
  if (status === undefined) {
    return [fault('guard.missing', `the guard is silent on ${topic}`, 'Start it on the robot, or set "guard: false"')];
  }
  const checks = [ok('guard', `the guard runs, and a lease lasts ${status.limits.timeout} s`)];
  const needs = profile.arm === undefined ? [] : (['arm', 'gripper', 'joints', 'force'] as const);
  const lacking = needs.filter((part) => !status.ready[part]);
  if (lacking.length > 0) {
    const remedy = "Start those controllers and sensors, or correct the guard's options";
    checks.push(fault('guard.ready', `the guard lacks: ${lacking.join(', ')}`, remedy));
  }
  if (profile.arm !== undefined && status.arm === undefined) {
    const message = 'this guard halts the arm only by a cancel, which does nothing after an abort or a false success';
    checks.push(warning('guard.outdated', message, UPDATE_GUARD));
  }
  if (profile.arm !== undefined && status.arm === 'unconfirmed') {
    const remedy =
      "Check that the arm's controller runs and takes the guard's joints, and that nothing else moves the arm";
    checks.push(fault('guard.halt', "the guard cannot confirm the arm's halt", remedy));
  }
  if (status.lease !== null) {
    checks.push(warning('guard.lease', 'a bridge holds the lease now', 'End that bridge before you start another'));
  }
  return checks;
}

/** The guard drops a command that is beyond its limits or too old, and the base then stands. */
function guardLimitChecks({ guard: { status }, options: { profile }, robotClock }: Connection, turnRate = 0): Check[] {
  if (!profile.guard || status === undefined) return [];
  const { limits } = status;
  const checks: Check[] = [];
  if (limits.turnRate < turnRate) {
    const message = `the guard drops turns above ${limits.turnRate} rad/s, and the site allows ${turnRate}`;
    checks.push(
      fault('guard.turnRate', message, "Lower the robot's maxTurnRate, or raise the guard's --max-turn-rate"),
    );
  }
  const needed = robotClock.roundTrip + COMMAND_GAP;
  if (Number.isFinite(needed) && needed > limits.timeout) {
    const message = `a command lasts ${milliseconds(limits.timeout)}, but the next may take ${milliseconds(needed)}`;
    checks.push(fault('guard.timeout', message, "Run the bridge nearer to the robot, or raise the guard's --timeout"));
  }
  return checks;
}

/** Where the two differ, the guard drives or caps one thing while the bridge watches another. */
function guardSetupChecks({ guard: { status }, options: { profile } }: Connection): Check[] {
  const { arm, force } = profile;
  const setup = profile.guard ? status?.setup : undefined;
  if (!setup || !arm) return [];
  const listed = (joints: string[]): string => [...joints].sort().join(',');
  const signed = ({ axis, sign }: { axis: string; sign: number }): string => (sign < 0 ? `-${axis}` : axis);
  const pairs = [
    ['--extension-joint', listed(setup.extension), 'arm.extension', listed(arm.extension.joints)],
    ['--lift-joint', listed(setup.lift), 'arm.lift', listed(arm.lift.joints)],
    ['--push-axis', setup.pushAxis, 'force.push', force ? signed(force.push) : setup.pushAxis],
    ['--lift-axis', setup.liftAxis, 'force.lift', force ? signed(force.lift) : setup.liftAxis],
  ];
  return pairs
    .filter(([, theirs, , ours]) => theirs !== ours)
    .map(([option, theirs, key, ours]) =>
      fault(
        'guard.setup',
        `the guard's ${option} is ${theirs}, but the profile's ${key} is ${ours}`,
        'Make the two agree',
      ),
    );
}

async function velocityChecks(connection: Connection): Promise<Check[]> {
  const { profile } = connection.options;
  const output = profile.guard ? connection.guard.status?.output : undefined;
  const topic = output ?? profile.base.command;
  const [subscribers, publishers = []] = [
    await connection.rosapi.nodesOf(topic, 'subscribers'),
    await connection.rosapi.nodesOf(topic, 'publishers'),
  ];
  const actual = connection.topics?.get(topic);
  const expected = profile.base.stamped ? TYPES.twistStamped : TYPES.twist;
  const setting = output === undefined ? 'base.command in the profile' : "the guard's --velocity-topic";
  if (subscribers?.length === 0 || (subscribers === undefined && actual === undefined)) {
    const hint = didYouMean(
      topic,
      [...(connection.topics?.keys() ?? [])].filter((name) => name !== topic),
    );
    return [fault('command.unheard', `nothing listens on ${topic}.${hint}`, `Start the base, or correct ${setting}`)];
  }
  const checks = [ok('command', `${topic} is heard by ${subscribers?.join(', ') ?? 'a node'}`)];
  if (output === undefined && actual !== undefined && shortType(actual) !== expected) {
    const remedy = shortType(actual).includes('/Twist')
      ? `Set base.stamped to ${!profile.base.stamped}`
      : `Correct ${setting}`;
    checks.push(fault('command.type', `${topic} is ${actual}, but the profile sends ${expected}`, remedy));
  }
  if (output !== undefined) checks.push(...guardTypeChecks(connection.guard.status?.base, topic, subscribers ?? []));
  const others = publishers.filter((node) => output === undefined || !node.includes('pickbridge_guard'));
  if (others.length > 0) {
    const message = `${others.join(', ')} can also publish on ${topic}, past the authority`;
    checks.push(warning('command.publishers', message, 'Stop them, or give each its own input of a twist_mux'));
  }
  const { heartbeat } = profile.base;
  const locks = profile.guard ? [] : ((await connection.rosapi.nodesOf(heartbeat, 'subscribers')) ?? []);
  if (locks.length > 0) {
    const message = `${locks.join(', ')} listens on ${heartbeat}. A twist_mux lock is no stop: it sends no zero, and once it has expired it blocks the bridge's zero too`;
    checks.push(warning('command.heartbeat', message, BASE_TIMEOUT));
  }
  return checks;
}

/** rosapi tells just one of a topic's types. A subscriber of the other one is listed, but never matched. */
function guardTypeChecks(base: GuardStatus['base'], topic: string, subscribers: string[]): Check[] {
  if (base === undefined) {
    const message = `this guard does not say whether the base takes its type on ${topic}`;
    return [warning('command.unchecked', message, UPDATE_GUARD)];
  }
  if (base.listeners >= subscribers.length) return [];
  const message = `the guard sends ${base.stamped ? TYPES.twistStamped : TYPES.twist} on ${topic}, and is heard by ${base.listeners} of ${subscribers.join(', ')}`;
  const remedy = `Start the guard ${base.stamped ? 'without' : 'with'} --stamped, if the base takes the other type`;
  return [(base.listeners === 0 ? fault : warning)('command.type', message, remedy)];
}

async function serverChecks(connection: Connection): Promise<Check[]> {
  const { guard, arm, base } = connection.options.profile;
  if (guard) return [];
  const checks: Check[] = [];
  const expect = (kind: string, name: string, key: string, listed: string[] | undefined): void => {
    if (listed === undefined) return;
    const message = `the robot lists no ${kind} ${name}.${didYouMean(name, listed)}`;
    const remedy = `Start its controller, or correct ${key} in the profile`;
    checks.push(listed.includes(name) ? ok(kind, `${name} is served`) : fault(`${kind}.missing`, message, remedy));
  };
  if (arm !== undefined) {
    const actions = await connection.rosapi.list('action_servers');
    expect('action', arm.trajectoryAction, 'arm.trajectoryAction', actions);
    expect('action', arm.gripperAction, 'arm.gripperAction', actions);
  }
  if (base.stopService !== undefined) {
    expect('service', base.stopService, 'base.stopService', await connection.rosapi.list('services'));
  }
  return checks;
}

/** The settings of a joint_trajectory_controller that bear on our goals. */
async function controllerChecks(connection: Connection): Promise<Check[]> {
  const { guard, arm } = connection.options.profile;
  if (arm === undefined) return [];
  const own = { action: arm.trajectoryAction, joints: goalJoints(arm) };
  const { action, joints } = (guard && connection.guard.status?.controller) || own;
  const node = ownerOf(action);
  const parameter = <T>(key: string, schema: z.ZodType<T>): Promise<T | undefined> =>
    connection.rosapi.parameter(connection.sensors.version ?? 2, node, key, schema);
  const driven = await parameter('joints', z.array(z.string()));
  if (driven === undefined) {
    const message = `the parameters of ${node} cannot be read, so its joints were not checked`;
    return [warning('controller.unknown', message, `Check that it takes a goal for just ${joints.join(', ')}`)];
  }
  const foreign = joints.filter((joint) => !driven.includes(joint));
  const omitted = driven.filter((joint) => !joints.includes(joint));
  const checks: Check[] = [];
  if (foreign.length > 0) {
    const remedy = `Correct the joints in ${guard ? "the guard's options" : 'the profile'}`;
    checks.push(
      fault('controller.joints', `${node} drives ${driven.join(', ')}, but not ${foreign.join(', ')}`, remedy),
    );
  } else if (omitted.length > 0 && (await parameter('allow_partial_joints_goal', z.boolean())) !== true) {
    const others = [
      ...joints.filter((joint) => ![...arm.extension.joints, ...arm.lift.joints].includes(joint)),
      ...omitted,
    ];
    const remedy = guard
      ? `Start the guard with --other-joints ${others.join(',')}`
      : `Set arm.otherJoints to [${others.join(', ')}]`;
    checks.push(fault('controller.joints', `${node} rejects a goal without ${omitted.join(', ')}`, remedy));
  } else checks.push(ok('controller', `${node} takes a goal for ${joints.join(', ')}`));
  if ((await parameter('interpolation_method', z.string())) === 'none') {
    const message = `${node} does not interpolate, so the arm moves in steps, and a force can pass its cap by one step`;
    checks.push(warning('controller.interpolation', message, 'Set its interpolation_method to splines'));
  }
  return checks;
}

async function gripperChecks({ options: { profile }, rosapi, sensors, guard }: Connection): Promise<Check[]> {
  if (profile.arm === undefined) return [];
  const { gripperAction: action, gripperType } = profile.arm;
  const found = await findGripperType(rosapi, sensors.version ?? 1, action);
  if (found !== TYPES.parallelGripper) return [];
  if (!profile.guard && gripperType === 'GripperCommand') {
    const remedy = 'Take arm.gripperType out of the profile';
    return [fault('gripper.type', `${action} is ${found}, but the profile sends ${TYPES.gripper}`, remedy)];
  }
  if (profile.guard && guard.status?.ready.gripper === false) {
    const remedy = `Start the guard with --parallel-gripper ${profile.arm.gripper.joints[0]}`;
    return [fault('gripper.type', `${action} is ${found}, and the guard does not reach it`, remedy)];
  }
  const node = ownerOf(action);
  if (await rosapi.parameter(2, node, 'max_effort_interface', z.string()))
    return [ok('gripper', `${action} is ${found}`)];
  const message = `${node} has no max_effort_interface, so it ignores the force of each grip`;
  return [warning('gripper.effort', message, "Set that parameter to the gripper's interface for its force limit")];
}

/** `guarded` is whether the profile uses the guard and the robot runs it. */
export function enforcement(
  { arm, ownArm, force, cartons, armNote }: Profile,
  guarded: boolean,
  people: boolean,
): Enforcement[] {
  const row = (limit: string, by: Enforcement['by'], note: string): Enforcement => ({ limit, by, note });
  const base = [
    row('zones, clearance and speed', 'bridge', 'judged before each action, and watched at 25 Hz'),
    guarded
      ? row('stop on a lost link', 'robot', "the guard's lease ends")
      : row('stop on a lost link', 'nobody', 'unless the base has a timeout of its own'),
    row('distance to people', 'bridge', people ? 'from detections and the scan' : 'from the scan alone'),
  ];
  const ending =
    cartons === undefined
      ? row('where a carton ends up', 'nobody', 'without detections a move is unknown, never verified')
      : row('where a carton ends up', 'bridge', 'from joint encoders and detections');
  if (ownArm !== undefined) return [...base, ...ownArmLimits(ownArm, guarded), ending];
  if (arm === undefined) return [...base, row('manipulation', 'bridge', `refused: ${armNote ?? 'there is no arm'}`)];
  let push = row('push and lift force', 'bridge', 'by a halt, one round trip late, and not over a lost link');
  if (guarded) push = row(push.limit, 'robot', 'the guard halts the arm at the cap');
  if (force === undefined) push = row(push.limit, 'bridge', 'force actions are refused, as there is no force reading');
  return [...base, push, row('grip force', 'robot', "the gripper's max_effort"), ending];
}
