import { z } from 'zod';
import type { Conclusion, Ending, Proposal } from '../../adapters/ports/planner.ts';
import type { Task } from '../../adapters/ports/task.ts';
import { isMove } from '../../adapters/ports/task.ts';
import type { Site } from '../../safety/schema/site.ts';
import { rackNamed } from '../../safety/space/racks.ts';
import { taskEnding } from '../evidence/task-ending.ts';
import type { RecordOf } from '../log/records/record.ts';
import { probeKindOf } from '../state/grounding/probes.ts';
import { rivalFor } from '../state/holdings.ts';
import type { World } from '../state/world.ts';
import { untilAborted } from './abort.ts';
import { lackOfCharge } from './battery.ts';
import { briefingOf, type Order } from './briefing.ts';
import { choiceOf, MAX_WHY } from './choice.ts';
import { takeInformedStep } from './informed.ts';
import type { Loop } from './loop.ts';
import { observe } from './observe.ts';
import { plainCopy } from './plain-copy.ts';
import type { TakenStep } from './step.ts';
import { beyondBudget, callOf, trialEnding } from './trial.ts';

export type TaskResult = Task & Ending;

const STEP_BUDGET = 60;

/** A count may need a drive, a wait and a second look for each slot. */
export function stepBudget(site: Site, { rack }: Task): number {
  // Giving way to other robots takes steps too.
  return (site.fleet ? 3 : 1) * STEP_BUDGET + 3 * (rackNamed(site, rack)?.slots ?? 0);
}

const conclusionSchema = z.object({
  end: z.enum(['done', 'failed', 'refused', 'abstained']),
  reason: z.string().transform((text) => text.slice(0, MAX_WHY)),
});

/** Why the task cannot go on, whatever its planner wants. */
function obstacleTo({ journal }: Loop, signal: AbortSignal, last: TakenStep | undefined): Ending | undefined {
  if (last?.effect?.status === 'unknown') {
    return {
      outcome: 'unknown',
      reason: `the link was lost during an action, and motion waits for an operator: ${last.reason}`,
    };
  }
  if (journal.log.fault)
    return { outcome: last ? 'failed' : 'refused', reason: `the log cannot be written: ${journal.log.fault.message}` };
  if (signal.aborted) return { outcome: 'failed', reason: `stopped: ${signal.reason}` };
  if (journal.world.run.shadow && last?.verdict === 'allow') return { outcome: 'refused', reason: last.reason };
  return undefined;
}

function whyNotToBegin(world: World, task: Task, { readings, at }: RecordOf<'observation'>): string | undefined {
  if (!isMove(task)) return undefined;
  const rival = rivalFor(world.others, task);
  const hasClaim = world.robots.get(world.run.robot)?.claim !== undefined;
  if (world.site.fleet && !hasClaim)
    return `${rival?.run.robot ?? 'another robot'} had claimed ${task.carton} or its place: wait for it, or cancel its task`;
  return lackOfCharge(world, readings, at, task);
}

async function work(loop: Loop, order: Order, task: number, steps: TakenStep[]): Promise<Conclusion | Ending> {
  const { journal, faultHooks } = loop;
  const { identity, planner, trial, signal } = order;
  const next = planner.begin();
  const budget = stepBudget(journal.world.site, order.task);
  let seen = await observe(loop);
  const unfit = whyNotToBegin(journal.world, order.task, seen);
  if (unfit) return { outcome: 'refused', reason: order.view().redact(unfit) };
  for (;;) {
    const obstacle = obstacleTo(loop, signal, steps.at(-1));
    if (obstacle) return obstacle;
    const view = order.view();
    const { carton } = order.task;
    if (carton !== undefined && !view.shows(carton))
      return { outcome: 'refused', reason: `the policy does not show ${carton} to the planner` };
    const { context, shown, basis } = faultHooks.briefing(
      briefingOf(loop, order, view, { steps, task, observation: seen.seq }),
    );
    let move: Proposal | Conclusion | undefined;
    try {
      move = await untilAborted(async () => next(context), signal);
    } catch (error) {
      return { outcome: 'failed', reason: `the planner failed: ${String(error).slice(0, MAX_WHY)}` };
    }
    if (signal.aborted) continue;

    const by = { task, planner: planner.name, ...basis };
    const conclusion = conclusionSchema.safeParse(move).data;
    const given: Proposal = { action: undefined, ...move };
    const proposal = { ...given, action: plainCopy(given.action) };
    const choice = conclusion
      ? { type: 'choice' as const, ...by, end: conclusion.end, why: conclusion.reason }
      : choiceOf(proposal, by);
    const call = callOf(order.task, choice);
    const followsReading = (journal.world.grounding.beliefs.latest ?? 0) > (steps.at(-1)?.proposal ?? task);
    if (conclusion || call || followsReading || probeKindOf(choice.action)) journal.record(choice);
    if (trial && call) return trialEnding(order.task, call, choice.why);
    if (conclusion) return conclusion;
    if (steps.length >= budget) return { outcome: 'failed', reason: `the budget of ${budget} steps is spent` };

    const origin = { identity, planner: planner.name, task, signal };
    const objection = trial && beyondBudget(trial, steps, choice.action);
    const step = await takeInformedStep(loop, view, shown, proposal, origin, objection);
    steps.push(step);
    // A refusal takes no time, so without a look the planner would meet the very same state again.
    seen = step.effect ? (journal.world.observation ?? seen) : await observe(loop);
  }
}

/** Lets a planner take steps toward one task until it concludes, and records a result that the evidence supports. */
export async function runTask(loop: Loop, order: Order): Promise<TaskResult> {
  const { journal } = loop;
  const { task, text, asker, planner, trial } = order;
  const { seq } = journal.record({
    type: 'intent',
    identity: asker,
    text,
    ...task,
    planner: planner.name,
    ...(trial && { trial }),
  });
  const steps: TakenStep[] = [];
  const ending = taskEnding(journal.world, task, steps, await work(loop, order, seq, steps));
  journal.record({ type: 'result', task: seq, ...ending });
  const { outcome, reason, call, discrepancies } = await journal.onceDurable(ending);
  return { ...task, outcome, reason, ...(call && { call }), ...(discrepancies && { discrepancies }) };
}
