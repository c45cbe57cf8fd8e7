import { z } from 'zod';
import type { RobotLink } from '../../ports/link.ts';
import type { Cancel } from '../clock.ts';
import { type GoalEnd, stampSchema, statusCode, TYPES, toStamp } from '../wire/dialect.ts';
import type { Controllers } from './controllers.ts';
import type { ActionServer, GoalHandle, Graph } from './graph.ts';
import { JOINTS } from './topics.ts';

/** What the motors can exert, in newtons. A trajectory has no field that could lower it. */
export const MOTOR_FORCE = 500;
const INVALID_JOINTS = -2;
const PATH_TOLERANCE_VIOLATED = -4;
const ACTIVE = 1;

const trajectorySchema = z.object({
  trajectory: z.object({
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

/** Serves FollowJointTrajectory and GripperCommand. The function that it returns is to be called after each step. */
export function serveActions(options: ServerOptions): () => void {
  const reports = [
    serve('/arm_controller/follow_joint_trajectory', TYPES.trajectory, trajectoryServer(options), options),
    serve('/gripper_controller/gripper_cmd', TYPES.gripper, gripperServer(options), options),
  ];
  return () => {
    for (const report of reports) report();
  };
}

/** Goes straight to the last point. */
function trajectoryServer({ controllers, body }: ServerOptions): ActionServer {
  return (goal, handle) => {
    const trajectory = trajectorySchema.safeParse(goal).data?.trajectory;
    if (trajectory === undefined) return undefined;
    const point = trajectory.points.at(-1);
    const [extension, lift] = [JOINTS.extension, JOINTS.lift].map(
      (joint) => point?.positions[trajectory.joint_names.indexOf(joint)],
    );
    const { arm } = body.read();
    if (point === undefined || extension === undefined || lift === undefined || arm === undefined) {
      handle.end('rejected', { error_code: INVALID_JOINTS, error_string: 'a goal needs a point for both joints' });
      return () => {};
    }
    const way = Math.max(Math.abs(extension - arm.extension), Math.abs(lift - arm.lift));
    const speed = Math.max(way / Math.max(point.time_from_start.seconds, 0.01), 0.001);
    controllers.moveArm({ extension, lift, speed, maxPush: MOTOR_FORCE, maxLift: MOTOR_FORCE }, (end) => {
      if (end !== 'push' && end !== 'lift') {
        handle.end(end === 'done' ? 'succeeded' : 'canceled', { error_code: 0, error_string: '' });
      } else handle.end('aborted', { error_code: PATH_TOLERANCE_VIOLATED, error_string: 'the arm is blocked' });
    });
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

function serve(name: string, type: string, server: ActionServer, options: ServerOptions): () => void {
  const { graph } = options;
  const running = new Map<GoalHandle, Cancel>();
  const start: ActionServer = (goal, handle) => {
    running.set(handle, () => {});
    const end = (how: GoalEnd, result: object): void => {
      running.delete(handle);
      handle.end(how, result);
    };
    const cancel = server(goal, { feedback: handle.feedback, end });
    if (cancel === undefined) running.delete(handle);
    else if (running.has(handle)) running.set(handle, cancel);
    return cancel && (() => running.get(handle)?.());
  };
  graph.actions.set(name, { type, start });
  if (graph.version === 1) return serveOverTopics(name, type, start, options);
  graph.services.set(`${name}/_action/cancel_goal`, () => {
    for (const cancel of [...running.values()]) cancel();
    return { return_code: 0, goals_canceling: [] };
  });
  return () => {
    for (const handle of running.keys()) handle.feedback({});
  };
}

/** actionlib: a goal, its cancel, its status and its result are four topics. */
function serveOverTopics(name: string, type: string, start: ActionServer, options: ServerOptions): () => void {
  const { graph, robotTime } = options;
  const node = name.slice(0, name.lastIndexOf('/'));
  const goals = new Map<string, Cancel>();
  const header = (): object => ({ seq: 0, stamp: toStamp(robotTime(), 1), frame_id: '' });
  const status = (id: string, code?: number): object => ({
    goal_id: { stamp: toStamp(0, 1), id },
    status: code,
    text: '',
  });
  const publishStatuses = graph.advertise(node, `${name}/status`, TYPES.goalStatuses);
  const publishResult = graph.advertise(node, `${name}/result`, `${type}ActionResult`);
  graph.advertise(node, `${name}/feedback`, `${type}ActionFeedback`);

  const admitGoal = (message: unknown): z.infer<typeof actionGoalSchema> | undefined =>
    actionGoalSchema.safeParse(message).data;
  graph.subscribe(node, `${name}/goal`, `${type}ActionGoal`, admitGoal, ({ goal_id: { id }, goal }) => {
    let ended = false;
    const end = (how: GoalEnd, result: object): void => {
      ended = true;
      goals.delete(id);
      publishResult(() => ({ header: header(), status: status(id, statusCode(how, 1)), result }));
    };
    const cancel = start(goal, { feedback: () => {}, end });
    if (cancel !== undefined && !ended) goals.set(id, cancel);
  });
  const admitId = (message: unknown): { id: string } | undefined => goalIdSchema.safeParse(message).data;
  graph.subscribe(node, `${name}/cancel`, TYPES.goalId, admitId, ({ id }) => {
    for (const [goalId, cancel] of [...goals]) if (id === '' || id === goalId) cancel();
  });
  return () =>
    publishStatuses(() => ({ header: header(), status_list: [...goals.keys()].map((id) => status(id, ACTIVE)) }));
}
