import { z } from 'zod';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { ArmGoal, RobotLink } from '../../ports/link.ts';
import type { Clock } from '../clock.ts';
import { type ArmMotion, armMotion, reachedCap } from '../command/arm-motion.ts';
import { GUARD_PROTOCOL, type GuardGoal, type GuardStatus, parseText } from '../command/guard-status.ts';
import { Standstill } from '../command/standstill.ts';
import { TYPES, twist } from '../wire/dialect.ts';

import { ARM_CONTROLLER, ARM_SETUP } from './action-servers.ts';
import { type Controllers, MOTOR_FORCE, VELOCITY_TOPIC } from './controllers.ts';
import type { Graph } from './graph.ts';
import { GuardedServers } from './guarded-servers.ts';

const GUARD_NODE = '/pickbridge_guard';
export const LEASE_TIMEOUT = 0.25;
const SENSOR_TIMEOUT = 0.2;
const HALT_TIMEOUT = 2;
const ZEROS_FOR = 0.5;
const GOALS_SHOWN = 8;
const SPENT_REMEMBERED = 10_000;
const SLOWEST_ARM = 0.0001;
const POSITION_SLACK = 0.005;

const ticket = { lease: z.string().min(1).max(64), beat: z.number().int(), seq: z.number().int().min(0) };
/** A missing or bad number makes a command invalid, not malformed. */
const real = z.number().catch(Number.NaN);
const stringSchema = z.strictObject({ data: z.string().default('') });
const commandSchema = z.union([
  z.object({ op: z.enum(['begin', 'heartbeat', 'end']), ...ticket }),
  z.object({ op: z.literal('drive'), ...ticket, speed: real, turnRate: real }),
  z.object({ op: z.literal('arm'), ...ticket, extension: real, lift: real, speed: real, maxPush: real, maxLift: real }),
  z.object({ op: z.literal('grip'), ...ticket, opening: real, force: real }),
  z.object({ op: z.literal('admit'), ...ticket, action: z.string().catch('') }),
  z.object({ op: z.literal('stop'), lease: z.unknown().optional(), seq: z.unknown().optional() }),
]);

type Command = z.infer<typeof commandSchema>;
type Verdict = Pick<GuardGoal, 'state' | 'reason'>;
type Range = [number, number];

export interface GuardOptions {
  graph: Graph;
  controllers: Controllers;
  body: RobotLink;
  robot: RobotSpec;
  clock: Clock;
  leaseTimeout: number;
  firstBeat: number;
}

/** The guard's protocol (docs/ros.md) for the simulated robot, which has no Python to run the real one. */
export class SimGuard {
  readonly servers = new GuardedServers();
  private beat: number;
  /** When each beat that is still fresh stops being so. */
  private readonly freshUntil = new Map<number, number>();
  private lease?: { id: string; seq: number; until: number };
  private readonly spent = new Set<string>();
  private velocity?: { speed: number; turnRate: number; until: number };
  private zerosUntil = Number.NEGATIVE_INFINITY;
  private stopped: GuardStatus['stopped'] = null;
  private dropped: GuardStatus['dropped'] = { count: 0, reason: null };
  private goals: GuardGoal[] = [];
  /** Stays after its goal has ended, since the target is still commanded. */
  private motion?: ArmMotion & { outcome: GuardGoal };
  /** Its times are the twin's, which stands still while this process is kept waiting. */
  private halting?: { since: number; standstill: Standstill; outcome: GuardGoal; verdict: Verdict };
  private readonly limits: GuardStatus['limits'] & { armSpeed: number } & Record<
      'extension' | 'lift' | 'opening',
      Range
    >;
  private readonly publishStatus: (build: () => object) => void;
  private readonly publishVelocity: (build: () => object) => void;

  constructor(private readonly options: GuardOptions) {
    const { graph, robot, leaseTimeout, firstBeat } = options;
    this.beat = firstBeat;
    this.limits = {
      timeout: leaseTimeout,
      speed: Math.max(2, robot.maxSpeed),
      turnRate: Math.max(2, robot.maxTurnRate),
      armSpeed: Math.max(0.5, robot.arm.speed),
      force: MOTOR_FORCE,
      extension: [-robot.arm.deck, robot.arm.reach],
      lift: [0, robot.arm.maxLift],
      opening: [0, 0.1],
    };
    this.publishStatus = graph.advertise(GUARD_NODE, '/pickbridge/status', TYPES.text);
    this.publishVelocity = graph.advertise(GUARD_NODE, VELOCITY_TOPIC, TYPES.twist);
    const admit = (message: unknown): { data: string } | undefined => stringSchema.safeParse(message).data;
    graph.subscribe(GUARD_NODE, '/pickbridge/command', TYPES.text, admit, ({ data }) => {
      this.expire();
      const command = parseText(data, commandSchema);
      const reason = command === undefined ? 'malformed' : this.take(command);
      if (reason !== undefined) this.dropped = { count: this.dropped.count + 1, reason };
    });
  }

