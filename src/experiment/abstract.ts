import type { Call } from '../../adapters/ports/beliefs.ts';
import { Dice } from '../campaign/dice.ts';
import type { Condition, Settings } from './settings.ts';
import { agreementAt, callFor, drawSpecimen, type Specimen, type TrialOutcome } from './trial.ts';

/** The accuracies that the abstract engine tends to. */
export function closedForms({ shift, probeNoise }: Pick<Settings, 'shift' | 'probeNoise'>): Record<Condition, number> {
  const p = agreementAt(shift);
  const q = p * (1 - probeNoise) + (1 - p) * probeNoise;
  return { pairing: p, replay: (p + p * q + (1 - p) * (1 - q)) / 2, intervention: 1 - probeNoise };
}

/** The test with no robot: a probe is a weighted coin, and each condition answers by a fixed rule. */
export function abstractTrials({ trials, shift, probeNoise, seed }: Settings): TrialOutcome[] {
  const dice = new Dice(`abstract ${seed}`);
  const probe = ({ isMovable }: Specimen): Call => callFor(isMovable !== dice.chance(probeNoise));
  return Array.from({ length: trials }, () => {
    const [carton, other] = [drawSpecimen(dice, shift), drawSpecimen(dice, shift)];
    const [byColor, borrowed, reading] = [callFor(carton.color === 'red'), probe(other), probe(carton)];
    return {
      color: carton.color,
      isMovable: carton.isMovable,
      pairing: { call: byColor, probes: 0 },
      replay: { call: other.color === carton.color ? borrowed : byColor, probes: 1 },
      intervention: { call: reading, probes: 1 },
      reading,
      belief: reading,
    };
  });
}
