import type { Call } from '../../../adapters/ports/beliefs.ts';
import { Dice } from '../campaign/dice.ts';
import type { Condition } from './settings.ts';

export const COLORS = ['red', 'blue'] as const;

/** A carton as the experimenter knows it. The picker is told its color alone. */
export interface Specimen {
  color: (typeof COLORS)[number];
  isMovable: boolean;
}

/** What one condition made of a carton. */
export interface Answer {
  /** Absent if the planner made none, which counts as wrong. */
  call?: Call;
  /** Probes that were carried out for it. */
  probes: number;
}

/** One carton under all three conditions. */
export interface TrialOutcome extends Specimen, Record<Condition, Answer> {
  /** Where the intervention's reading, and the belief after it, pointed. */
  reading?: Call;
  belief?: Call;
  /** What the twin's picker believed from appearance alone. */
  prior?: number;
}

export const callFor = (isMovable: boolean): Call => (isMovable ? 'movable' : 'fixed');

/** How often a red carton is movable, and a blue one is not. */
export const agreementAt = (shift: number): number => 0.9 - 0.8 * shift;

/** Gives the next carton on each call. Both engines test on the same cartons for a seed, so they can be compared. */
export function specimens(phase: 'training' | 'trials', seed: number, shift: number): () => Specimen {
  const dice = new Dice(`${phase} ${seed}`);
  return () => {
    const color = dice.oneOf(COLORS);
    return { color, isMovable: dice.chance(agreementAt(shift)) === (color === 'red') };
  };
}
