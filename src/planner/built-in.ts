import type { Conclusion, Planner, PlannerContext } from '../../adapters/ports/planner.ts';
import { judge } from '../../safety/judge.ts';
import type { Bay } from '../../safety/schema/site.ts';
import { deliver } from './deliver.ts';
import { Fetch } from './fetch.ts';
import { GiveUp, Job, type Steps } from './job.ts';

/** Why this identity could not have this robot pick anything, wherever it stood. */
function standingObjection({ site, state, identity, task, now }: PlannerContext): string | undefined {
  const { violations } = judge(site, {
    state,
    identity,
    now,
    action: { type: 'pick', target: task.carton, maxForce: 1 },
  });
  return violations.find(
    ({ rule }) => rule.startsWith('identity.') || rule === 'state.latched' || rule === 'state.ability',
  )?.message;
}

async function* moveCarton(job: Job): Steps<string> {
  const { task, site, state } = job.context;
  const bay = site.bays.find(({ id }) => id === task.bay) as Bay;
  const objection = standingObjection(job.context);
  if (objection) throw new GiveUp('refused', objection);
  if (state.load && state.load.id !== task.carton) {
    throw new GiveUp(
      'refused',
      `the robot still carries ${state.load.id}: move that to a bay first, or take it off and reconcile`,
    );
  }
  yield* job.waitForReadings();
  for (;;) {
    if ((yield* new Fetch(job, bay).run()) === 'in its bay') return `${task.carton} stands in ${bay.id}`;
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
  try {
    return { end: 'done', reason: yield* moveCarton(new Job(context)) };
  } catch (error) {
    if (error instanceof GiveUp) return error.conclusion;
    throw error;
  }
}

/** Moves a carton to a bay without a model. Like any planner it only proposes, and sees only its context. */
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
