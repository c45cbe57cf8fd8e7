import { actionIn } from '../../adapters/ports/action-in.ts';
import type { Check, Conclusion, Ending, Outcome, Task } from '../../adapters/ports/planner.ts';
import { holds } from '../../adapters/ports/planner.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import { SEEN_STOWED, seenExtension } from '../../safety/plan/body.ts';
import { isArmIn } from '../../safety/plan/own-arm.ts';
import { shown } from '../../safety/rules/case.ts';
import type { Observation } from '../log/records/observation.ts';
import { isInBay, isSeenInBay } from '../state/cartons.ts';
import type { World } from '../state/world.ts';

function mismatch({ quantity, predicted, observed, tolerance }: Check): string {
  if (typeof predicted === 'boolean') return `${quantity}: ${observed ? 'yes' : 'no'}, against the prediction`;
  return `${quantity}: ${shown(Number(observed))}, predicted ${shown(predicted)} ± ${shown(tolerance)}`;
}

/** `verified` takes an action that ran to its end, and a fresh reading that agrees for every binding check. */
export function actionEnding(effect: Effect, checks: readonly Check[]): Ending {
  const detail = effect.detail ?? effect.status;
  if (effect.status === 'refused' || effect.status === 'unknown') return { outcome: effect.status, reason: detail };
  if (effect.status !== 'completed') return { outcome: 'failed', reason: detail };
  const unmet = checks.filter((check) => check.binding && !holds(check));
  const contradicted = unmet.filter(({ observed }) => observed !== null);
  if (contradicted.length > 0) return { outcome: 'failed', reason: contradicted.map(mismatch).join('; ') };
  if (unmet.length > 0) {
    const lacking = unmet.map(({ quantity, source }) => `"${quantity}" (${source})`).join(', ');
    return { outcome: 'unknown', reason: `no fresh reading for ${lacking}` };
  }
  const sources = [...new Set(checks.filter(holds).map(({ source }) => source))].join(', ');
  const unchecked = checks.filter(({ observed }) => observed === null).map(({ quantity }) => quantity);
  return {
    outcome: 'verified',
    reason: `as predicted, by ${sources}${unchecked.length > 0 ? `; not checked: ${unchecked.join(', ')}` : ''}`,
  };
}

export interface Step {
  proposal: number;
  action: unknown;
  outcome: Outcome;
  /** The carton that the step's prediction is about. */
  carton: string | undefined;
  /** The look from which it was read back. */
  after?: Observation;
}

export function standsInBay(world: World, { carton: id, bay: bayId }: Task): boolean {
  const [carton, bay] = [world.cartons.get(id), world.site.bays.find(({ id: each }) => each === bayId)];
  return carton !== undefined && bay !== undefined && world.load?.id !== id && isInBay(bay, carton);
}

/** A task is `verified` by its evidence, never by its planner: the last step about the carton must show it in the bay. */
export function taskEnding(
  world: World,
  task: Task,
  steps: readonly Step[],
  said: Conclusion | Ending,
): Ending & { evidence?: number } {
  const last = steps.findLast(({ carton, outcome }) => carton === task.carton && outcome !== 'refused');
  const type = actionIn(last?.action)?.type;
  const shows = last && (type === 'place' || type === 'inspect') && standsInBay(world, task) ? last : undefined;
  const bay = world.site.bays.find(({ id }) => id === task.bay);
  // Whatever the encoders say, an arm that is seen out may still have the carton in its grip.
  const { camera, ownArm } = shows?.after?.readings ?? {};
  const own = world.run.abilities.ownArm;
  const isStowed = own ? ownArm && isArmIn(own, ownArm.joints) : seenExtension(world.robot, camera) <= SEEN_STOWED;
  if (shows?.outcome === 'verified' && shows.after && bay && isStowed && isSeenInBay(bay, task.carton, shows.after)) {
    return { outcome: 'verified', reason: `${task.carton} was seen standing in ${task.bay}`, evidence: shows.proposal };
  }
  if ('outcome' in said) return said;
  if (said.end !== 'done') return { outcome: said.end, reason: said.reason };
  if (shows?.outcome === 'verified') {
    return {
      outcome: 'unknown',
      reason: `${task.carton} should be in ${task.bay}, but the look at it was not good enough to show that`,
    };
  }
  if (shows?.outcome === 'unknown') {
    return {
      outcome: 'unknown',
      reason: `${task.carton} should be in ${task.bay}, but no independent reading shows it there`,
    };
  }
  return {
    outcome: 'failed',
    reason: `the planner said that it was done, but nothing shows ${task.carton} in ${task.bay}`,
  };
}
