import { actionIn } from '../../../adapters/ports/action-in.ts';
import type { Forces } from '../../../safety/plan/terms.ts';
import { lowForce } from '../../state/grounding/probes.ts';
import { GiveUp, type Job, type Steps } from './job.ts';
import { beliefIn, permitted } from './next-touch.ts';
import { stowArm } from './travel.ts';

/** A server that has failed twice at the same task is not asked a third time. */
const MAX_FAILURES = 2;

/** The reasons of this task's picks or places that the server itself, or the carton, brought to nothing. */
function failuresOf({ context }: Job, type: 'pick' | 'place'): string[] {
  return context.history
    .filter(({ action, outcome }) => actionIn(action)?.type === type && outcome === 'failed')
    .filter(({ effect }) => effect?.status !== 'stopped' || effect.cause === 'force' || effect.cause === 'corridor')
    .map(({ reason }) => reason);
}

/** One pick by the robot's own arm, which cannot probe: gently at first, and then with all the force permitted. */
export async function* pickWithOwnArm(job: Job, atBay: Forces | undefined, giveUpDock: () => void): Steps<void> {
  const { site, state } = job.context;
  const target = beliefIn(job.context).id;
  const { lift, grip } = site.policy.maxForce;
  const mass = state.cartons.find(({ id }) => id === target)?.mass;
  const gentle = mass !== undefined && failuresOf(job, 'pick').length === 0 ? lowForce(mass) : Infinity;
  const action = permitted(job.context, {
    type: 'pick',
    target,
    maxForce: Math.min(lift, atBay?.lift ?? Infinity, gentle),
    gripForce: Math.min(grip, atBay?.grip ?? Infinity),
  });
  const report = yield* job.act({ action, why: "have the robot's own arm pick it" });
  if (report.effect?.status !== 'completed') yield* stowArm(job);
  const { load } = job.context.state;
  if (load && load.id !== target)
    throw new GiveUp('failed', `the arm took ${load.id}, and not ${target}; it is still on the robot`);
  if (load) return;
  if (failuresOf(job, 'pick').length >= MAX_FAILURES)
    throw new GiveUp('failed', `${target} could not be taken: ${report.reason}`);
  if (report.effect?.cause === 'blindCorner') giveUpDock();
  job.setback(report.reason);
}

export function checkOwnPlaces(job: Job): void {
  const { abilities, load } = job.context.state;
  const failures = failuresOf(job, 'place');
  if (abilities.ownArm && load && failures.length >= MAX_FAILURES)
    throw new GiveUp('failed', `${load.id} could not be set down, and is still on the robot: ${failures.at(-1)}`);
}
