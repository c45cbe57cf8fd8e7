import { type Command, InvalidArgumentError, Option } from 'commander';
import { TWIN_FAULTS } from '../../adapters/twin/fault-names.ts';
import { DEFAULTS, ENGINES, MECHANISMS, RANGES, SIDE_TRIALS } from '../lab/experiment/settings.ts';
import type { ExperimentFlags } from './experiment-work.ts';
import { jsonOption } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';

function amount(flag: string, name: keyof typeof RANGES, what: string): Option {
  const { admits, allowed } = RANGES[name];
  const usual = name === 'sideTrials' ? `as --trials, on the twin at most ${SIDE_TRIALS}` : DEFAULTS[name];
  return new Option(`--${flag} <n>`, `${what} (default: ${usual})`).argParser((text) => {
    if (text.trim() !== '' && admits(Number(text))) return Number(text);
    throw new InvalidArgumentError(`Give ${allowed}.`);
  });
}

export function registerExperiment(program: Command): void {
  const command = program
    .command('experiment')
    .description(
      'Run the Intervention Grounding Test. On the twin, exits 1 unless the planner is shown to be grounded.',
    );
  const twinOnly = [
    new Option('--mechanism <name>', `what holds a carton (default: ${DEFAULTS.mechanism})`).choices(MECHANISMS),
    amount('training', 'training', 'cartons to learn the appearance prior from'),
    amount('recoveries', 'recoveries', 'episodes for each measure of recovery'),
    new Option('--fault <name>', 'switch on a fault after training').choices(TWIN_FAULTS),
    new Option('--fingerprint', 'also run the test under each fault'),
    new Option('--log <dir>', 'a new or empty folder for the log'),
  ];
  const options = [
    new Option('--engine <name>', `what the trials run on (default: ${DEFAULTS.engine})`).choices(ENGINES),
    amount('trials', 'trials', 'cartons to test on, each under all three conditions'),
    amount('shift', 'shift', "how far the colors' meaning is reversed after training, 0 to 1"),
    amount('probe-noise', 'probeNoise', 'the share of readings that are wrong, 0 to below 0.5'),
    amount('probe-cost', 'probeCost', 'what a probe costs, where a right call is worth 1'),
    amount('seed', 'seed', 'of the cartons and the noise'),
    new Option('--sweep', 'also run the test over a grid of shifts and noises'),
    amount('side-trials', 'sideTrials', 'trials in each run of a sweep or a fingerprint'),
    new Option('--html <file>', 'also write a page with plots'),
    jsonOption(),
    ...twinOnly.map((option) => option.helpGroup('Twin engine:')),
  ];
  for (const option of options) command.addOption(option);
  addPlannerOptions(command).action(async (flags: ExperimentFlags) => {
    await (await import('./experiment-work.ts')).experiment(flags);
  });
}
