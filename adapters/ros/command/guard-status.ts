import { z } from 'zod';
import type { Clock } from '../clock.ts';
import type { Channel, Dropped } from '../wire/channel.ts';
import { TYPES } from '../wire/dialect.ts';

export const GUARD_PROTOCOL = 1;

const word = z.string().max(200);
const goal = z.object({
  lease: word,
  seq: z.number(),
  op: z.enum(['arm', 'grip']),
  state: z.enum(['active', 'done', 'replaced', 'capped', 'halted', 'refused', 'failed']),
  reason: word.nullable(),
});
const server = z.object({ action: word, ready: z.boolean(), admitted: z.boolean(), goals: z.number() });
const range = z.tuple([z.number(), z.number()]).optional();
const joints = z.array(word).max(100);
const axis = z.enum(['x', 'y', 'z', '-x', '-y', '-z']);
const setup = z.object({
  jointStates: word,
  extension: joints,
  lift: joints,
  gripperAction: word,
  force: word,
  pushAxis: axis,
  liftAxis: axis,
});

/** docs/ros.md specifies it. */
const statusSchema = z.object({
  protocol: z.literal(GUARD_PROTOCOL),
  beat: z.number().int(),
  lease: word.nullable(),
  seq: z.number().nullable(),
  driving: z.boolean(),
  /** Absent, like `controller`, from a guard before 0.2, which only cancels. */
  arm: z.enum(['unknown', 'idle', 'commanded', 'halting', 'unconfirmed']).optional(),
  stopped: z.object({ reason: word, lease: word.nullable() }).nullable(),
  goals: z.array(goal).max(100),
  dropped: z.object({ count: z.number(), reason: word.nullable() }),
  ready: z.object({ arm: z.boolean(), gripper: z.boolean(), force: z.boolean(), joints: z.boolean() }),
  limits: z.looseObject({
    timeout: z.number().positive(),
    speed: z.number(),
    turnRate: z.number(),
    extension: range,
    lift: range,
  }),
  output: word,
  /** `listeners` have the guard's type. Absent from a guard before 0.3. */
  base: z.object({ stamped: z.boolean(), listeners: z.number() }).optional(),
  controller: z.object({ action: word, joints }).nullish(),
  /** The arm's options, for `init`. Absent from a guard before 0.3. */
  setup: setup.nullish(),
  /** Those of `--cancel-actions`. Absent from a guard before 0.3. */
  servers: z.array(server).max(100).optional(),
});

export type GuardStatus = z.infer<typeof statusSchema>;
export type GuardGoal = z.infer<typeof goal>;
export type GuardServer = z.infer<typeof server>;

/** Why the guard could not cancel the goals of this action, if it could not. */
export function cancelFault({ servers }: GuardStatus, action: string): string | undefined {
  const option = `--cancel-actions ${[...(servers ?? []).map((each) => each.action), action].join(',')}`;
  if (servers === undefined) {
    return `the guard is too old to cancel the goals of ${action}. Copy this version's adapters/ros/guard to the robot, and start it with ${option}`;
  }
  const known = servers.find((each) => each.action === action);
  if (known === undefined) return `the guard does not cancel the goals of ${action}. Start it with ${option}`;
  return known.ready ? undefined : `the guard finds no action server ${action}. Start it, or correct its name`;
}

export const textSchema = z.object({ data: z.string() });

/** Reads the JSON inside a `std_msgs/String`. */
export function parseText<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Listens to the guard, which moves nothing and needs no lease. */
export class GuardWatch {
  status?: GuardStatus;
  /** When a new beat last arrived. */
  heardAt = Number.NEGATIVE_INFINITY;
  /** Something speaks on the topic, but not this protocol. */
  garbled = false;
  listener?: (status: GuardStatus) => void;

  constructor(channel: Channel, topic: string, clock: Clock, dropped: Dropped) {
    channel.subscribeTo({ topic, type: TYPES.text }, textSchema, ({ data }) => {
      const status = parseText(data, statusSchema);
      this.garbled = status === undefined;
      if (status === undefined) dropped.invalid++;
      if (status === undefined || status.beat === this.status?.beat) return;
      this.status = status;
      this.heardAt = clock.now();
      this.listener?.(status);
    });
  }
}
