import { z } from 'zod';
import type { Cancel } from '../clock.ts';
import type { Channel } from '../wire/channel.ts';
import { type ActionClient, type ActionOptions, faultOfResult, type OnEnd, silenceOf } from './actions.ts';

/** A cancel that comes before the goal is accepted is lost, and neither is acknowledged. */
const CANCEL_AGAIN_AFTER = 0.05;

const replySchema = z.object({
  op: z.string(),
  result: z.unknown().optional(),
  status: z.unknown().optional(),
  values: z.unknown().optional(),
});
/** Until October 2024, rosbridge put the status inside `values`. */
const nestedSchema = z.object({ status: z.number(), result: z.unknown().optional() });

interface Running {
  id: string;
  /** Cleared by the first sign of life. */
  answerBy?: number;
  cancel?: { sentAt: number; giveUpAt: number };
  stopListening: Cancel;
  onEnd: OnEnd;
}

export interface Ros2Sockets {
  goals: Channel;
  cancels: Channel;
  /** Gives nothing if the link has been lost meanwhile. */
  replace(channel: Channel): Promise<Channel | undefined>;
}

/**
 * Before rosbridge 2.2 a running goal blocks every later frame of its socket, the cancel too. So goals have a socket
 * of their own and never queue on it, and the action's own cancel service is called on another.
 */
export class Ros2Action implements ActionClient {
  private goals?: Channel;
  private current?: Running;
  private next?: { goal: object; seconds: number; onEnd: OnEnd };
  private cancelling = false;

  constructor(
    private readonly options: ActionOptions,
    private readonly sockets: Ros2Sockets,
  ) {
    this.goals = sockets.goals;
  }

  send(goal: object, seconds: number, onEnd: OnEnd): void {
    this.cancel();
    this.next = { goal, seconds, onEnd };
    this.sendNext();
  }

  cancel(): void {
    this.next = undefined;
    if (this.current !== undefined && this.current.cancel === undefined) this.sendCancel(this.current);
  }

  /** An empty request names every goal. The next one waits for the answer, or it might be cancelled too. */
  cancelAll(): void {
    if (this.cancelling) return;
    this.cancelling = true;
    const { name, deadline } = this.options;
    void this.sockets.cancels.call(`${name}/_action/cancel_goal`, {}, deadline).then(() => {
      this.cancelling = false;
      this.sendNext();
    });
  }

  running(): boolean {
    return this.current !== undefined || this.next !== undefined;
  }

  isFree(): boolean {
    return !this.running() && !this.cancelling && this.goals !== undefined;
  }

  pulse(): void {
    const { current } = this;
    if (current === undefined) return;
    const { clock, name } = this.options;
    if (current.cancel === undefined) {
      if (clock.now() <= (current.answerBy ?? Number.POSITIVE_INFINITY)) return;
      this.abandon(current);
      current.onEnd(silenceOf(this.options));
    } else if (clock.now() > current.cancel.giveUpAt) {
      this.abandon(current);
      const silent = current.answerBy !== undefined;
      current.onEnd(silent ? silenceOf(this.options) : `${name} did not end a cancelled goal`);
    } else if (clock.now() - current.cancel.sentAt >= CANCEL_AGAIN_AFTER) this.sendCancel(current);
  }

  private sendCancel(current: Running): void {
    const { clock, deadline, name } = this.options;
    current.cancel = { sentAt: clock.now(), giveUpAt: current.cancel?.giveUpAt ?? clock.now() + deadline };
    this.cancelAll();
    this.goals?.send({ op: 'cancel_action_goal', id: current.id, action: name });
  }

  private sendNext(): void {
    const { goals, next } = this;
    if (goals === undefined || next === undefined || this.current !== undefined || this.cancelling) return;
    const { name, type, clock, deadline, newId } = this.options;
    const id = `goal:${newId()}`;
    const stopListening = goals.onReply(id, (frame) => this.onReply(frame));
    this.current = { id, answerBy: clock.now() + next.seconds + deadline, stopListening, onEnd: next.onEnd };
    this.next = undefined;
    const actionType = type.replace('/', '/action/');
    goals.send({ op: 'send_action_goal', id, action: name, action_type: actionType, args: next.goal, feedback: true });
  }

  private onReply(frame: unknown): void {
    const { current, options } = this;
    const reply = replySchema.safeParse(frame).data;
    if (current === undefined || reply === undefined) return;
    current.answerBy = undefined;
    if (reply.op !== 'action_result') return;
    current.stopListening();
    this.current = undefined;
    const { status, result } = nestedSchema.safeParse(reply.values).data ?? { ...reply, result: reply.values };
    const fault =
      reply.result === false && !status
        ? `${options.name} did not take the goal (${String(reply.values).slice(0, 200)})`
        : faultOfResult(options, 2, status, result);
    if (current.cancel === undefined) {
      if (fault !== undefined) this.cancelAll();
      current.onEnd(fault);
    }
    this.sendNext();
  }

  /** A goal that never ends blocks its socket for good. */
  private abandon(current: Running): void {
    const blocked = this.goals;
    this.cancel();
    current.stopListening();
    this.current = undefined;
    this.goals = undefined;
    if (blocked === undefined) return;
    void this.sockets.replace(blocked).then((channel) => {
      this.goals = channel;
      this.sendNext();
    });
  }
}
