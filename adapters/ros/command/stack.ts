import { z } from 'zod';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Twist } from '../../../safety/monitor/moment.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import { type Route, type StackReport, WAITING } from '../../ports/stack.ts';
import type { Clock } from '../clock.ts';
import { isStamped, type Navigation, stackAction } from '../navigation-profile.ts';
import type { Profile } from '../profile.ts';
import type { Channel } from '../wire/channel.ts';
import { TYPES } from '../wire/dialect.ts';
import type { ActionClient } from './actions.ts';
import { stackGoal } from './stack-goals.ts';

/** As long as a base commonly keeps a command. */
const VELOCITY_LASTS = 0.5;
/** The monitor knows only arcs. So a sideways velocity becomes the turn that gives it to a point this far ahead. */
const NOSE = 0.25;

const rate = z.number().min(-100).max(100);
const twistSchema = z.object({ linear: z.object({ x: rate, y: rate }), angular: z.object({ z: rate }) });
const stampedSchema = z.object({ twist: twistSchema }).transform(({ twist }) => twist);
const recoverySchema = z.object({ recovery_behavior_name: z.string().catch('') });

export interface StackOptions {
  navigation: Navigation;
  profile: Profile;
  clock: Clock;
  action: ActionClient;
  channel: Channel;
}

interface Goal {
  aim: Point;
  /** When it was sent, or the stack last gave a velocity. */
  heardAt: number;
  twist?: Twist;
  end?: StackReport;
}

/** Nav2 or move_base, as a source of velocities. They reach the base only by way of the monitor. */
export class RosStack {
  readonly action: string;
  private goal?: Goal;
  private askedAt?: number;

  constructor(private readonly options: StackOptions) {
    const { navigation, channel } = options;
    this.action = stackAction(navigation);
    const [type, schema] = isStamped(navigation) ? [TYPES.twistStamped, stampedSchema] : [TYPES.twist, twistSchema];
    channel.subscribeTo({ topic: navigation.velocity, type }, schema, (twist) => this.onVelocity(twist));
    if (navigation.stack !== 'move_base') return;
    const recoveries = { topic: `${this.action}/recovery_status`, type: 'move_base_msgs/RecoveryStatus' };
    channel.subscribeTo(recoveries, recoverySchema, ({ recovery_behavior_name: name }) =>
      this.end({ state: 'recovering', message: `move_base began a recovery behaviour (${name.slice(0, 100)})` }),
    );
  }

  /** `isAdmitted`: the guard lets a goal run now. */
  follow(route: Route, isAdmitted: boolean): StackReport {
    const { navigation, profile, clock } = this.options;
    const now = clock.now();
    const late = (what: string): StackReport => ({
      state: 'failed',
      message: `${what} (deadlines.goal is ${profile.deadlines.goal} s)`,
    });
    if (this.goal === undefined && !isAdmitted) {
      this.askedAt ??= now;
      return now - this.askedAt > profile.deadlines.goal
        ? late(`${this.action} has not ended an earlier goal`)
        : WAITING;
    }
    const { aim, message } = stackGoal(navigation, profile.frames.map, route);
    const hasFailed = this.goal?.end !== undefined && this.goal.end.state !== 'succeeded';
    if (this.goal === undefined || (distance(this.goal.aim, aim) > 0 && !hasFailed))
      this.goal = this.send(aim, message());
    const { end, twist, heardAt } = this.goal;
    if (end !== undefined) return end;
    if (now - heardAt > profile.deadlines.goal)
      return late(`${this.action} sends no velocity on ${navigation.velocity}`);
    return twist === undefined || now - heardAt > VELOCITY_LASTS ? WAITING : { state: 'driving', twist };
  }

  halt(): void {
    this.options.action.cancel();
    this.goal = undefined;
    this.askedAt = undefined;
  }

  stopLeftovers(): void {
    this.options.action.cancelAll();
  }

  pulse(): void {
    this.options.action.pulse();
  }

  private send(aim: Point, message: object): Goal {
    const { action, clock } = this.options;
    const goal: Goal = { aim, heardAt: clock.now(), twist: this.goal?.twist };
    action.send(message, 0, (fault) => {
      goal.end ??= fault === undefined ? { state: 'succeeded' } : { state: 'failed', message: fault };
    });
    return goal;
  }

  private onVelocity({ linear, angular }: z.infer<typeof twistSchema>): void {
    if (this.goal === undefined) return;
    this.goal.twist = { speed: linear.x, turnRate: angular.z + linear.y / NOSE };
    this.goal.heardAt = this.options.clock.now();
  }

  private end(report: StackReport): void {
    if (this.goal !== undefined) this.goal.end ??= report;
  }
}
