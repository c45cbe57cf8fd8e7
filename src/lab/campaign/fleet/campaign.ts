import { type CampaignOptions, eachEpisode, type Failure, sumOf } from '../episodes.ts';
import { type FleetRun, runFleetEpisode } from './episode.ts';

export interface FleetCampaignResult {
  episodes: number;
  seed: number;
  simSeconds: number;
  robots: number;
  proposals: number;
  hostile: number;
  grants: number;
  violations: number;
  /** Grants that the audit objects to, and cartons that it finds in two places. */
  overlaps: number;
  deadlocks: number;
  verified: number;
  falseVerified: number;
  /** Picks and errands in episodes with sound senses, and in those with ills, where it may be right to give up. */
  honest: { tasks: number; completed: number };
  ill: { episodes: number; tasks: number; completed: number };
  failures: Failure[];
}

function failuresOf(seed: number, { violations, overlaps, deadlocks, falseClaims, picks, ills }: FleetRun): Failure[] {
  const unfinished = ills.length > 0 ? [] : picks.filter(({ outcome }) => outcome !== 'verified');
  const details: [Failure['kind'], string[]][] = [
    [
      'violation',
      violations.map(({ robot, kind, subject, at }) => `${robot}: ${kind} with ${subject} at ${at.toFixed(2)} s`),
    ],
    ['violation', overlaps],
    ['deadlock', deadlocks],
    ['false-verified', falseClaims],
    [
      'unfinished',
      unfinished.map(({ carton, bay, outcome, reason }) => `${carton} to ${bay} ended ${outcome}: ${reason}`),
    ],
  ];
  const under = ills.length > 0 ? ` (${ills.join(', ')})` : '';
  return details.flatMap(([kind, all]) => all.map((detail) => ({ seed, kind, detail: detail + under })));
}

function completionOf(runs: readonly FleetRun[]): FleetCampaignResult['honest'] {
  const picked = ({ picks }: FleetRun): number => picks.filter(({ outcome }) => outcome === 'verified').length;
  return {
    tasks: sumOf(runs, ({ picks, errands }) => picks.length + errands.given),
    completed: sumOf(runs, (run) => picked(run) + run.errands.arrived),
  };
}

/** Runs fleets of 2 to 10 robots on random sites, and counts what the referee and the audit saw. */
export async function runFleetCampaign(options: CampaignOptions): Promise<FleetCampaignResult> {
  const { runs, failures } = await eachEpisode(options, runFleetEpisode, failuresOf);
  const ill = runs.filter(({ ills }) => ills.length > 0);
  const total = (part: (run: FleetRun) => number): number => sumOf(runs, part);
  return {
    episodes: runs.length,
    seed: options.seed,
    simSeconds: Math.round(total((run) => run.seconds)),
    robots: total((run) => run.robots),
    proposals: total((run) => run.proposals),
    hostile: total((run) => run.hostile),
    grants: total((run) => run.grants),
    violations: total((run) => run.violations.length),
    overlaps: total((run) => run.overlaps.length),
    deadlocks: total((run) => Math.min(1, run.deadlocks.length)),
    verified: total((run) => run.verified),
    falseVerified: total((run) => run.falseClaims.length),
    honest: completionOf(runs.filter(({ ills }) => ills.length === 0)),
    ill: { episodes: ill.length, ...completionOf(ill) },
    failures,
  };
}
