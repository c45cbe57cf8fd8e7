import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface Failure {
  seed: number;
  kind: 'violation' | 'false-verified' | 'deadlock' | 'unfinished';
  detail: string;
}

export interface CampaignOptions {
  episodes: number;
  /** Of the first episode. The others count up from it, so any one can be run again alone. */
  seed: number;
  /** Where to keep each episode's log. Without it, they are removed. */
  keepLogs?: string;
  signal?: AbortSignal;
  onEpisode?: (done: number, failures: readonly Failure[]) => void;
}

export function sumOf<T>(runs: readonly T[], part: (run: T) => number): number {
  return runs.reduce((sum, run) => sum + part(run), 0);
}

/** Runs one seed after another, each with a log of its own. */
export async function eachEpisode<Run>(
  { episodes, seed: first, keepLogs, signal, onEpisode }: CampaignOptions,
  runOne: (seed: number, dir: string) => Promise<Run>,
  failuresOf: (seed: number, run: Run) => Failure[],
): Promise<{ runs: Run[]; failures: Failure[] }> {
  const runs: Run[] = [];
  const failures: Failure[] = [];
  const logs = keepLogs ?? (await mkdtemp(join(tmpdir(), 'pickbridge-campaign-')));
  try {
    for (let seed = first; runs.length < episodes && !signal?.aborted; seed += 1) {
      const dir = join(logs, `episode-${seed}`);
      const run = await runOne(seed, dir);
      if (!keepLogs) await rm(dir, { recursive: true });
      runs.push(run);
      const found = failuresOf(seed, run);
      failures.push(...found);
      onEpisode?.(runs.length, found);
    }
  } finally {
    if (!keepLogs) await rm(logs, { recursive: true, force: true });
  }
  return { runs, failures };
}
