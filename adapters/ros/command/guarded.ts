import type { Readings } from '../../../safety/schema/readings.ts';
import type { ArmGoal, GripGoal } from '../../ports/link.ts';
import type { Clock } from '../clock.ts';
import { type Axis, jointPosition, type Profile } from '../profile.ts';
import type { Channel, Publish } from '../wire/channel.ts';
import { TYPES } from '../wire/dialect.ts';
import { armMotion } from './arm-motion.ts';
import type { Commander, Report } from './commander.ts';
import { cancelFault, type GuardGoal, type GuardStatus, type GuardWatch } from './guard-status.ts';
import type { RosStack } from './stack.ts';

const HEARTBEAT_AFTER = 0.03;
/** An unused lease is given up, so that another bridge can have the robot. */
const IDLE_RELEASE = 2;
/** Pulses, a second's worth, within which the guard must grant a lease. */
const GRANT_WITHIN = 50;

const UNCONFIRMED =
  "the arm's halt is not confirmed: its controller did not hold it for the guard, or its joints do not show it at rest";

type GoalKind = GuardGoal['op'];

interface Lease {
  id: string;
  nextSeq: number;
  granted: boolean;
  pulsesUngranted: number;
  /** The highest `seq` that the guard has confirmed. */
  confirmed: number;
  driving: boolean;
  /** The command that last brought the base, or everything, to rest. */
  restSeq: number;
  /** Goals that were sent and have not ended, by `seq`. */
  running: Partial<Record<GoalKind, number>>;
  /** Goals wait here until the guard is known to take them, since none is ever sent twice. */
  held: Partial<Record<GoalKind, object>>;
  /** The actions that are wanted until the next halt, each with the `seq` of its `admit` once that is sent. */
  admitted: Map<string, number | undefined>;
  /** The guard has confirmed that nothing moves, so the lease may lapse without harm. */
  settled: boolean;
  sentAt: number;
  /** When the beat that we last echoed had arrived. */
  echoedAt: number;
  usedAt: number;
}

export interface GuardedOptions {
  profile: Profile;
  clock: Clock;
  latest: Pick<Readings, 'arm'>;
  watch: GuardWatch;
  /** The robot's own action servers that get goals. The guard must be able to cancel them. */
  actions: readonly string[];
  stack?: RosStack;
  commands: Channel;
  stops: Channel;
  report: Report;
  newId(): string;
}

/** Commands a robot through its guard, under a lease that only a new command can begin. */
export class GuardedCommander implements Commander {
  readonly stack?: RosStack;
  private lease?: Lease;
  private readonly command: Publish;
  private readonly stop: Publish;

  constructor(private readonly options: GuardedOptions) {
    this.stack = options.stack;
    const topic = options.profile.guardTopics.command;
    this.command = options.commands.advertise(topic, TYPES.text);
    this.stop = options.stops.advertise(topic, TYPES.text);
    options.watch.listener = (status) => this.onStatus(status);
  }

  drive(speed: number, turnRate: number): void {
    const moving = speed !== 0 || turnRate !== 0;
    if (!moving && this.lease === undefined) return;
    const lease = moving || this.lease === undefined ? this.leaseForMotion() : this.lease;
    const seq = this.send(lease, { op: 'drive', speed, turnRate });
    if (lease.driving && !moving) lease.restSeq = seq;
    lease.driving = moving;
  }

  /** The guard knows only joint positions and raw forces, so the profile's offsets and tares are undone here. */
  moveArm(goal: ArmGoal): void {
    const { profile, latest } = this.options;
    const { arm, force } = profile;
    if (arm === undefined || latest.arm === undefined) return;
    this.hold('arm', {
      extension: jointSum(arm.extension, goal.extension),
      lift: jointSum(arm.lift, goal.lift),
      speed: goal.speed / Math.max(arm.extension.scale, arm.lift.scale),
      maxPush: goal.maxPush + armMotion(goal, latest.arm).reach * (force?.push.tare ?? 0),
      maxLift: goal.maxLift + (force?.lift.tare ?? 0),
    });
  }

