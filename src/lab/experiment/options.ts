import { readdirSync } from 'node:fs';
import { z } from 'zod';
import { fileError } from '../../../adapters/files/bytes.ts';
import { parseData } from '../../../adapters/files/document.ts';
import { InputError } from '../../../adapters/input-error.ts';
import type { Planner } from '../../../adapters/ports/planner.ts';
import { TWIN_FAULTS } from '../../../adapters/twin/fault-names.ts';
import { errorCode } from '../../log/errors.ts';
import { DEFAULTS, ENGINES, MECHANISMS, RANGES, type Settings, SIDE_TRIALS } from './settings.ts';

export interface Progress {
  /** Which run of a sweep or a fingerprint. Absent for the main one. */
  run?: string;
  stage: 'training' | 'trials' | 'audit' | 'recovery';
  done: number;
  total: number;
}

export interface ExperimentOptions extends Partial<Settings> {
  /** Default: the built-in one. */
  planner?: Planner;
  /** A new or empty folder. Default: a new one in the user's config folder. */
  log?: string;
  /** Also runs the test over a grid of shifts and noises. */
  sweep?: boolean;
  /** Also runs it under each fault. */
  fingerprint?: boolean;
  /** The trials in each of those runs. */
  sideTrials?: number;
  /** Ends the experiment early. The result is then of the trials that were finished. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export interface Plan extends Pick<ExperimentOptions, 'log' | 'sweep' | 'fingerprint'> {
  settings: Settings;
  sideTrials: number;
}

const TWIN_ONLY = ['planner', 'fault', 'fingerprint', 'log', 'mechanism', 'training', 'recoveries'] as const;

function within(name: keyof typeof RANGES): z.ZodOptional<z.ZodType<number>> {
  const { admits, allowed } = RANGES[name];
  return z.custom<number>((value) => typeof value === 'number' && admits(value), `must be ${allowed}`).optional();
}

const optionsSchema = z.strictObject({
  engine: z.enum(ENGINES).optional(),
  trials: within('trials'),
  shift: within('shift'),
  probeNoise: within('probeNoise'),
  probeCost: within('probeCost'),
  seed: within('seed'),
  mechanism: z.enum(MECHANISMS).optional(),
  training: within('training'),
  recoveries: within('recoveries'),
  fault: z.enum(TWIN_FAULTS).optional(),
  log: z.string().min(1).optional(),
  sweep: z.boolean().optional(),
  fingerprint: z.boolean().optional(),
  sideTrials: within('sideTrials'),
});

/** What an earlier log has taught the picker would leak into the test. */
function requireUnused(dir: string): void {
  let entries: string[] = [];
  try {
    entries = readdirSync(dir);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw fileError(dir, error);
  }
  if (entries.length > 0)
    throw new InputError(`An experiment needs a new or empty log folder, and ${dir} is not empty.`);
}

export function planOf(options: ExperimentOptions): Plan {
  const { planner: _planner, signal: _signal, onProgress: _onProgress, ...data } = options;
  const { log, sweep, fingerprint, sideTrials, ...given } = parseData(data, optionsSchema, 'experiment');
  const chosen = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  const settings: Settings = { ...DEFAULTS, ...chosen };
  const isAbstract = settings.engine === 'abstract';
  const stray = isAbstract && TWIN_ONLY.find((name) => options[name] !== undefined && options[name] !== false);
  if (stray) throw new InputError(`The option "${stray}" works on the twin only, and the engine is abstract.`);
  if (sideTrials !== undefined && !sweep && !fingerprint)
    throw new InputError('Side trials go with a sweep or a fingerprint.');
  if (log !== undefined) requireUnused(log);
  const usual = isAbstract ? settings.trials : Math.min(settings.trials, SIDE_TRIALS);
  return { settings, log, sweep, fingerprint, sideTrials: sideTrials ?? usual };
}
