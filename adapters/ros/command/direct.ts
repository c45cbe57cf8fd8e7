import type { Readings } from '../../../safety/schema/readings.ts';
import type { ArmGoal, GripGoal } from '../../ports/link.ts';
import type { Clock } from '../clock.ts';
import type { Profile } from '../profile.ts';
import type { Channel, Publish } from '../wire/channel.ts';
import { type RosVersion, TYPES, toStamp, twist } from '../wire/dialect.ts';
import type { ActionClient } from './actions.ts';
import type { Commander, Report } from './commander.ts';
import { DirectArm } from './direct-arm.ts';
import { type GripperType, gripperGoal } from './gripper.ts';
import { textSchema } from './guard-status.ts';
import type { HaltOptions } from './halt.ts';
import type { RosStack } from './stack.ts';

const HEARTBEAT_PERIOD = 0.035;
const GRIP_SECONDS = 1;

export interface DirectOptions {
  profile: Profile;
  version: RosVersion;
  clock: Clock;
  latest: Omit<Readings, 'now'>;
  /** The newest odometry stamp, which is a time on the robot's clock that has surely passed. */
  robotTime(): number;
  recentStamp: HaltOptions['recentStamp'];
  stack?: RosStack;
  commands: Channel;
  stops: Channel;
  /** Only for the stop service, so that a slow one delays nothing else. */
  services?: Channel;
  actions?: Record<'strokes' | 'holds' | 'gripper', ActionClient>;
  gripperType: GripperType;
  report: Report;
  newId(): string;
}

/** Commands the controllers themselves. Whatever the guard would do on the robot is done here, a round trip late. */
export class DirectCommander implements Commander {
  readonly stack?: RosStack;
  private readonly velocity: Publish;
  private readonly stopVelocity: Publish;
  private readonly heartbeat: Publish;
  private readonly echo: Publish;
  private readonly echoTopic: string;
  private readonly echoMark: string;
  private readonly arm?: DirectArm;
  private heartbeatAt = Number.NEGATIVE_INFINITY;
  /** When the newest echo that came back had been sent. */
  private echoedAt = Number.NEGATIVE_INFINITY;
  private drivenAt?: number;

  constructor(private readonly options: DirectOptions) {
    const { commands, stops, profile, actions, newId } = options;
    const { command, stamped, heartbeat } = profile.base;
    const type = stamped ? TYPES.twistStamped : TYPES.twist;
    this.velocity = commands.advertise(command, type);
    this.stopVelocity = stops.advertise(command, type);
    this.heartbeat = commands.advertise(heartbeat, TYPES.flag);
    // Fresh odometry shows only that one direction works. An echo shows that commands arrive too.
    this.echoTopic = `${heartbeat}_echo`;
    this.echoMark = `${newId()} `;
    this.echo = commands.advertise(this.echoTopic, TYPES.text);
    commands.subscribeTo({ topic: this.echoTopic, type: TYPES.text }, textSchema, ({ data }) => {
      const sentAt = data.startsWith(this.echoMark) ? Number(data.slice(this.echoMark.length)) : Number.NaN;
      if (sentAt > this.echoedAt) this.echoedAt = sentAt;
    });
    const { arm } = profile;
    this.stack = options.stack;
    this.arm = arm && actions && new DirectArm({ ...options, ...actions, arm, deliveredAt: () => this.echoedAt });
  }

  drive(speed: number, turnRate: number): void {
    const moving = (speed !== 0 || turnRate !== 0) && this.isFresh(this.options.latest.base?.at) && !this.doubt();
    if (moving) this.velocity(this.message(speed, turnRate));
    else if (this.drivenAt !== undefined) this.velocity(this.message(0, 0));
    this.drivenAt = moving ? this.options.clock.now() : undefined;
  }

  moveArm(goal: ArmGoal): void {
    this.arm?.move(goal);
  }

  grip(goal: GripGoal): void {
    const { actions, profile, report } = this.options;
    if (profile.arm === undefined) return;
    actions?.gripper.send(gripperGoal(this.options.gripperType, profile.arm, goal), GRIP_SECONDS, (fault) => {
      if (fault !== undefined) report({ kind: 'goal', message: fault });
    });
  }

  halt(): void {
    const wasBusy = this.busy();
    this.brake();
    this.arm?.halt();
    this.stack?.halt();
    if (wasBusy) this.callStopService();
  }

  pulse(): void {
    const { clock, actions } = this.options;
    if (clock.now() - this.heartbeatAt >= HEARTBEAT_PERIOD) {
      this.heartbeatAt = clock.now();
      // A twist_mux lock is engaged by `true`, or by silence.
      this.heartbeat({ data: false });
      this.echo({ data: `${this.echoMark}${this.heartbeatAt}` });
    }
    // Not every base has a timeout of its own.
    if (this.drivenAt !== undefined && !this.isFresh(this.drivenAt)) this.brake();
    this.arm?.pulse();
    this.stack?.pulse();
    actions?.gripper.pulse();
  }

  doubt(): string | undefined {
    if (this.isFresh(this.echoedAt)) return this.arm?.doubt();
    return `what is published on ${this.echoTopic} does not come back in time, so commands may not arrive either`;
  }

  /** Without the guard, nothing cancels a goal but its sender. */
  admit(): boolean {
    return true;
  }

  onForce(): void {
    this.arm?.watch();
  }

  private busy(): boolean {
    return this.drivenAt !== undefined || (this.arm?.busy() ?? false);
  }

  stopLeftovers(): void {
    this.brake();
    this.arm?.haltLeftovers();
    this.stack?.stopLeftovers();
    this.callStopService();
  }

  release(): void {
    if (this.busy()) this.halt();
    this.arm?.release();
    this.stack?.halt();
  }

  /** The second zero follows any velocity that the first one overtook. */
  private brake(): void {
    this.stopVelocity(this.message(0, 0));
    this.velocity(this.message(0, 0));
    this.drivenAt = undefined;
  }

  private callStopService(): void {
    const { profile, services, report } = this.options;
    const { stopService } = profile.base;
    if (stopService === undefined) return;
    const { service: deadline } = profile.deadlines;
    void services?.call(stopService, {}, deadline).then((reply) => {
      if (reply.ok) return;
      const fault = reply.answered ? 'failed' : `gave no answer in time (deadlines.service is ${deadline} s)`;
      report({ kind: 'goal', message: `the stop service ${stopService} ${fault}` });
    });
  }

  private isFresh(at: number | undefined): boolean {
    return at !== undefined && this.options.clock.now() - at <= this.options.profile.deadlines.fresh;
  }

  private message(speed: number, turnRate: number): object {
    const { profile, version, robotTime } = this.options;
    if (!profile.base.stamped) return twist(speed, turnRate);
    const header = { stamp: toStamp(robotTime(), version), frame_id: profile.frames.base };
    return { header, twist: twist(speed, turnRate) };
  }
}
