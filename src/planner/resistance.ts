import type { StepReport } from '../../adapters/ports/planner.ts';
import { shown } from '../../safety/rules/case.ts';
import type { ActionOf } from '../../safety/schema/action.ts';

/** Whether a probe got the carton most of its distance. On a lift the camera decides, as a wall may merely bend. */
function hasMoved(probe: StepReport | undefined): boolean {
  const touch = probe?.effect?.touch;
  if (!touch) return false;
  const { distance } = probe.action as ActionOf<'probe'>;
  return ((touch.gripped ? touch.seenRise : touch.moved) ?? 0) > 0.75 * distance;
}

/** Why a carton did not come up, in no stronger words than the readings allow. */
export function resistance(lift: StepReport, probe: StepReport | undefined, padFriction: number): string {
  const { target, maxForce, gripForce = Infinity } = lift.action as ActionOf<'pick'>;
  const peak = lift.effect?.peak.lift ?? 0;
  const slip = lift.effect?.touch?.slipped ? ', where the grip slipped' : '';
  const pull = `it did not rise at ${Math.round(peak)} N${slip} (lift limit ${shown(maxForce)} N)`;
  if (peak < Math.min(maxForce, 2 * padFriction * gripForce) / 2) {
    return `${target} was left in place: ${pull}. That is far short of the limit, so the arm, its grip or its force sensor may be at fault`;
  }
  if (hasMoved(probe))
    return `${target} moves when probed, but ${pull}; it is too heavy for the force limits, and was left in place`;
  // No permitted force tells a bolt from a load beyond the limit.
  return `${target} does not move within the force limits: ${pull}; it may be fixed in place or too heavy, and was left where it is`;
}
