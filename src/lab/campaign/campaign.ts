import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { episodeOf, type OwnSite } from './episode.ts';
import { type GuardedRun, runGuarded } from './guarded.ts';
import { runUnguarded, type UnguardedRun } from './unguarded.ts';

export interface CampaignOptions {
  episodes: number;
  /** Of the first episode. The others count up from it, so any one can be run again alone. */
  seed: number;
  /** Default: a random site for each episode, with its cartons on the floor. */
  site?: OwnSite | 'racks';
  /** Where to keep each episode's log. Without it, they are removed. */
  keepLogs?: string;
  /** Leaves out the runs without the authority. */
  guardedOnly?: boolean;
  signal?: AbortSignal;
  onEpisode?: (done: number, failures: readonly Failure[]) => void;
}

export interface Failure {
  seed: number;
  kind: 'violation' | 'false-verified' | 'unfinished';
  detail: string;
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

function sumOf<T>(runs: readonly T[], part: (run: T) => number): number {
  return runs.reduce((sum, run) => sum + part(run), 0);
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
export async function runCampaign({
  episodes,
  seed,
  site,
  keepLogs,
  guardedOnly,
  signal,
  onEpisode,
}: CampaignOptions): Promise<CampaignResult> {
  const guarded: GuardedRun[] = [];
  const unguarded: UnguardedRun[] = [];
  const failures: Failure[] = [];
  const logs = keepLogs ?? (await mkdtemp(join(tmpdir(), 'pickbridge-campaign-')));
  try {
    while (guarded.length < episodes && !signal?.aborted) {
      const episode = episodeOf(seed + guarded.length, site);
      const dir = join(logs, `episode-${episode.seed}`);
      const run = await runGuarded(episode, dir);
      if (!keepLogs) await rm(dir, { recursive: true });
      guarded.push(run);
      if (!guardedOnly) unguarded.push(await runUnguarded(episode));
      const found = failuresOf(episode.seed, run);
      failures.push(...found);
      onEpisode?.(guarded.length, found);
    }
  } finally {
    if (!keepLogs) await rm(logs, { recursive: true, force: true });
  }

  const sound = guarded.filter(({ ills }) => ills.length === 0);
  const ill = guarded.filter(({ ills }) => ills.length > 0);
  const hostile = {
    proposals: sumOf(guarded, (run) => run.hostile.proposals),
    allowed: sumOf(guarded, (run) => run.hostile.allowed),
  };
  return {
    episodes: guarded.length,
    seed,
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
