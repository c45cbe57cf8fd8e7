import { z } from 'zod';
import type { RobotLink } from '../../ports/link.ts';
import type { Cancel } from '../clock.ts';
import { type GoalEnd, stampSchema, statusCode, TYPES, toStamp } from '../wire/dialect.ts';
import { type ArmEnd, type Controllers, MOTOR_FORCE } from './controllers.ts';
import type { ActionServer, GoalHandle, Graph } from './graph.ts';
import { JOINTS } from './topics.ts';

const ARM_NODE = '/arm_controller';
export const ARM_CONTROLLER = {
  action: `${ARM_NODE}/follow_joint_trajectory`,
  joints: [JOINTS.extension, JOINTS.lift],
};
export const ARM_SETUP = {
  jointStates: '/joint_states',
  extension: [JOINTS.extension],
  lift: [JOINTS.lift],
  gripperAction: '/gripper_controller/gripper_cmd',
  force: '/wrist_force',
  pushAxis: 'x' as const,
  liftAxis: 'z' as const,
};
const INVALID_GOAL = -1;
const INVALID_JOINTS = -2;
const PATH_TOLERANCE_VIOLATED = -4;
const ACTIVE = 1;

const trajectorySchema = z.object({
  trajectory: z.object({
    header: z.object({ stamp: stampSchema.optional() }).optional(),
    joint_names: z.array(z.string()),
    points: z.array(z.object({ positions: z.array(z.number()), time_from_start: stampSchema })),
  }),
});
const gripSchema = z.object({
  command: z.object({ position: z.number().default(0), max_effort: z.number().default(0) }),
});
const goalIdSchema = z.object({ id: z.string().default('') });
const actionGoalSchema = z.object({ goal_id: goalIdSchema.prefault({}), goal: z.unknown().optional() });

export interface ServerOptions {
  graph: Graph;
  controllers: Controllers;
  body: RobotLink;
  robotTime(): number;
}

type Serving = Pick<ServerOptions, 'graph' | 'robotTime'>;

export interface Served {
  /** Publishes the status or the feedback. To be called after each step. */
  report(): void;
  running(): number;
  cancelAll(): void;
}

/** Serves FollowJointTrajectory and GripperCommand. */
export function serveControllers(options: ServerOptions): Served[] {
  serveParameters(options.graph);
  return [
    serve(ARM_CONTROLLER.action, TYPES.trajectory, trajectoryServer(options), options),
    serve(ARM_SETUP.gripperAction, TYPES.gripper, gripperServer(options), options),
  ];
}

/** rosapi names a parameter `/node/name` on ROS 1 and `/node:name` on ROS 2, and gives its value as JSON. */
function serveParameters({ services, version }: Graph): void {
  const values = { joints: ARM_CONTROLLER.joints, allow_partial_joints_goal: false };
  const named = Object.entries(version === 1 ? values : { ...values, interpolation_method: 'splines' });
  services.set('/rosapi/get_param', ({ name }) => {
    const value = named.find(([key]) => name === `${ARM_NODE}${version === 1 ? '/' : ':'}${key}`)?.[1];
    return { value: JSON.stringify(value ?? (version === 1 ? null : '')) };
  });
}

/** Goes straight to the last point. */
function trajectoryServer({ graph: { version }, controllers, body, robotTime }: ServerOptions): ActionServer {
  const ends: Record<ArmEnd, [GoalEnd, number, string]> = {
    succeeded: ['succeeded', 0, ''],
    canceled: ['canceled', 0, ''],
    aborted: ['aborted', PATH_TOLERANCE_VIOLATED, 'the arm is blocked'],
    replaced: version === 1 ? ['canceled', 0, ''] : ['aborted', INVALID_GOAL, 'a new goal took its place'],
  };
  return (goal, handle) => {
    const trajectory = trajectorySchema.safeParse(goal).data?.trajectory;
    if (trajectory === undefined) return undefined;
    const finish = (end: GoalEnd, code: number, text: string): Cancel => {
      handle.end(end, { error_code: code, error_string: text });
      return () => {};
    };
    const { header, joint_names: names, points } = trajectory;
    const { joints } = ARM_CONTROLLER;
    if (names.length !== joints.length || !joints.every((joint) => names.includes(joint))) {
      return finish('rejected', INVALID_JOINTS, "a goal must name the controller's joints, and no others");
    }
    const point = points.at(-1);
    if (point === undefined && version === 1) {
      controllers.stopArm('replaced');
      return finish(...ends.succeeded);
    }
    const [extension, lift] = joints.map((joint) => point?.positions[names.indexOf(joint)]);
    const { arm } = body.read();
    if (point === undefined || extension === undefined || lift === undefined || arm === undefined) {
      return finish('rejected', INVALID_GOAL, 'a goal needs a position for each joint');
    }
    const start = header?.stamp?.seconds ?? 0;
    const seconds = point.time_from_start.seconds + (start === 0 ? 0 : start - robotTime());
    if (seconds < 0) return finish('rejected', INVALID_GOAL, 'the trajectory ends in the past');
    const way = Math.max(Math.abs(extension - arm.extension), Math.abs(lift - arm.lift));
    const target = {
      extension,
      lift,
      speed: way / Math.max(seconds, 0.01),
      maxPush: MOTOR_FORCE,
      maxLift: MOTOR_FORCE,
    };
    controllers.moveArm(target, (end) => finish(...ends[end]), seconds);
    return () => controllers.stopArm();
  };
}

