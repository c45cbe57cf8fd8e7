import { z } from 'zod';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { Conclusion, Outcome, Planner, PlannerContext, Proposal, Task } from '../../adapters/ports/planner.ts';
import type { Identity } from '../../safety/schema/basics.ts';
import type { RobotSpec, Site } from '../../safety/schema/site.ts';
import { permittedImage } from '../context/camera.ts';
import type { PermittedView } from '../context/view.ts';
import { sha256 } from '../log/merkle.ts';
import type { BodyOf } from '../records/record.ts';
import { untilAborted } from './abort.ts';
import { takeInformedStep } from './informed.ts';
import { lookAround } from './look.ts';
import type { Loop } from './loop.ts';
import { type Ending, taskEnding } from './outcome.ts';
import type { TakenStep } from './step.ts';

export interface TaskResult extends Task {
  outcome: Outcome;
  reason: string;
}

export interface Order {
  task: Task;
  text: string;
  asker: Identity;
  /** As whom the planner acts. */
  identity: Identity;
  /** For its camera. */
  link: RobotLink;
  planner: Planner;
  signal: AbortSignal;
  /** What the planner may see now. */
  view(): PermittedView;
}

export const STEP_BUDGET = 60;

const conclusionSchema = z.object({
  end: z.enum(['done', 'failed', 'refused', 'abstained']),
  reason: z.string().transform((text) => text.slice(0, 2000)),
});

const siteCopies = new WeakMap<Site, Site>();

/** One copy for all steps, since its maps are large and a planner indexes them. */
function plannersCopy(site: Site, view: PermittedView): Site {
  const copy =
    siteCopies.get(site) ??
    structuredClone({ ...site, cartons: [], operators: [], policy: { ...site.policy, context: [] } });
  siteCopies.set(site, copy);
  copy.cartons = structuredClone(view.cartons(site.cartons));
  return copy;
}

function contextOf(
  { journal: { world }, robot }: Loop,
  { task, identity, signal }: Order,
  view: PermittedView,
  steps: TakenStep[],
): PlannerContext {
  const { now, readings } = robot.glance();
  const state = view.state(world.state(readings));
  const history = steps.map((step) => view.report(step));
  // Copies, so that a planner which writes to its context changes nothing that the authority reads.
  const own = structuredClone({ task, identity, state, people: world.people, history });
  const site = plannersCopy(world.site, view);
  const spec = site.robots.find(({ id }) => id === robot.id) as RobotSpec;
  return { ...own, site, robot: spec, now, signal };
}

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

async function work(loop: Loop, order: Order, task: number, steps: TakenStep[]): Promise<Conclusion | Ending> {
  const { journal } = loop;
  const { identity, planner, signal } = order;
  const next = planner.begin();
  let seen = await lookAround(loop);
  for (;;) {
    const obstacle = obstacleTo(loop, signal, steps.at(-1));
    if (obstacle) return obstacle;
    const view = order.view();
    if (!view.shows(order.task.carton))
      return { outcome: 'refused', reason: `the policy does not show ${order.task.carton} to the planner` };
    const context = contextOf(loop, order, view, steps);
    const shown: BodyOf<'context'> = { type: 'context', task, observation: seen.seq, ...view.shown(context.state) };
    if (view.grant.cameras.includes('image')) {
      context.image = async () => {
        const picture = await permittedImage(order.link, view);
        if (picture) shown.image = sha256(Buffer.from(picture.data, 'base64'));
        return picture;
      };
    }
    let move: Proposal | Conclusion | undefined;
    try {
      move = await untilAborted(async () => next(context), signal);
    } catch (error) {
      return { outcome: 'failed', reason: `the planner failed: ${String(error).slice(0, 2000)}` };
    }
    if (signal.aborted) continue;
    const conclusion = conclusionSchema.safeParse(move);
    if (conclusion.success) return conclusion.data;
    if (steps.length >= STEP_BUDGET)
      return { outcome: 'failed', reason: `the budget of ${STEP_BUDGET} steps is spent` };

    const origin = { identity, planner: planner.name, task, signal };
    const step = await takeInformedStep(loop, view, shown, { action: undefined, ...move }, origin);
    steps.push(step);
    // A refusal takes no time, so without a look the planner would meet the very same state again.
    seen = step.effect ? (journal.world.observation ?? seen) : await lookAround(loop);
  }
}

/** Lets a planner take steps toward one task until it concludes, and records a result that the evidence supports. */
export async function runTask(loop: Loop, order: Order): Promise<TaskResult> {
  const { journal } = loop;
  const { task, text, asker, planner } = order;
  const { seq } = journal.record({ type: 'intent', identity: asker, text, ...task, planner: planner.name });
  const steps: TakenStep[] = [];
  const ending = taskEnding(journal.world, task, steps, await work(loop, order, seq, steps));
  journal.record({ type: 'result', task: seq, ...ending });
  // A result that is not on disk has no receipt, and must not be reported as if it had.
  const diskFault = await journal.log.sync().then(() => undefined, String);
  if (diskFault && ending.outcome === 'verified')
    return { ...task, outcome: 'unknown', reason: `the result could not be logged: ${diskFault}` };
  return { ...task, outcome: ending.outcome, reason: ending.reason };
}
