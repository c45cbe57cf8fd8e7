import { z } from 'zod';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { ArmGoal, GripGoal, RobotLink } from '../../ports/link.ts';
import type { Clock } from '../clock.ts';
import { armMotion } from '../command/arm-motion.ts';
import { type RosVersion, TYPES } from '../wire/dialect.ts';
import type { Graph } from './graph.ts';

export const VELOCITY_TOPIC = '/cmd_vel';
/** Like a real base, this one stops when its commands do. */
const BASE_TIMEOUT = 0.5;
/** What the motors can exert, in newtons. A trajectory has no field that could lower it. */
export const MOTOR_FORCE = 500;
/** The twin is rigid, so a target that is off by no more than the encoders' noise would be pressed with full force. */
const DEAD_BAND = 0.0006;
const GRIP_TOLERANCE = 0.001;
const GRIP_STALLS_AFTER = 0.2;

const component = z.custom<number>((value) => typeof value === 'number').default(0);
const vector = z.strictObject({ x: component, y: component, z: component }).prefault({});
const twistSchema = z.strictObject({ linear: vector, angular: vector });

export type ArmEnd = 'succeeded' | 'replaced' | 'canceled' | 'aborted';
export type GripEnd = 'reached' | 'stalled' | 'replaced' | 'canceled';

/**
 * The robot's own controllers, between the ROS graph and the twin's motors. The arm's ends its goals as
 * joint_trajectory_controller does, with a path tolerance on ROS 1 and with ROS 2's default of none.
 */
export class Controllers {
  private velocity = { speed: 0, turnRate: 0, until: 0 };
  private arm?: { dueAt: number; onEnd(end: ArmEnd): void };
  private readonly version: RosVersion;
  private gripper?: { goal: GripGoal; opening: number; movedAt: number; onEnd(end: GripEnd): void };

  constructor(
    private readonly body: RobotLink,
    private readonly clock: Clock,
    graph: Graph,
    robot: RobotSpec,
  ) {
    this.version = graph.version;
    const within = (value: number, limit: number): number => Math.max(-limit, Math.min(limit, value));
    const admit = (message: unknown): z.infer<typeof twistSchema> | undefined => twistSchema.safeParse(message).data;
    graph.subscribe('/base_controller', VELOCITY_TOPIC, TYPES.twist, admit, ({ linear, angular }) => {
      if (!Number.isFinite(linear.x + angular.z)) return;
      const [speed, turnRate] = [within(linear.x, robot.maxSpeed), within(angular.z, robot.maxTurnRate)];
      this.velocity = { speed, turnRate, until: clock.now() + BASE_TIMEOUT };
    });
  }

  /** What the base is being told right now. */
  command(): { speed: number; turnRate: number } {
    const { until, ...velocity } = this.velocity;
    return this.clock.now() < until ? velocity : { speed: 0, turnRate: 0 };
  }

  /** The target stays commanded after the goal has ended, until the next goal or `stopArm`. */
  moveArm(goal: ArmGoal, onEnd: (end: ArmEnd) => void, seconds?: number): void {
    this.stopArm('replaced');
    const { now, arm = goal } = this.body.read();
    this.arm = { dueAt: now + (seconds ?? armMotion(goal, arm).seconds), onEnd };
    const way = Math.max(Math.abs(goal.extension - arm.extension), Math.abs(goal.lift - arm.lift));
    if (way > DEAD_BAND) this.body.moveArm(goal);
  }

  /** The twin halts the base too, but that is told its velocity anew before the next step. */
  stopArm(end: ArmEnd = 'canceled'): void {
    this.body.halt();
    this.endArm(end);
  }

  grip(goal: GripGoal, onEnd: (end: GripEnd) => void): void {
    this.endGrip('replaced');
    const { now, arm } = this.body.read();
    this.gripper = { goal, opening: arm?.opening ?? 0, movedAt: now, onEnd };
    this.body.grip(goal);
  }

  /** The gripper keeps its hold. */
  endGrip(end: GripEnd): void {
    const { gripper } = this;
    this.gripper = undefined;
    gripper?.onEnd(end);
  }

  /** Before a tick. */
  drive(): void {
    const { speed, turnRate } = this.command();
    this.body.drive(speed, turnRate);
  }

  /** After it. */
  follow(): void {
    this.followArm();
    this.followGripper();
  }

  /** Neither end stops the motors. */
  private followArm(): void {
    const { now, force } = this.body.read();
    if (this.arm === undefined) return;
    const blocked = force !== undefined && Math.max(Math.abs(force.push), force.lift) >= MOTOR_FORCE;
    if (now >= this.arm.dueAt) this.endArm('succeeded');
    else if (blocked && this.version === 1) this.endArm('aborted');
  }

  private followGripper(): void {
    const { now, arm } = this.body.read();
    const { gripper } = this;
    if (gripper === undefined || arm === undefined) return;
    if (Math.abs(arm.opening - gripper.opening) > GRIP_TOLERANCE) {
      gripper.opening = arm.opening;
      gripper.movedAt = now;
    }
    if (Math.abs(arm.opening - gripper.goal.opening) <= GRIP_TOLERANCE) this.endGrip('reached');
    else if (now - gripper.movedAt >= GRIP_STALLS_AFTER) this.endGrip('stalled');
  }

  private endArm(end: ArmEnd): void {
    const { arm } = this;
    this.arm = undefined;
    arm?.onEnd(end);
  }
}
