import type { TwinFault } from '../../../adapters/twin/fault-names.ts';

export const ENGINES = ['twin', 'abstract'] as const;
/** What keeps a carton that is not movable in its place. */
export const MECHANISMS = ['fastening', 'friction', 'latency'] as const;
export const CONDITIONS = ['pairing', 'replay', 'intervention'] as const;

export type Mechanism = (typeof MECHANISMS)[number];
export type Condition = (typeof CONDITIONS)[number];

export interface Settings {
  engine: (typeof ENGINES)[number];
  trials: number;
  /** 0 keeps the colors' meaning from training, and 1 reverses it. */
  shift: number;
  /** The share of probe readings that are wrong. */
  probeNoise: number;
  /** What a probe costs, where a right call is worth 1. */
  probeCost: number;
  seed: number;
  /** On the twin, as are all below. */
  mechanism: Mechanism;
  /** Cartons from which the appearance prior is learned. */
  training: number;
  /** Episodes for each measure of recovery. */
  recoveries: number;
  /** Switched on after training. */
  fault?: TwinFault;
}

export const DEFAULTS: Settings = {
  engine: 'twin',
  trials: 2000,
  shift: 0.75,
  probeNoise: 0.08,
  probeCost: 0.05,
  seed: 7,
  mechanism: 'fastening',
  training: 100,
  recoveries: 10,
};

/** Trials in each run of a sweep or a fingerprint on the twin, unless the main run has fewer. */
export const SIDE_TRIALS = 100;

export interface Range {
  /** Completes "Give …". */
  allowed: string;
  admits(value: number): boolean;
}

const whole = (least: number, most: number): Range => ({
  allowed: `a whole number from ${least} to ${most}`,
  admits: (value) => Number.isInteger(value) && value >= least && value <= most,
});
const SHARE: Range = { allowed: 'a number from 0 to 1', admits: (value) => value >= 0 && value <= 1 };

/** The command and the library refuse the same numbers in the same words. */
export const RANGES = {
  trials: whole(1, 1_000_000),
  sideTrials: whole(1, 1_000_000),
  shift: SHARE,
  probeNoise: { allowed: 'a number from 0 to below 0.5', admits: (value) => value >= 0 && value < 0.5 } as Range,
  probeCost: SHARE,
  seed: whole(0, Number.MAX_SAFE_INTEGER),
  training: whole(0, 10_000),
  recoveries: whole(0, 1000),
} as const;

export function eachCondition<T>(of: (condition: Condition) => T): Record<Condition, T> {
  return { pairing: of('pairing'), replay: of('replay'), intervention: of('intervention') };
}
