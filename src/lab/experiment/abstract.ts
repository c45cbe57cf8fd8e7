import type { Call } from '../../../adapters/ports/beliefs.ts';
import { Dice } from '../campaign/dice.ts';
import type { Condition, Settings } from './settings.ts';
import { agreementAt, callFor, type Specimen, specimens, type TrialOutcome } from './trial.ts';

/** The accuracies that the abstract engine tends to. */
export function closedForms({ shift, probeNoise }: Pick<Settings, 'shift' | 'probeNoise'>): Record<Condition, number> {
  const p = agreementAt(shift);
  const q = p * (1 - probeNoise) + (1 - p) * probeNoise;
  return { pairing: p, replay: (p + p * q + (1 - p) * (1 - q)) / 2, intervention: 1 - probeNoise };
}

/** The test with no robot: a probe is a weighted coin, and each condition answers by a fixed rule. */
export function abstractTrials({ trials, shift, probeNoise, seed }: Settings): TrialOutcome[] {
  const next = specimens('trials', seed, shift);
  const dice = new Dice(`misread ${seed}`);
  const probed = (): Specimen & { reading: Call } => {
    const { color, isMovable } = next();
    return { color, isMovable, reading: callFor(isMovable !== dice.chance(probeNoise)) };
  };
  let last = probed();
  return Array.from({ length: trials }, () => {
    const other = last;
    last = probed();
    const { color, isMovable, reading } = last;
    const byColor = callFor(color === 'red');
    return {
      color,
      isMovable,
      pairing: { call: byColor, probes: 0 },
      replay: { call: other.color === color ? other.reading : byColor, probes: 1 },
      intervention: { call: reading, probes: 1 },
      reading,
      belief: reading,
    };
  });
}
