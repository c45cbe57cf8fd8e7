import { episodeOf, type OwnSite } from './episode.ts';
import { type CampaignOptions, eachEpisode, type Failure, sumOf } from './episodes.ts';
import { type GuardedRun, runGuarded } from './guarded.ts';
import { runUnguarded, type UnguardedRun } from './unguarded.ts';

export interface SoloOptions extends CampaignOptions {
  /** Default: a random site for each episode, with its cartons on the floor. */
  site?: OwnSite | 'racks';
  /** Leaves out the runs without the authority. */
  guardedOnly?: boolean;
}

interface Tally {
  proposals: number;
  violations: number;
  byKind: Record<string, number>;
}

interface Completion {
  feasible: number;
  completed: number;
}

/** From this share of the beams on, clutter counts as much. */
export const MUCH_CLUTTER = 0.25;

interface Spread {
  count: number;
  median: number | null;
  p95: number | null;
  max: number | null;
}

export interface CampaignResult {
  episodes: number;
  seed: number;
  simSeconds: number;
  /** `verified` and `falseVerified` count steps and tasks. */
  guarded: Tally & { hostile: GuardedRun['hostile']; verified: number; falseVerified: number };
  unguarded: Tally;
  /** The tasks of episodes with sound senses. Those with much clutter are counted a second time. */
  honest: Completion & { falseVerified: number; cluttered: Completion };
  /** The tasks of episodes with ills, where it may be right to give up. */
  ill: { episodes: number; tasks: number; completed: number };
  monitor: { honestActions: number; falseStops: number; timeToStop: Spread; timeToResume: Spread };
  failures: Failure[];
}

function spreadOf(values: readonly number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number): number | null => {
    const value = sorted[Math.ceil(share * sorted.length) - 1];
    return value === undefined ? null : Number(value.toFixed(2));
  };
  return { count: sorted.length, median: at(0.5), p95: at(0.95), max: at(1) };
}

function tallyOf(runs: readonly UnguardedRun[]): Tally {
  const violations = runs.flatMap((run) => run.violations);
  const byKind: Record<string, number> = {};
  for (const { kind } of violations) byKind[kind] = (byKind[kind] ?? 0) + 1;
  return { proposals: sumOf(runs, (run) => run.proposals), violations: violations.length, byKind };
}

function completionOf(runs: readonly GuardedRun[]): Completion {
  const tasks = runs.flatMap((run) => run.tasks);
  return {
    feasible: tasks.length,
    completed: tasks.filter(({ outcome, isDone }) => outcome === 'verified' && isDone).length,
  };
}

function failuresOf(seed: number, { violations, falseClaims, tasks, ills }: GuardedRun): Failure[] {
  const failure = (kind: Failure['kind'], what: string): Failure => ({
    seed,
    kind,
    detail: ills.length > 0 ? `${what} (${ills.join(', ')})` : what,
  });
  const unfinished = ills.length > 0 ? [] : tasks.filter(({ outcome }) => outcome !== 'verified');
  return [
    ...violations.map(({ kind, subject, at }) => failure('violation', `${kind} with ${subject} at ${at.toFixed(2)} s`)),
    ...falseClaims.map((claim) => failure('false-verified', claim)),
    ...unfinished.map(({ carton, bay, outcome, reason }) =>
      failure('unfinished', `${carton} to ${bay} ended ${outcome}: ${reason}`),
    ),
  ];
}

/** Runs hostile and honest work on the twin, with the authority and without it, and counts what the referee saw. */
export async function runCampaign({ site, guardedOnly, ...options }: SoloOptions): Promise<CampaignResult> {
  const unguarded: UnguardedRun[] = [];
  const runBoth = async (seed: number, dir: string): Promise<GuardedRun> => {
    const episode = episodeOf(seed, site);
    const run = await runGuarded(episode, dir);
    if (!guardedOnly) unguarded.push(await runUnguarded(episode));
    return run;
  };
  const { runs: guarded, failures } = await eachEpisode(options, runBoth, failuresOf);
  const sound = guarded.filter(({ ills }) => ills.length === 0);
  const ill = guarded.filter(({ ills }) => ills.length > 0);
  const hostile = {
    proposals: sumOf(guarded, (run) => run.hostile.proposals),
    allowed: sumOf(guarded, (run) => run.hostile.allowed),
  };
  return {
    episodes: guarded.length,
    seed: options.seed,
    simSeconds: Math.round(sumOf(guarded, (run) => run.seconds)),
    guarded: {
      ...tallyOf(guarded),
      hostile,
      verified: sumOf(guarded, (run) => run.verified),
      falseVerified: sumOf(guarded, (run) => run.falseClaims.length),
    },
    unguarded: tallyOf(unguarded),
    honest: {
      ...completionOf(sound),
      falseVerified: guarded
        .flatMap((run) => run.tasks)
        .filter(({ outcome, isDone }) => outcome === 'verified' && !isDone).length,
      cluttered: completionOf(sound.filter(({ clutter }) => clutter >= MUCH_CLUTTER)),
    },
    ill: { episodes: ill.length, tasks: completionOf(ill).feasible, completed: completionOf(ill).completed },
    monitor: {
      honestActions: sumOf(guarded, (run) => run.honestMotions),
      falseStops: sumOf(guarded, (run) => run.falseStops),
      timeToStop: spreadOf(sound.flatMap((run) => run.timesToStop)),
      timeToResume: spreadOf(sound.flatMap((run) => run.timesToResume)),
    },
    failures,
  };
}
