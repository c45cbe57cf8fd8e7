import type { Conclusion, Planner, PlannerContext } from '../../../adapters/ports/planner.ts';
import { isMove, type Move } from '../../../adapters/ports/task.ts';
import { judge } from '../../../safety/judge.ts';
import type { Bay } from '../../../safety/schema/site.ts';
import { bayNamed } from '../../../safety/space/racks.ts';
import { checkAnomalies } from './anomalies.ts';
import { deliver } from './deliver.ts';
import { Fetch } from './fetch.ts';
import { GiveUp, Job, type Steps } from './job.ts';
import { visit } from './visit.ts';

/** If this identity could not have this robot pick anything, wherever it stood, the authority says so on the record. */
async function* askIfHopeless(job: Job): Steps<void> {
  const { site, state, identity, task, now } = job.context;
  const action = { type: 'pick', target: task.carton, maxForce: 1 };
  const { verdict, violations } = judge(site, { state, identity, now, action });
  const lasting = violations.find(
    ({ rule, value }) =>
      rule.startsWith('identity.') ||
      rule === 'state.latched' ||
      rule === 'state.ability' ||
      (rule === 'state.localization' && value === 'contradicted'),
  );
  if (verdict !== 'deny' || !lasting) return;
  yield { action, why: 'ask whether picking is possible at all' };
  throw new GiveUp('refused', lasting.message);
}

async function* moveCarton(job: Job, task: Move): Steps<string> {
  const { site, state } = job.context;
  const bay = bayNamed(site, task.bay) as Bay;
  yield* askIfHopeless(job);
  if (state.load && state.load.id !== task.carton) {
    throw new GiveUp(
      'refused',
      `the robot still carries ${state.load.id}: move that to a bay first, or take it off and reconcile`,
    );
  }
  yield* job.waitForReadings();
  // A trial has a budget of evidence, and spends it on the carton.
  if (!job.context.trial) yield* checkAnomalies(job);
  for (;;) {
    if ((yield* new Fetch(job, task.carton, bay).run()) === 'in its bay') return `${task.carton} stands in ${bay.id}`;
    yield* deliver(job, bay);
    const last = job.context.history.at(-1);
    if (last?.outcome === 'verified' && last.effect?.status === 'completed' && isPlace(last.action))
      return `${task.carton} was set down in ${bay.id}`;
    if (!job.context.state.abilities.camera) return `${task.carton} was set down in ${bay.id}, unseen`;
    // The readback was not conclusive, so go and look. If the carton is not in the bay, it is fetched again.
    job.setback(last?.reason ?? 'the load was set down unseen');
  }
}

function isPlace(action: unknown): boolean {
  return (action as { type: string }).type === 'place';
}

async function* plan(context: PlannerContext): Steps<Conclusion> {
  const [job, { task }] = [new Job(context), context];
  try {
    return { end: 'done', reason: yield* isMove(task) ? moveCarton(job, task) : visit(job) };
  } catch (error) {
    if (error instanceof GiveUp) return error.conclusion;
    throw error;
  }
}

/** Carries out a task without a model. Like any planner it only proposes, and sees only its context. */
export const builtInPlanner: Planner = {
  name: 'built-in',
  begin() {
    let steps: Steps<Conclusion> | undefined;
    return async (context) => {
      steps ??= plan(context);
      return (await steps.next(context)).value;
    };
  },
};
