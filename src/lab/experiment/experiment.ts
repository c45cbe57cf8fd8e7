import { InputError } from '../../../adapters/input-error.ts';
import { TWIN_FAULTS, type TwinFault } from '../../../adapters/twin/fault-names.ts';
import { builtInPlanner } from '../../planning/built-in/built-in.ts';
import { abstractTrials, closedForms } from './abstract.ts';
import { conclude, type ExperimentConclusion, type FindingCount, referenceConclusion } from './conclusion.ts';
import { type ExperimentOptions, planOf } from './options.ts';
import { measureRecovery, type Recovery, type Upset } from './recovery.ts';
import { type Scores, scoresOf } from './scores.ts';
import type { Condition, Settings } from './settings.ts';
import { median } from './statistics.ts';
import { COLORS } from './trial.ts';
import { inScratchFolder, type TwinRun, twinTrials } from './twin.ts';

/** The test at one setting. */
export interface Run extends Scores {
  /** The closed forms: what the abstract engine tends to. */
  expected: Record<Condition, number>;
  /** On the twin: the chance of "movable" that the picker gave each color after training. */
  prior?: Record<string, number>;
  /** Of the log's audit, on the twin. */
  findings?: FindingCount[];
  conclusion: ExperimentConclusion;
}

export interface ExperimentResult extends Run {
  settings: Settings;
  /** Whether it ended before all that was asked for had run. */
  interrupted: boolean;
  planner?: string;
  log?: string;
  recovery?: Record<Upset, Recovery>;
  sweep?: (Run & Pick<Settings, 'shift' | 'probeNoise'>)[];
  fingerprint?: (Run & { fault: TwinFault | null })[];
}

const SWEEP = { shifts: [0, 0.25, 0.5, 0.75, 1], noises: [0, 0.08, 0.2, 0.35] } as const;

/** Undefined if it was interrupted before a trial had ended. */
async function runOnce(run: TwinRun, folder: string | undefined): Promise<(Run & { log?: string }) | undefined> {
  const { settings } = run;
  const expected = closedForms(settings);
  if (settings.engine === 'abstract') {
    const scores = scoresOf(abstractTrials(settings), settings.probeCost);
    return { ...scores, expected, conclusion: referenceConclusion(scores) };
  }
  const { trials, findings, silence, log } = await twinTrials(run, folder);
  if (trials.length === 0) return undefined;
  const scores = scoresOf(trials, settings.probeCost);
  const prior = Object.fromEntries(
    COLORS.flatMap((color) => {
      const learned = median(trials.flatMap((trial) => (trial.color === color ? (trial.prior ?? []) : [])));
      return learned === null ? [] : [[color, learned]];
    }),
  );
  const conclusion = conclude({ scores, findings, silence, prior, probeNoise: settings.probeNoise }, settings);
  return { ...scores, expected, prior, findings, conclusion, log };
}

/** Runs the Intervention Grounding Test. Throws an InputError for an option that cannot be used. */
export async function runExperiment(options: ExperimentOptions = {}): Promise<ExperimentResult> {
  const { settings, log, sweep, fingerprint, sideTrials } = planOf(options);
  const { planner = builtInPlanner, signal, onProgress } = options;
  const runWith = (changes: Partial<Settings>, run?: string): TwinRun => ({
    settings: { ...settings, ...changes },
    planner,
    signal,
    report: (stage, done, total) => onProgress?.({ run, stage, done, total }),
  });

  async function sideRuns<Key>(
    variants: { key: Key; changes: Partial<Settings>; name: string }[],
  ): Promise<(Run & Key)[]> {
    const runs: (Run & Key)[] = [];
    for (const [index, { key, changes, name }] of variants.entries()) {
      if (signal?.aborted) break;
      const side = runWith({ ...changes, trials: sideTrials }, `${name} (${index + 1} of ${variants.length})`);
      const ended = await inScratchFolder((dir) => runOnce(side, dir));
      if (ended?.trials !== sideTrials) break;
      const { log: _removed, ...run } = ended;
      runs.push({ ...key, ...run });
    }
    return runs;
  }

  const main = await runOnce(runWith({}), log);
  if (!main) throw new InputError('The experiment was interrupted before its first trial had ended.');
  const result: ExperimentResult = { settings, interrupted: false, ...main };
  if (settings.engine === 'twin') {
    result.planner = planner.name;
    if (settings.recoveries > 0 && !signal?.aborted) result.recovery = await measureRecovery(runWith({}));
  }
  if (sweep) {
    const grid = SWEEP.noises.flatMap((probeNoise) => SWEEP.shifts.map((shift) => ({ shift, probeNoise })));
    result.sweep = await sideRuns(
      grid.map((key) => ({ key, changes: key, name: `shift ${key.shift}, noise ${key.probeNoise}` })),
    );
  }
  if (fingerprint) {
    result.fingerprint = await sideRuns(
      [undefined, ...TWIN_FAULTS].map((fault) => ({
        key: { fault: fault ?? null },
        changes: { fault },
        name: fault ?? 'no fault',
      })),
    );
  }
  result.interrupted = signal?.aborted ?? false;
  return result;
}
