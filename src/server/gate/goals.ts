import { z } from 'zod';
import { fromPose, toPose } from '../../../adapters/ros/sense/transform.ts';
import type { GoalHandle } from '../../../adapters/ros/sim/graph.ts';
import { type RosVersion, toStamp } from '../../../adapters/ros/wire/dialect.ts';
import { lineOf } from '../../../safety/fleet/grant.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Terms } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { Client } from './client.ts';

const FEEDBACK_MS = 200;
/** The robot counts as on its route within this many metres of it. */
const ON_ROUTE = 0.5;
/** Any code but 0 is a failure. The message says which. */
const ERROR_CODE = 9000;

const zero = z.number().finite().default(0);
/** As in rosbridge, what is left out has its default. */
const poseStampedSchema = z.object({
  header: z.object({ frame_id: z.string().max(200).default('') }).prefault({}),
  pose: z.object({
    position: z.object({ x: zero, y: zero, z: zero }),
    orientation: z.object({ x: zero, y: zero, z: zero, w: z.number().finite().optional() }).prefault({}),
  }),
});

/** The pose that a PoseStamped names, or why it names none. */
function goalIn(message: unknown, mapFrame: string): Pose | string {
  const { header, pose } = poseStampedSchema.safeParse(message).data ?? {};
  if (!header || !pose) return 'the goal is no PoseStamped';
  if (!['', mapFrame].includes(header.frame_id.replace(/^\//, '')))
    return `the goal must be in the frame "${mapFrame}"`;
  const { x, y, z, w = Math.sqrt(Math.max(0, 1 - x * x - y * y - z * z)) } = pose.orientation;
  const norm = Math.hypot(x, y, z, w);
  if (norm < 0.5 || Math.hypot(x, y) > 0.05 * norm) return "the goal's orientation is no turn about the vertical";
  return toPose({ position: pose.position, orientation: { x: 0, y: 0, z: z / norm, w: w / norm } });
}

/** One client's navigation goals. A new one takes the place of the last, and none outlives its connection. */
export class Goals {
  readonly #client: Client;
  readonly #version: RosVersion;
  readonly #mapFrame: string;
  #current: AbortController | undefined;
  #last: Promise<void> = Promise.resolve();

  constructor(client: Client, version: RosVersion, mapFrame: string) {
    this.#client = client;
    this.#version = version;
    this.#mapFrame = mapFrame;
  }

  /** Gives the way to cancel it. */
  start(message: unknown, handle?: GoalHandle): () => void {
    const goal = goalIn(message, this.#mapFrame);
    const cancel = new AbortController();
    const { halts } = this.#client.station;
    this.cancel('a new goal took its place');
    this.#current = cancel;
    this.#last = this.#last.then(() => this.#pursue(goal, halts, cancel.signal, handle));
    return () => cancel.abort('the goal was cancelled');
  }

  cancel(reason: string): void {
    this.#current?.abort(reason);
  }

  async #pursue(
    goal: Pose | string,
    halts: number,
    signal: AbortSignal,
    handle: GoalHandle | undefined,
  ): Promise<void> {
    const client = this.#client;
    const objection = typeof goal === 'string' ? goal : await client.objection(halts, () => !signal.aborted);
    const reason = signal.aborted ? String(signal.reason) : objection;
    const command = typeof goal === 'string' ? 'a goal' : `go to [${goal.map((each) => each.toFixed(3)).join(', ')}]`;
    const endFeedback = handle && typeof goal !== 'string' ? this.#feedBack(goal, handle) : undefined;
    const { report: _none, ...ruling } = reason
      ? ({ outcome: 'refused', reason, report: undefined } as const)
      : await client.carryOut('submitIntent', { text: command }, signal);
    endFeedback?.();
    const isReached = ruling.outcome === 'verified';
    const error = { error_code: isReached ? 0 : ERROR_CODE, error_msg: isReached ? '' : ruling.reason };
    handle?.end(
      isReached ? 'succeeded' : signal.aborted ? 'canceled' : 'aborted',
      this.#version === 2 ? error : {},
      ruling.reason,
    );
    client.tell({ command, ...ruling });
  }

  #feedBack(goal: Pose, handle: GoalHandle): () => void {
    const { bridge } = this.#client.station;
    const [version, began] = [this.#version, bridge.robot.now()];
    let drive: Terms | undefined;
    const unlisten = bridge.listen((record) => {
      if (record.type === 'permit' && record.terms.legs.length > 0) drive = record.terms;
    });
    const timer = setInterval(() => {
      const { now, readings } = bridge.robot.snapshot();
      if (!readings.base) return;
      const { pose } = readings.base;
      const line = drive && lineOf(drive);
      const left = line ? line.length - (line.progress(pose, 0, line.length, ON_ROUTE) ?? 0) : 0;
      const here = {
        header: { stamp: toStamp(Date.now() / 1000, version), frame_id: this.#mapFrame },
        pose: fromPose(pose),
      };
      const remaining = Math.max(left, distance(pose, goal));
      handle.feedback(
        version === 1
          ? { base_position: here }
          : { current_pose: here, navigation_time: toStamp(now - began, 2), distance_remaining: remaining },
      );
    }, FEEDBACK_MS);
    return () => {
      clearInterval(timer);
      unlisten();
    };
  }
}