  grip({ opening, force }: GripGoal): void {
    const { arm } = this.options.profile;
    if (arm !== undefined) this.hold('grip', { opening: jointPosition(arm.gripper, opening), force });
  }

  admit(action: string): boolean {
    const lease = this.leaseForMotion();
    const server = this.options.watch.status?.servers?.find((each) => each.action === action);
    const seq = lease.admitted.get(action);
    if (seq !== undefined && lease.confirmed < seq) return false;
    if (seq !== undefined && server?.admitted) return true;
    const isDue = this.takesGoals(lease) && server?.ready && server.goals === 0;
    lease.admitted.set(action, isDue ? this.send(lease, { op: 'admit', action }) : undefined);
    return false;
  }

  halt(): void {
    this.haltRobot();
    this.stack?.halt();
  }

  private haltRobot(): void {
    const { lease } = this;
    if (lease === undefined) {
      // On the stop socket this could arrive after our next `begin`, and end that lease.
      this.command({ data: JSON.stringify({ op: 'stop' }) });
      return;
    }
    const sockets = lease.settled ? [this.command] : [this.stop, this.command];
    lease.restSeq = this.send(lease, { op: 'stop' }, sockets);
    lease.driving = false;
    lease.running.arm = undefined;
    lease.admitted.clear();
    lease.held = {};
  }

  pulse(): void {
    this.stack?.pulse();
    const { lease } = this;
    if (lease === undefined) return;
    const now = this.options.clock.now();
    if (!lease.granted) this.askAgain(lease);
    else if (lease.settled && now - lease.usedAt > IDLE_RELEASE) this.release();
    else if (now - lease.sentAt >= HEARTBEAT_AFTER) this.send(lease, { op: 'heartbeat' });
  }

  doubt(): string | undefined {
    const { watch, clock, profile } = this.options;
    if (clock.now() - watch.heardAt <= profile.deadlines.fresh) return this.guardFault();
    const topic = profile.guardTopics.status;
    if (watch.garbled) return `${topic} does not speak this bridge's guard protocol. Install the guard of this version`;
    return `the guard is silent on ${topic}. Start it on the robot, or use a profile with "guard: false"`;
  }

  /** The guard keeps the caps. */
  onForce(): void {}

  /** The guard stopped them when their lease ended. */
  stopLeftovers(): void {}

  release(): void {
    if (this.lease !== undefined) this.send(this.lease, { op: 'end' });
    this.lease = undefined;
  }

  private guardFault(): string | undefined {
    const { actions, watch } = this.options;
    if (this.haltFailed()) return UNCONFIRMED;
    return actions.map((action) => watch.status && cancelFault(watch.status, action)).find(Boolean);
  }

  private hold(kind: GoalKind, goal: object): void {
    const lease = this.leaseForMotion();
    lease.held[kind] = goal;
    this.sendHeld(lease);
  }

  /** A stop travels on two sockets. Until one is confirmed, the other could still cancel a goal sent after it. */
  private takesGoals({ granted, confirmed, restSeq }: Lease): boolean {
    return granted && confirmed >= restSeq;
  }

  private sendHeld(lease: Lease): void {
    if (!this.takesGoals(lease)) return;
    for (const op of ['grip', 'arm'] as const) {
      if (lease.held[op] !== undefined) lease.running[op] = this.send(lease, { op, ...lease.held[op] });
    }
    lease.held = {};
  }

  private leaseForMotion(): Lease {
    const { clock, watch, newId } = this.options;
    const now = clock.now();
    // After a pause in this process, the lease may have lapsed in a status that is still unread.
    const lapsing = now - (this.lease?.echoedAt ?? now) > (watch.status?.limits.timeout ?? 0) / 2;
    if (this.lease?.granted && lapsing && this.meansRest(this.lease)) this.release();
    if (this.lease === undefined) {
      const counts = { nextSeq: 0, pulsesUngranted: 0, confirmed: -1, restSeq: -1 };
      const flags = { granted: false, driving: false, settled: false };
      const work = { running: {}, held: {}, admitted: new Map() };
      this.lease = { id: newId(), ...counts, ...flags, ...work, sentAt: now, echoedAt: now, usedAt: now };
      this.send(this.lease, { op: 'begin' });
    }
    this.lease.settled = false;
    this.lease.usedAt = now;
    return this.lease;
  }

