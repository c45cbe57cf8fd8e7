import { type Check, type Ending, holds } from '../../adapters/ports/planner.ts';
import type { Effect } from '../../adapters/ports/robot.ts';
import { shown } from '../../safety/rules/case.ts';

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