  /** At 50 Hz. */
  pulse(): void {
    this.expire();
    const now = this.options.clock.now();
    this.servers.watch(now);
    const { velocity } = this;
    if (velocity !== undefined || now < this.zerosUntil) {
      this.publishVelocity(() => twist(velocity?.speed ?? 0, velocity?.turnRate ?? 0));
    }
    for (const [beat, until] of this.freshUntil) if (until < now) this.freshUntil.delete(beat);
    this.freshUntil.set(++this.beat, now + this.limits.timeout);
    this.publishStatus(() => ({ data: JSON.stringify(this.status()) }));
  }

  private status(): GuardStatus {
    const { beat, lease, stopped, goals, dropped, limits } = this;
    const holder = { lease: lease?.id ?? null, seq: lease?.seq ?? null, driving: this.velocity !== undefined };
    const base = this.options.graph.topics.get(VELOCITY_TOPIC);
    const ready = { arm: true, gripper: true, force: this.senses('force'), joints: this.senses('arm') };
    return {
      protocol: GUARD_PROTOCOL,
      beat,
      ...holder,
      arm: this.armState(),
      stopped,
      goals,
      dropped,
      ready,
      limits,
      output: VELOCITY_TOPIC,
      base: { stamped: false, listeners: base?.type.endsWith('/Twist') ? base.subscribers.size : 0 },
      controller: ARM_CONTROLLER,
      setup: ARM_SETUP,
      servers: this.servers.status(),
    };
  }

  private armState(): GuardStatus['arm'] {
    if (this.halting === undefined) return this.motion === undefined ? 'idle' : 'commanded';
    return this.options.body.read().now - this.halting.since < HALT_TIMEOUT ? 'halting' : 'unconfirmed';
  }

  private senses(sensor: 'arm' | 'force'): boolean {
    const { now, [sensor]: reading } = this.options.body.read();
    return reading !== undefined && now - reading.at <= SENSOR_TIMEOUT && Object.values(reading).every(Number.isFinite);
  }

  private expire(): void {
    const now = this.options.clock.now();
    if (this.lease !== undefined && now > this.lease.until) this.stop('expired', true);
    if (this.velocity !== undefined && now > this.velocity.until) {
      this.brake();
      this.stopped = { reason: 'velocity-expired', lease: this.lease?.id ?? null };
    }
    this.watchArm();
    this.confirmHalt();
  }

  private watchArm(): void {
    const { motion } = this;
    if (motion === undefined) return;
    const { force } = this.options.body.read();
    const [blind, cap] = [this.blindness(motion.capped), force && reachedCap(motion, force)];
    if (blind !== undefined) this.haltArm('halted', blind);
    else if (cap !== undefined) this.haltArm('capped', cap);
    else if (motion.outcome.state === 'failed') this.haltArm('failed', motion.outcome.reason);
  }

  private confirmHalt(): void {
    if (this.halting === undefined) return;
    const { since, standstill, outcome, verdict } = this.halting;
    const { arm } = this.options.body.read();
    if (arm !== undefined && this.senses('arm') && standstill.hasStood(arm, since)) {
      settle(outcome, verdict);
      this.halting = undefined;
    } else if (this.armState() === 'unconfirmed') settle(outcome, { state: 'failed', reason: 'unconfirmed' });
  }

  private blindness(capped: boolean): string | undefined {
    if (!this.senses('arm')) return 'no-joints';
    return capped && !this.senses('force') ? 'no-force' : undefined;
  }

  /** Gives the reason if the command is dropped. */
  private take(command: Command): string | undefined {
    if (command.op === 'stop') {
      const { lease } = this;
      const { seq } = command;
      const own = lease !== undefined && command.lease === lease.id && typeof seq === 'number';
      if (own) lease.seq = Math.max(lease.seq, seq);
      this.stop(own ? 'stop' : 'outside-stop', !own);
      return undefined;
    }
    if (this.spent.has(command.lease)) return 'spent';
    const until = this.freshUntil.get(command.beat) ?? Number.NEGATIVE_INFINITY;
    const fresh = until >= this.options.clock.now();
    if (command.op === 'begin' && this.lease === undefined) {
      if (!fresh) return 'stale';
      this.lease = { id: command.lease, seq: -1, until };
    }
    const { lease } = this;
    if (lease?.id !== command.lease) return command.op === 'begin' ? 'busy' : 'no-lease';
    if (command.seq <= lease.seq) return 'order';
    const fault = fresh || command.op === 'end' ? this.beyondLimits(command) : 'stale';
    lease.seq = command.seq;
    lease.until = Math.max(lease.until, until);
    if (command.op === 'arm' || command.op === 'grip') this.startGoal(command, fault);
    else if (command.op === 'end') this.stop('ended', true);
    else if (command.op === 'admit' && fault === undefined) this.servers.admit(command.action);
    else if (command.op === 'drive' && fault === undefined) {
      this.velocity = { speed: command.speed, turnRate: command.turnRate, until };
      this.publishVelocity(() => twist(command.speed, command.turnRate));
    }
    return fault;
  }