  /** A grip that the guard has taken goes on without a lease. */
  private meansRest({ driving, running, held, admitted, confirmed }: Lease): boolean {
    const gripTaken = (running.grip ?? -1) <= confirmed;
    return !driving && running.arm === undefined && gripTaken && Object.keys(held).length + admitted.size === 0;
  }

  private send(lease: Lease, command: object, sockets: Publish[] = [this.command]): number {
    const { watch, clock } = this.options;
    const seq = lease.nextSeq++;
    const data = JSON.stringify({ ...command, lease: lease.id, beat: watch.status?.beat, seq });
    for (const publish of sockets) publish({ data });
    lease.sentAt = clock.now();
    lease.echoedAt = watch.heardAt;
    return seq;
  }

  private haltFailed(): boolean {
    const { profile, watch } = this.options;
    return profile.arm !== undefined && watch.status?.arm === 'unconfirmed';
  }

  private onStatus(status: GuardStatus): void {
    if (this.haltFailed()) this.options.report({ kind: 'lost', message: UNCONFIRMED });
    const { lease } = this;
    if (lease === undefined) return;
    if (status.lease !== lease.id) {
      this.onForeignStatus(lease, status);
      return;
    }
    lease.granted = true;
    lease.confirmed = status.seq ?? -1;
    for (const kind of ['arm', 'grip'] as const) this.followGoal(lease, kind, status);
    this.sendHeld(lease);
    lease.settled = this.meansRest(lease) && lease.confirmed >= lease.restSeq;
    // Giving the lease up halts the arm, which may still be on its way when its controller reports success.
    if (!lease.settled) lease.usedAt = this.options.clock.now();
  }

  private onForeignStatus(lease: Lease, { stopped }: GuardStatus): void {
    const reason = stopped?.lease === lease.id ? stopped.reason : undefined;
    if (!lease.granted && reason === undefined) return;
    this.lease = undefined;
    const message = `the guard ended the lease and stopped the robot (${reason ?? 'restarted'})`;
    if (!lease.settled) this.options.report({ kind: 'lost', message });
  }

  private askAgain(lease: Lease): void {
    const { watch, report } = this.options;
    if (++lease.pulsesUngranted <= GRANT_WITHIN) {
      this.send(lease, { op: 'begin' });
      return;
    }
    this.release();
    if (watch.status?.lease) report({ kind: 'goal', message: "another bridge holds the guard's lease" });
    else report({ kind: 'lost', message: 'commands do not reach the guard in time' });
  }

  private followGoal(lease: Lease, kind: GoalKind, { goals, dropped }: GuardStatus): void {
    const seq = lease.running[kind];
    if (seq === undefined) return;
    const goal = goals.find((entry) => entry.lease === lease.id && entry.seq === seq);
    if (goal === undefined ? lease.confirmed <= seq : goal.state === 'active') return;
    lease.running[kind] = undefined;
    // The status lists only the latest goals, and a grip may have been active for long.
    if (goal === undefined && goals.some((entry) => entry.lease === lease.id && entry.seq > seq)) return;
    const fault =
      goal === undefined ? `never reached the guard (${dropped.reason ?? 'lost on its way'})` : faultOf(goal);
    const subject = kind === 'arm' ? 'arm' : 'gripper';
    if (fault !== undefined) this.options.report({ kind: 'goal', message: `the ${subject}'s goal ${fault}` });
  }
}

function jointSum(axis: Axis, value: number): number {
  return jointPosition(axis, value) * axis.joints.length;
}

function faultOf({ op, state, reason }: GuardGoal): string | undefined {
  // Some gripper controllers abort when they stall on what they hold.
  if (state === 'failed') return op === 'grip' && reason === 'aborted' ? undefined : `was ${reason} by its controller`;
  return state === 'refused' || state === 'halted' ? `was ${state} by the guard (${reason})` : undefined;
}
