import { z } from 'zod';
import type { Clock } from '../clock.ts';
import { GOAL_STATUS, type RosVersion } from '../wire/dialect.ts';

/** Called when a goal ends by itself, or does not obey its cancel. `fault` is absent after a success. */
export type OnEnd = (fault?: string) => void;

/** One action server, which runs one goal at a time. */
export interface ActionClient {
  /** Replaces the goal before it. `seconds` is how long the motion should take. */
  send(goal: object, seconds: number, onEnd: OnEnd): void;
  cancel(): void;
  /** Also ends goals that an earlier connection sent. */
  cancelAll(): void;
  running(): boolean;
  /** A goal would go out at once, and nothing sent before could still overtake it. */
  isFree(): boolean;
  pulse(): void;
}

export interface ActionOptions {
  name: string;
  /** As on ROS 1, without `Action`. */
  type: string;
  /** Some gripper controllers abort when they stall on what they hold. */
  abortIsNormal: boolean;
  deadline: number;
  clock: Clock;
  newId(): string;
}

/** The text is `error_string` in control_msgs, and `error_msg` in nav2_msgs. */
const errorSchema = z
  .object({ error_code: z.number().default(0), error_string: z.string().default(''), error_msg: z.string().optional() })
  .transform((error) => ({ code: error.error_code, text: error.error_msg ?? error.error_string }));

export function silenceOf({ name, deadline }: ActionOptions): string {
  return `${name} gave no answer to a goal within the deadline (deadlines.goal is ${deadline} s)`;
}

/** What was wrong with the end of a goal that we did not cancel. */
export function faultOfResult(
  { name, abortIsNormal }: ActionOptions,
  version: RosVersion,
  status: unknown,
  result: unknown,
): string | undefined {
  const end = typeof status === 'number' ? GOAL_STATUS[version][status] : undefined;
  if (end === undefined) return `${name} gave a result with no status that ends a goal`;
  const { code, text } = errorSchema.safeParse(result).data ?? errorSchema.parse({});
  const detail = code === 0 ? '' : ` (error ${code}${text === '' ? '' : `: ${text.slice(0, 200)}`})`;
  if (end === 'succeeded') return code === 0 ? undefined : `${name} failed${detail}`;
  return end === 'aborted' && abortIsNormal ? undefined : `the goal of ${name} was ${end}${detail}`;
}
