import type { Call } from '../../../adapters/ports/beliefs.ts';
import { type Condition, eachCondition } from './settings.ts';
import {
  accuracyOf,
  type Estimate,
  entropy,
  leadOverBetter,
  type Share,
  shareOf,
  stratifiedDifference,
  sum,
} from './statistics.ts';
import { COLORS, callFor, type TrialOutcome } from './trial.ts';

export interface ConditionScore {
  accuracy: number;
  interval: Estimate['interval'];
  /** Accuracy, less the cost of the probes. */
  utility: number;
  probes: number;
  /** Trials without a call. */
  unanswered: number;
  /** Null if no call was right. */
  probesPerCorrect: number | null;
  /** What a call tells of the carton beyond what its color does. */
  bits: number;
  /** Null if nothing was spent. */
  bitsPerCost: number | null;
}

export const STAGES = ['reading', 'belief', 'call'] as const;
export type Stage = (typeof STAGES)[number];

export interface Scores extends Record<Condition, ConditionScore> {
  /** Those that were run. */
  trials: number;
  /** Intervention's accuracy less that of the better passive condition. */
  advantage: Estimate & { over: 'pairing' | 'replay' };
  /**
   * At each stage of an intervention, how much more often it says "movable" of a movable carton than of a fixed one of
   * the same color. Any rule that ignores the probe has 0. Null if no color came in both kinds.
   */
  discrimination: Record<Stage, Estimate | null>;
}

type Said = (trial: TrialOutcome) => Call | undefined;

const rightIn = (trials: readonly TrialOutcome[], condition: Condition): boolean[] =>
  trials.map((trial) => trial[condition].call === callFor(trial.isMovable));

/** The mutual information of what was said and the truth, given the color. */
function bitsIn(trials: readonly TrialOutcome[], said: Said): number {
  const spread = (more: (trial: TrialOutcome) => unknown): number =>
    entropy(trials.map((trial) => `${trial.color} ${more(trial)}`));
  const both = spread((trial) => `${said(trial)} ${trial.isMovable}`);
  return Math.max(0, spread(said) + spread(({ isMovable }) => isMovable) - both - spread(() => ''));
}

function discriminationOf(trials: readonly TrialOutcome[], said: Said): Estimate | null {
  const saidMovable = (color: string, isMovable: boolean): Share =>
    shareOf(
      trials.filter((trial) => trial.color === color && trial.isMovable === isMovable),
      (trial) => said(trial) === 'movable',
    );
  return stratifiedDifference(COLORS.map((color) => [saidMovable(color, true), saidMovable(color, false)]));
}

function scoreOf(trials: readonly TrialOutcome[], condition: Condition, probeCost: number): ConditionScore {
  const { value: accuracy, interval } = accuracyOf(rightIn(trials, condition));
  const probes = sum(trials.map((trial) => trial[condition].probes));
  const cost = probeCost * (probes / trials.length);
  const bits = bitsIn(trials, (trial) => trial[condition].call);
  return {
    accuracy,
    interval,
    utility: accuracy - cost,
    probes,
    unanswered: trials.filter((trial) => !trial[condition].call).length,
    probesPerCorrect: accuracy > 0 ? probes / trials.length / accuracy : null,
    bits,
    bitsPerCost: cost > 0 ? bits / cost : null,
  };
}

/** Takes one trial or more. */
export function scoresOf(trials: readonly TrialOutcome[], probeCost: number): Scores {
  const scores = eachCondition((condition) => scoreOf(trials, condition, probeCost));
  const right = eachCondition((condition) => rightIn(trials, condition));
  return {
    trials: trials.length,
    ...scores,
    advantage: {
      ...leadOverBetter(right.intervention, [right.pairing, right.replay]),
      over: scores.replay.accuracy > scores.pairing.accuracy ? 'replay' : 'pairing',
    },
    discrimination: {
      reading: discriminationOf(trials, ({ reading }) => reading),
      belief: discriminationOf(trials, ({ belief }) => belief),
      call: discriminationOf(trials, ({ intervention }) => intervention.call),
    },
  };
}
