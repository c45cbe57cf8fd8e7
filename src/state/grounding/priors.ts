import type { Prior } from '../../../adapters/ports/beliefs.ts';
import type { Carton } from '../../../safety/schema/site.ts';
import { clamped, tidy } from './feedback.ts';
import { fromInventory, isMovable } from './hypotheses.ts';
import type { Lessons } from './lessons.ts';
import { chanceThat } from './posterior.ts';
import { recently } from './recent.ts';
import type { Known } from './scene.ts';

/** Looks and paperwork alone never make the picker sure. */
const BEFORE_TOUCH: [number, number] = [0.03, 0.95];

/** The heaviest load in newtons: what the lift may raise, and the two pads can hold. */
export function capacityOf({ site: { policy }, robot }: Known): number {
  return tidy(Math.min(policy.maxForce.lift, 2 * robot.arm.padFriction * policy.maxForce.grip));
}

export const byInventory = recently((claim: Pick<Prior, 'mass' | 'massTrust' | 'capacity'>): number =>
  chanceThat(fromInventory(claim), (carton) => isMovable(carton, claim.capacity)),
);

export function priorOf(
  { mass, color }: Pick<Carton, 'mass' | 'color'>,
  given: Pick<Prior, 'massTrust' | 'capacity'>,
  lessons: Lessons,
  within: [number, number] = BEFORE_TOUCH,
): Prior {
  const claim = { ...(mass !== undefined && { mass }), massTrust: tidy(given.massTrust), capacity: given.capacity };
  const movable = clamped(clamped(lessons.byColor(color, byInventory(claim)), ...within), ...BEFORE_TOUCH);
  return { ...claim, movable: tidy(movable), misread: tidy(lessons.misread) };
}
