import { z } from 'zod';
import type { Channel, Publish } from '../wire/channel.ts';
import { TYPES, toStamp } from '../wire/dialect.ts';
import { type ActionClient, type ActionOptions, faultOfResult, type OnEnd, silenceOf } from './actions.ts';

const goalStatus = z.object({ goal_id: z.object({ id: z.string() }), status: z.unknown().optional() });
const statusesSchema = z.object({ status_list: z.array(goalStatus) });
const resultSchema = z.object({ status: goalStatus.optional(), result: z.unknown().optional() });

/** A zero stamp makes a cancel apply to its id alone, and to every goal if the id is empty too. */
const goalId = (id: string): object => ({ id, stamp: toStamp(0, 1) });

/** actionlib over plain topics, with two subscriptions however many goals are sent. */
export class Ros1Action implements ActionClient {
  private goal?: { id: string; answerBy?: number; onEnd: OnEnd };
  private readonly publishGoal: Publish;
  private readonly cancellers: Publish[];

  constructor(
    private readonly options: ActionOptions,
    commands: Channel,
    stops: Channel,
  ) {
    const { name, type } = options;
    this.publishGoal = commands.advertise(`${name}/goal`, `${type}ActionGoal`);
    // The second cancel follows the goal on its own socket, should the first have overtaken it.
    this.cancellers = [stops, commands].map((channel) => channel.advertise(`${name}/cancel`, TYPES.goalId));
    commands.subscribeTo({ topic: `${name}/status`, type: TYPES.goalStatuses }, statusesSchema, ({ status_list }) => {
      if (this.goal !== undefined && status_list.some((entry) => entry.goal_id.id === this.goal?.id)) {
        this.goal.answerBy = undefined;
      }
    });
    commands.subscribeTo({ topic: `${name}/result`, type: `${type}ActionResult` }, resultSchema, (message) => {
      // A result without a status names no goal, so it may be ours, and ours may still be running.
      if (this.goal === undefined || (message.status !== undefined && message.status.goal_id.id !== this.goal.id))
        return;
      const fault = faultOfResult(options, 1, message.status?.status, message.result);
      this.end(fault);
    });
  }

  send(goal: object, _seconds: number, onEnd: OnEnd): void {
    const { clock, deadline, newId } = this.options;
    this.goal = { id: `pickbridge-${newId()}`, answerBy: clock.now() + deadline, onEnd };
    this.publishGoal({ goal_id: goalId(this.goal.id), goal });
  }

  cancel(): void {
    if (this.goal !== undefined) this.publishCancel(this.goal.id);
  }

  cancelAll(): void {
    this.publishCancel('');
  }

  running(): boolean {
    return this.goal !== undefined;
  }

  /** Goals keep their order on one topic, and a cancel names its goal. */
  isFree(): boolean {
    return true;
  }

  pulse(): void {
    if (this.options.clock.now() > (this.goal?.answerBy ?? Number.POSITIVE_INFINITY)) this.end(silenceOf(this.options));
  }

  private end(fault?: string): void {
    const { goal } = this;
    if (fault !== undefined) this.cancel();
    this.goal = undefined;
    goal?.onEnd(fault);
  }

  private publishCancel(id: string): void {
    for (const publish of this.cancellers) publish(goalId(id));
    this.goal = undefined;
  }
}