function gripperServer({ controllers, body }: ServerOptions): ActionServer {
  return (goal, handle) => {
    const command = gripSchema.safeParse(goal).data?.command;
    if (command === undefined) return undefined;
    const force = command.max_effort > 0 ? command.max_effort : MOTOR_FORCE;
    controllers.grip({ opening: command.position, force }, (end) => {
      const { opening: position = 0, gripForce: effort = 0 } = body.read().arm ?? {};
      const result = { position, effort, stalled: end === 'stalled', reached_goal: end === 'reached' };
      handle.end(result.stalled || result.reached_goal ? 'succeeded' : 'canceled', result);
    });
    return () => controllers.endGrip('canceled');
  };
}

export function serve(name: string, type: string, server: ActionServer, options: Serving): Served {
  const { graph } = options;
  const running = new Map<GoalHandle, Cancel>();
  const start: ActionServer = (goal, handle) => {
    running.set(handle, () => {});
    const end = (how: GoalEnd, result: object, text?: string): void => {
      running.delete(handle);
      handle.end(how, result, text);
    };
    const cancel = server(goal, { feedback: handle.feedback, end });
    if (cancel === undefined) running.delete(handle);
    else if (running.has(handle)) running.set(handle, cancel);
    return cancel && (() => running.get(handle)?.());
  };
  graph.actions.set(name, { type, start });
  const cancelAll = (): void => {
    for (const cancel of [...running.values()]) cancel();
  };
  const goals = { running: () => running.size, cancelAll };
  if (graph.version === 1) return { ...goals, report: serveOverTopics(name, type, start, options) };
  graph.services.set(`${name}/_action/cancel_goal`, () => {
    cancelAll();
    return { return_code: 0, goals_canceling: [] };
  });
  const report = (): void => {
    for (const handle of running.keys()) handle.feedback({});
  };
  return { ...goals, report };
}

/** actionlib: a goal, its cancel, its status and its result are four topics. */
function serveOverTopics(name: string, type: string, start: ActionServer, options: Serving): () => void {
  const { graph, robotTime } = options;
  const node = name.slice(0, name.lastIndexOf('/')) || name;
  const goals = new Map<string, Cancel>();
  const header = (): object => ({ seq: 0, stamp: toStamp(robotTime(), 1), frame_id: '' });
  const status = (id: string, code?: number, text = ''): object => ({
    goal_id: { stamp: toStamp(0, 1), id },
    status: code,
    text,
  });
  const publishStatuses = graph.advertise(node, `${name}/status`, TYPES.goalStatuses);
  const publishResult = graph.advertise(node, `${name}/result`, `${type}ActionResult`);
  const publishFeedback = graph.advertise(node, `${name}/feedback`, `${type}ActionFeedback`);

  const admitGoal = (message: unknown): z.infer<typeof actionGoalSchema> | undefined =>
    actionGoalSchema.safeParse(message).data;
  graph.subscribe(node, `${name}/goal`, `${type}ActionGoal`, admitGoal, ({ goal_id: { id }, goal }) => {
    let ended = false;
    const end = (how: GoalEnd, result: object, text?: string): void => {
      ended = true;
      goals.delete(id);
      publishResult(() => ({ header: header(), status: status(id, statusCode(how, 1), text), result }));
    };
    const feedback = (values: object): void =>
      publishFeedback(() => ({ header: header(), status: status(id, ACTIVE), feedback: values }));
    const cancel = start(goal, { feedback, end });
    if (cancel !== undefined && !ended) goals.set(id, cancel);
  });
  const admitId = (message: unknown): { id: string } | undefined => goalIdSchema.safeParse(message).data;
  graph.subscribe(node, `${name}/cancel`, TYPES.goalId, admitId, ({ id }) => {
    for (const [goalId, cancel] of [...goals]) if (id === '' || id === goalId) cancel();
  });
  return () =>
    publishStatuses(() => ({ header: header(), status_list: [...goals.keys()].map((id) => status(id, ACTIVE)) }));
}
