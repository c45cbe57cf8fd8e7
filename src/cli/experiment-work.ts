import { writeOutFile } from '../audit/report/out-file.ts';
import { type ExperimentResult, runExperiment } from '../lab/experiment/experiment.ts';
import type { ExperimentOptions, Progress } from '../lab/experiment/options.ts';
import { experimentPage } from '../lab/experiment/page.ts';
import { experimentLines } from '../lab/experiment/text.ts';
import { interruptibly } from './interrupt.ts';
import { EXIT, note, say, sayJson } from './output.ts';
import { type PlannerFlags, plannerFor } from './planner-options.ts';

export interface ExperimentFlags extends Omit<ExperimentOptions, 'planner' | 'signal' | 'onProgress'>, PlannerFlags {
  html?: string;
  json?: boolean;
}

/** In milliseconds. A short run says nothing. */
const PROGRESS_EVERY = 2000;

function progressNotes(): (progress: Progress) => void {
  let last = performance.now();
  return ({ run, stage, done, total }) => {
    if (performance.now() - last < PROGRESS_EVERY) return;
    last = performance.now();
    note(`${run ? `${run}, ` : ''}${stage}${stage === 'audit' ? '' : `: ${done} of ${total}`}`);
  };
}

async function runAndSay(flags: ExperimentFlags): Promise<ExperimentResult> {
  const { engine, trials, shift, probeNoise, probeCost, seed, mechanism, training, recoveries, fault } = flags;
  const settings = { engine, trials, shift, probeNoise, probeCost, seed, mechanism, training, recoveries, fault };
  const { log, sweep, fingerprint, sideTrials } = flags;
  const planner = await plannerFor(flags);
  const options = { ...settings, log, sweep, fingerprint, sideTrials, ...(flags.planner && { planner }) };
  const result = await interruptibly((signal) => runExperiment({ ...options, signal, onProgress: progressNotes() }));
  if (flags.json) sayJson(result);
  else for (const line of experimentLines(result)) say(line);
  const isYes = ['grounded', 'reference'].includes(result.conclusion.verdict) && !result.interrupted;
  process.exitCode = isYes ? EXIT.ok : EXIT.no;
  return result;
}

export async function experiment(flags: ExperimentFlags): Promise<void> {
  const { html, log = '' } = flags;
  if (html === undefined) return void (await runAndSay(flags));
  // The file is opened first, so that a path that cannot be written does not cost a long run.
  await writeOutFile(html, { path: log, name: 'the log' }, async (write) =>
    write(experimentPage(await runAndSay(flags))),
  );
  note(`Wrote ${html}`);
}
