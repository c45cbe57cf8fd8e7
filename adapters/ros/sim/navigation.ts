import { z } from 'zod';
import { clamp, distance, intoFrame } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { RobotLink } from '../../ports/link.ts';
import type { Nav2Distro } from '../nav2-distros.ts';
import { STACK_VELOCITY, STACKS } from '../navigation-profile.ts';
import { type GoalEnd, TYPES, toStamp } from '../wire/dialect.ts';
import type { GoalHandle } from './graph.ts';
import type { NavigationFault } from './navigation-faults.ts';
import type { SimRobot } from './robot.ts';

const SPEED = 0.8;
const TURN_RATE = 1;
const BACK_UP = 0.15;
const LOOKAHEAD = 0.5;
/** Farther off its heading than this, in radians, the robot turns on the spot. */
const TURN_FIRST = 1.2;
const GOAL_TOLERANCE = 0.25;
const SPACING = 0.05;
/** Seconds into a goal at which a fault sets in, and by which a cancel is late. */
const FAULT_AFTER = 1.5;
/** How fast a wandering path drifts to the left, in m/s. */
const DRIFT = 0.3;
const INVALID_PATH = 103;

const placeSchema = z
  .object({ pose: z.object({ position: z.object({ x: z.number(), y: z.number() }) }) })
  .transform(({ pose: { position } }): Point => [position.x, position.y]);
const moveBaseSchema = z.strictObject({ target_pose: placeSchema });
const humbleSchema = z.strictObject({
  path: z.object({ poses: z.array(placeSchema) }),
  controller_id: z.string().optional(),
  goal_checker_id: z.string().optional(),
});
const jazzySchema = humbleSchema.extend({ progress_checker_id: z.string().optional() });

export interface NavigationOptions {
  fault?: NavigationFault;
  /** Default: Jazzy. */
  distro?: Nav2Distro;
  velocity?: string;
}

interface Trip {
  path: Point[];
  handle: GoalHandle;
  startedAt: number;
  cancelAt?: number;
  isRecovering?: boolean;
}

/** Serves move_base on ROS 1 and Nav2's FollowPath on ROS 2. It steers by pure pursuit, and sees no obstacle. */
export class SimNavigation {
  private trip?: Trip;
  private readonly publish: (speed: number, turnRate: number, sideways?: number) => void;
  private readonly publishRecovery?: (build: () => object) => void;

  constructor(
    private readonly robot: SimRobot,
    private readonly body: RobotLink,
    private readonly options: NavigationOptions = {},
  ) {
    const { graph } = robot;
    const { distro, velocity = STACK_VELOCITY } = options;
    const stamped = graph.version === 2 && distro === 'kilted';
    const [node, { action, type }] =
      graph.version === 1 ? ['/move_base', STACKS.move_base] : ['/controller_server', STACKS.nav2];
    const publish = graph.advertise(node, velocity, stamped ? TYPES.twistStamped : TYPES.twist);
    const header = { stamp: toStamp(0, graph.version), frame_id: 'base_link' };
    this.publish = (x, z, y = 0) => {
      const twist = { linear: { x, y, z: 0 }, angular: { x: 0, y: 0, z } };
      publish(() => (stamped ? { header, twist } : twist));
    };
    if (graph.version === 1)
      this.publishRecovery = graph.advertise(node, `${action}/recovery_status`, 'move_base_msgs/RecoveryStatus');
    robot.addServer(action, type, (goal, handle) => this.start(goal, handle));
    robot.afterStep.push(() => this.step());
  }

  private start(goal: unknown, handle: GoalHandle): (() => void) | undefined {
    const { now, base } = this.body.read();
    const isRos1 = this.robot.graph.version === 1;
    const target = moveBaseSchema.safeParse(goal).data?.target_pose;
    const followPathSchema = this.options.distro === 'humble' ? humbleSchema : jazzySchema;
    const path = isRos1 ? base && target && line(base.pose, target) : followPathSchema.safeParse(goal).data?.path.poses;
    if (path === undefined) return undefined;
    this.trip?.handle.end(isRos1 ? 'canceled' : 'aborted', this.result());
    const trip: Trip = { path, handle, startedAt: now };
    this.trip = trip;
    return () => {
      trip.cancelAt ??= this.body.read().now + (this.options.fault === 'late-cancel' ? FAULT_AFTER : 0);
    };
  }

  private step(): void {
    const { trip } = this;
    const { now, base } = this.body.read();
    if (trip === undefined || base === undefined) return;
    const sick = now - trip.startedAt - FAULT_AFTER;
    const fault = sick >= 0 ? this.options.fault : undefined;
    const goal = trip.path.at(-1);
    if (now >= (trip.cancelAt ?? Number.POSITIVE_INFINITY)) this.end('canceled');
    else if (this.options.fault === 'no-answer') return;
    else if (goal === undefined) this.end('aborted', INVALID_PATH, 'the path is empty');
    else if (fault === 'false-success' || distance(base.pose, goal) <= GOAL_TOLERANCE) this.end('succeeded');
    else if (fault === 'recovery-spin') this.spin(trip);
    else if (fault === 'back-up') this.publish(-BACK_UP, 0);
    else this.pursue(trip, base.pose, goal, fault === 'wander' ? DRIFT * sick : 0);
  }

  private pursue(trip: Trip, pose: Pose, goal: Point, drift: number): void {
    const passed = trip.path.findIndex(
      (point, at) => distance(pose, point) < distance(pose, trip.path[at + 1] ?? goal),
    );
    trip.path = trip.path.slice(passed);
    const [ahead, aside] = intoFrame(pose)(trip.path.find((point) => distance(pose, point) >= LOOKAHEAD) ?? goal);
    const left = aside + drift;
    const wanted = clamp(distance(pose, goal), 0.1, SPEED);
    if (this.options.fault === 'sideways') {
      const bearing = Math.atan2(left, ahead);
      this.publish(wanted * Math.cos(bearing), 0, wanted * Math.sin(bearing));
      return;
    }
    if (Math.abs(Math.atan2(left, ahead)) > TURN_FIRST) {
      this.publish(0, Math.sign(left) * TURN_RATE);
      return;
    }
    const curvature = (2 * left) / (ahead * ahead + left * left);
    const speed = Math.min(wanted, TURN_RATE / Math.abs(curvature));
    this.publish(speed, speed * curvature);
  }

  private spin(trip: Trip): void {
    if (!trip.isRecovering) this.publishRecovery?.(() => ({ recovery_behavior_name: 'rotate_recovery' }));
    trip.isRecovering = true;
    this.publish(0, TURN_RATE);
  }

  private end(how: GoalEnd, code?: number, text?: string): void {
    const { trip } = this;
    this.trip = undefined;
    this.publish(0, 0);
    trip?.handle.end(how, this.result(code, text));
  }

  private result(code = 0, text = ''): object {
    const isEmpty = this.robot.graph.version === 1 || this.options.distro === 'humble';
    return isEmpty ? {} : { error_code: code, error_msg: text };
  }
}

function line(from: Pose, to: Point): Point[] {
  const steps = clamp(Math.ceil(distance(from, to) / SPACING), 1, 10_000);
  return Array.from({ length: steps }, (_, step): Point => {
    const share = (step + 1) / steps;
    return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
  });
}
