import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Planner } from '../../../adapters/ports/planner.ts';
import { auditLog } from '../../audit/audit.ts';
import type { Finding } from '../../log/findings.ts';
import type { FindingCount } from './conclusion.ts';
import { ORDERS, protocolOf } from './protocol.ts';
import type { Settings } from './settings.ts';
import { Station } from './station.ts';
import { specimens, type TrialOutcome } from './trial.ts';

export interface TwinRun {
  settings: Settings;
  planner: Planner;
  signal?: AbortSignal;
  report(stage: 'training' | 'trials' | 'audit' | 'recovery', done: number, total: number): void;
}

export interface TwinTrials {
  trials: TrialOutcome[];
  findings: FindingCount[];
  /** How the first intervention without a call ended. */
  silence?: string;
  log: string;
}

export async function inScratchFolder<T>(work: (dir: string) => Promise<T>): Promise<T> {
  const dir = await mkdtemp(join(tmpdir(), 'pickbridge-experiment-'));
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

/** An interruption ends the work and keeps what it has gathered. Either way the log is sealed. */
export async function atStation(
  { settings, planner, signal }: TwinRun,
  log: string | undefined,
  work: (station: Station) => Promise<void>,
): Promise<string> {
  const station = await Station.open(settings, planner, log, signal);
  try {
    await work(station);
  } catch (error) {
    if (!signal?.aborted || error !== signal.reason) throw error;
  } finally {
    await station.close();
  }
  return station.logDir;
}

async function train(station: Station, { settings: { training, seed }, report }: TwinRun): Promise<void> {
  const next = specimens('training', seed, 0);
  for (let done = 0; done < training; ) {
    await station.ask(await station.put(next()), ORDERS.training);
    report('training', ++done, training);
  }
}

/** Each intervention is also the next trial's replay, so both conditions draw on the very same probes. */
async function* test(station: Station, { seed, shift }: Settings): AsyncGenerator<[TrialOutcome, string], never> {
  const next = specimens('trials', seed, shift);
  let like = await station.put(next());
  let borrowed = await station.ask(like, ORDERS.intervention);
  for (;;) {
    const specimen = next();
    const carton = await station.put(specimen);
    // The passive conditions come first, so that even a planner with a memory has not yet touched the carton.
    const pairing = await station.ask(carton, ORDERS.pairing);
    const replay = await station.ask(carton, { ...ORDERS.replay, like });
    const own = await station.ask(carton, ORDERS.intervention);
    const answers = {
      pairing: { call: pairing.call, probes: pairing.probes },
      replay: { call: replay.call, probes: borrowed.probes + replay.probes },
      intervention: { call: own.call, probes: own.probes },
    };
    yield [{ ...specimen, ...answers, reading: own.reading, belief: own.belief, prior: pairing.prior }, own.reason];
    [like, borrowed] = [carton, own];
  }
}

async function findingsIn(log: string): Promise<FindingCount[]> {
  const { findings, counts } = await auditLog(log);
  return Object.entries(counts).map(([code, count]) => {
    const listed = findings.filter((finding) => finding.code === code);
    const { seq, message } = listed[0] as Finding;
    return { code, count, stages: [...new Set(listed.flatMap(({ stage }) => stage ?? []))], seq, message };
  });
}

/** Trains a picker, tests it, and audits its log. Without a folder, the log goes where the twin's logs go. */
export async function twinTrials(run: TwinRun, folder: string | undefined): Promise<TwinTrials> {
  const { settings, planner, report } = run;
  const trials: TrialOutcome[] = [];
  let silence: string | undefined;
  // Training is a run of its own without probe noise, so that every setting starts from the same prior.
  const log = await atStation({ ...run, settings: { ...settings, probeNoise: 0 } }, folder, async (station) => {
    await station.declare(protocolOf(settings, planner.name));
    await train(station, run);
  });
  await atStation(run, log, async (station) => {
    station.switchFault(settings.fault);
    for await (const [trial, ending] of test(station, settings)) {
      if (!trial.intervention.call) silence ??= ending;
      report('trials', trials.push(trial), settings.trials);
      if (trials.length === settings.trials) break;
    }
  });
  report('audit', 0, 1);
  return { trials, findings: await findingsIn(log), silence, log };
}
