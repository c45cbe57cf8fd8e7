import { z } from 'zod';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { RobotLink } from '../../ports/link.ts';
import type { Clock } from '../clock.ts';
import { armMotion } from '../command/arm-motion.ts';
import { GUARD_PROTOCOL, type GuardGoal, type GuardStatus, parseText } from '../command/guard-status.ts';
import { TYPES, twist } from '../wire/dialect.ts';
import { MOTOR_FORCE } from './action-servers.ts';
import { type ArmEnd, type Controllers, VELOCITY_TOPIC } from './controllers.ts';
import type { Graph } from './graph.ts';

const GUARD_NODE = '/pickbridge_guard';
export const LEASE_TIMEOUT = 0.25;
const SENSOR_TIMEOUT = 0.2;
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
  z.object({ op: z.literal('stop'), lease: z.unknown().optional(), seq: z.unknown().optional() }),
]);

type Command = z.infer<typeof commandSchema>;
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

/** The guard's protocol (docs/ros-guard.md) for the simulated robot, which has no Python to run the real one. */
export class SimGuard {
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
  private cappedGoalRuns = false;
  private haltReason = 'stop';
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
    const ready = { arm: true, gripper: true, force: this.senses('force'), joints: this.senses('arm') };
    return {
      protocol: GUARD_PROTOCOL,
      beat,
      ...holder,
      stopped,
      goals,
      dropped,
      ready,
      limits,
      output: VELOCITY_TOPIC,
    };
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
    if (!this.goals.some((goal) => goal.op === 'arm' && goal.state === 'active')) return;
    const blind = this.blindness(this.cappedGoalRuns);
    if (blind !== undefined) this.haltArm(blind);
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
    return fits ? undefined : 'invalid';
  }

  private startGoal(command: Extract<Command, { op: 'arm' | 'grip' }>, fault?: string): void {
    const { controllers, body } = this.options;
    const goal: GuardGoal = { lease: command.lease, seq: command.seq, op: command.op, state: 'active', reason: null };
    const end = (state: GuardGoal['state'], reason: string | null = null): void => {
      Object.assign(goal, { state, reason });
    };
    this.goals = [...this.goals, goal].slice(-GOALS_SHOWN);
    if (command.op === 'grip') {
      const { opening, force } = command;
      if (fault !== undefined) end('refused', fault);
      else controllers.grip({ opening, force }, (how) => end(how === 'replaced' ? how : 'done'));
      return;
    }
    const { extension, lift, speed, maxPush, maxLift } = command;
    const target = { extension, lift, speed, maxPush, maxLift };
    this.cappedGoalRuns = armMotion(target, body.read().arm ?? target).capped;
    const refusal = fault ?? this.blindness(this.cappedGoalRuns);
    if (refusal !== undefined) {
      controllers.stopArm('replaced');
      end('refused', refusal);
      return;
    }
    controllers.moveArm(target, (how: ArmEnd) => {
      if (how === 'canceled') end('halted', this.haltReason);
      else if (how === 'push' || how === 'lift') end('capped', how);
      else end(how);
    });
  }

  private haltArm(reason: string): void {
    this.haltReason = reason;
    this.options.controllers.stopArm();
  }

  private brake(): void {
    this.velocity = undefined;
    this.zerosUntil = this.options.clock.now() + ZEROS_FOR;
    this.publishVelocity(() => twist(0, 0));
  }

  private stop(reason: string, endsLease: boolean): void {
    this.brake();
    this.haltArm(reason);
    this.stopped = { reason, lease: this.lease?.id ?? null };
    if (!endsLease || this.lease === undefined) return;
    this.spent.add(this.lease.id);
    const [oldest] = this.spent;
    if (this.spent.size > SPENT_REMEMBERED && oldest !== undefined) this.spent.delete(oldest);
    this.lease = undefined;
  }
}
