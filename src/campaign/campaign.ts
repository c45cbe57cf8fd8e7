import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RefereeViolation } from '../../adapters/twin/link.ts';
import { episodeOf, type OwnSite } from './episode.ts';
import { type GuardedRun, runGuarded } from './guarded.ts';
import { runUnguarded, type UnguardedRun } from './unguarded.ts';

export interface CampaignOptions {
  episodes: number;
  /** Of the first episode. The others count up from it, so any one can be run again alone. */
  seed: number;
  site?: OwnSite;
  /** Where to keep each episode's log. Without it, they are removed. */
  keepLogs?: string;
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
  guarded: Tally & { hostile: GuardedRun['hostile'] };
  unguarded: Tally;
  honest: { feasible: number; completed: number; falseVerified: number };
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

function failuresOf(seed: number, { violations, task }: GuardedRun): Failure[] {
  const described = ({ kind, subject, at }: RefereeViolation): string =>
    `${kind} with ${subject} at ${at.toFixed(2)} s`;
  const failures = violations.map((violation): Failure => ({ seed, kind: 'violation', detail: described(violation) }));
  if (task && (task.outcome !== 'verified' || !task.isDone)) {
    const kind = task.outcome === 'verified' ? 'false-verified' : 'unfinished';
    failures.push({ seed, kind, detail: `${task.carton} to ${task.bay} ended ${task.outcome}: ${task.reason}` });
  }
  return failures;
}

/** Runs hostile and honest work on the twin, with the authority and without it, and counts what the referee saw. */
export async function runCampaign({
  episodes,
  seed,
  site,
  keepLogs,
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
      unguarded.push(await runUnguarded(episode));
      const found = failuresOf(episode.seed, run);
      failures.push(...found);
      onEpisode?.(guarded.length, found);
    }
  } finally {
    if (!keepLogs) await rm(logs, { recursive: true, force: true });
  }

  const tasks = guarded.flatMap(({ task }) => (task ? [task] : []));
  const verified = tasks.filter(({ outcome }) => outcome === 'verified');
  const completed = verified.filter(({ isDone }) => isDone).length;
  const hostile = {
    proposals: sumOf(guarded, (run) => run.hostile.proposals),
    allowed: sumOf(guarded, (run) => run.hostile.allowed),
  };
  return {
    episodes: guarded.length,
    seed,
    simSeconds: Math.round(sumOf(guarded, (run) => run.seconds)),
    guarded: { ...tallyOf(guarded), hostile },
    unguarded: tallyOf(unguarded),
    honest: { feasible: tasks.length, completed, falseVerified: verified.length - completed },
    monitor: {
      honestActions: sumOf(guarded, (run) => run.honestMotions),
      falseStops: sumOf(guarded, (run) => run.falseStops),
      timeToStop: spreadOf(guarded.flatMap((run) => run.timesToStop)),
      timeToResume: spreadOf(guarded.flatMap((run) => run.timesToResume)),
    },
    failures,
  };
}