  private beyondLimits(command: Command): 'invalid' | undefined {
    const { limits } = this;
    const inside = (value: number, [low, high]: Range): boolean =>
      value >= low - POSITION_SLACK && value <= high + POSITION_SLACK;
    const usable = (...values: number[]): boolean => values.every((value) => value > 0 && value <= MOTOR_FORCE);
    let fits = true;
    if (command.op === 'drive') {
      fits = Math.abs(command.speed) <= limits.speed && Math.abs(command.turnRate) <= limits.turnRate;
    } else if (command.op === 'arm') {
      fits = inside(command.extension, limits.extension) && inside(command.lift, limits.lift);
      fits &&= command.speed >= SLOWEST_ARM && command.speed <= limits.armSpeed;
      fits &&= usable(command.maxPush, command.maxLift);
    } else if (command.op === 'grip') fits = inside(command.opening, limits.opening) && usable(command.force);
    else if (command.op === 'admit') fits = this.servers.has(command.action);
    return fits ? undefined : 'invalid';
  }

  private startGoal(command: Extract<Command, { op: 'arm' | 'grip' }>, fault?: string): void {
    const { controllers } = this.options;
    const goal: GuardGoal = { lease: command.lease, seq: command.seq, op: command.op, state: 'active', reason: null };
    this.goals = [...this.goals, goal].slice(-GOALS_SHOWN);
    if (command.op === 'arm') this.startArm(command, goal, fault);
    else if (fault !== undefined) settle(goal, { state: 'refused', reason: fault });
    else {
      const { opening, force } = command;
      controllers.grip({ opening, force }, (how) =>
        settle(goal, { state: how === 'replaced' ? how : 'done', reason: null }),
      );
    }
  }

  private startArm({ extension, lift, speed, maxPush, maxLift }: ArmGoal, outcome: GuardGoal, fault?: string): void {
    const { controllers, body } = this.options;
    const target = { extension, lift, speed, maxPush, maxLift };
    const motion = { ...armMotion(target, body.read().arm ?? target), outcome };
    const unconfirmed = this.armState() === 'unconfirmed' ? 'unconfirmed' : undefined;
    const refusal = fault ?? this.blindness(motion.capped) ?? unconfirmed;
    if (refusal !== undefined) {
      this.haltArm('replaced', null);
      settle(outcome, { state: 'refused', reason: refusal });
      return;
    }
    const before = this.motion ?? this.halting;
    if (before !== undefined) settle(before.outcome, { state: 'replaced', reason: null });
    [this.motion, this.halting] = [motion, undefined];
    controllers.moveArm(target, (how) => {
      if (this.motion !== motion) return;
      settle(
        outcome,
        how === 'succeeded'
          ? { state: 'done', reason: null }
          : { state: 'failed', reason: how === 'aborted' ? how : 'canceled' },
      );
    });
  }

  private haltArm(state: GuardGoal['state'], reason: string | null): void {
    const { controllers, body } = this.options;
    const outcome = this.motion?.outcome;
    this.motion = undefined;
    controllers.stopArm();
    if (outcome === undefined) return;
    if (outcome.state === 'done' && state === 'capped') outcome.state = 'active';
    this.halting = { since: body.read().now, standstill: new Standstill(), outcome, verdict: { state, reason } };
  }

  private brake(): void {
    this.velocity = undefined;
    this.zerosUntil = this.options.clock.now() + ZEROS_FOR;
    this.publishVelocity(() => twist(0, 0));
  }

  private stop(reason: string, endsLease: boolean): void {
    this.brake();
    this.haltArm('halted', reason);
    this.servers.close(this.options.clock.now());
    this.stopped = { reason, lease: this.lease?.id ?? null };
    if (!endsLease || this.lease === undefined) return;
    this.spent.add(this.lease.id);
    const [oldest] = this.spent;
    if (this.spent.size > SPENT_REMEMBERED && oldest !== undefined) this.spent.delete(oldest);
    this.lease = undefined;
  }
}

/** A goal ends once. */
function settle(goal: GuardGoal, verdict: Verdict): void {
  if (goal.state === 'active') Object.assign(goal, verdict);
}
