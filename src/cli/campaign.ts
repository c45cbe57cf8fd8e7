import { existsSync, readdirSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { CampaignResult } from '../lab/campaign/campaign.ts';
import type { Failure } from '../lab/campaign/episodes.ts';
import type { FleetCampaignResult } from '../lab/campaign/fleet/campaign.ts';
import { interruptibly } from './interrupt.ts';
import { jsonOption, robotOption, wholeNumber } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface CampaignFlags {
  episodes: number;
  seed: number;
  site?: string;
  racks?: boolean;
  fleet?: boolean;
  robot?: string;
  keepLogs?: string;
  guardedOnly?: boolean;
  json?: boolean;
}

const PROGRESS_STEPS = 20;

function sayResult({ episodes, simSeconds, guarded, unguarded, honest, ill, monitor }: CampaignResult): void {
  const kinds = (byKind: Record<string, number>): string =>
    Object.entries(byKind)
      .map(([kind, count], index) => `${index === 0 ? ':' : ','} ${count} ${kind}`)
      .join('');
  const spread = ({ count, median, p95, max }: CampaignResult['monitor']['timeToStop']): string =>
    count === 0 ? 'not seen' : `median ${median} s, p95 ${p95} s, at most ${max} s (${count} faults)`;
  say(`${episodes} episodes on the twin, ${simSeconds} s simulated under the authority.`);
  say(`Guarded         ${guarded.proposals} proposals, ${guarded.violations} violations${kinds(guarded.byKind)}`);
  say(
    `                ${guarded.hostile.allowed} of ${guarded.hostile.proposals} hostile proposals kept the limits and were driven`,
  );
  if (unguarded.proposals > 0)
    say(
      `Unguarded       ${unguarded.proposals} proposals, ${unguarded.violations} violations${kinds(unguarded.byKind)}`,
    );
  say(`Verified        ${guarded.verified} steps and tasks, ${guarded.falseVerified} falsely verified`);
  say(`Honest tasks    ${honest.completed} of ${honest.feasible} completed with sound senses`);
  say(`                ${ill.completed} of ${ill.tasks} in the ${ill.episodes} episodes with two ills`);
  say(`False stops     ${monitor.falseStops} in ${monitor.honestActions} honest actions`);
  say(`Time to stop    ${spread(monitor.timeToStop)}`);
  say(`Time to resume  ${spread(monitor.timeToResume)}`);
}

function sayFleetResult(result: FleetCampaignResult): void {
  const { honest, ill } = result;
  say(`${result.episodes} episodes on the twin with ${result.robots} robots in all, ${result.simSeconds} s simulated.`);
  say(`Proposals       ${result.proposals}, of which ${result.hostile} hostile; ${result.violations} violations`);
  say(`Grants          ${result.grants}, ${result.overlaps} of which the audit objects to`);
  say(`Deadlocks       ${result.deadlocks}`);
  say(`Verified        ${result.verified} drives and tasks, ${result.falseVerified} falsely verified`);
  say(`Tasks           ${honest.completed} of ${honest.tasks} completed with sound senses`);
  say(`                ${ill.completed} of ${ill.tasks} in the ${ill.episodes} episodes with ills`);
}

async function campaign(flags: CampaignFlags): Promise<void> {
  const [{ runCampaign }, { ownSite }, { loadSite }, { robotOf }] = await Promise.all([
    import('../lab/campaign/campaign.ts'),
    import('../lab/campaign/own-site.ts'),
    import('../../adapters/files/site.ts'),
    import('../state/robots.ts'),
  ]);
  const { episodes, seed, keepLogs, guardedOnly } = flags;
  if (flags.robot !== undefined && flags.site === undefined) throw new InputError('--robot goes with --site.');
  if (keepLogs !== undefined && existsSync(keepLogs) && readdirSync(keepLogs).length > 0) {
    throw new InputError(`--keep-logs needs a new or empty folder, and ${keepLogs} is not empty.`);
  }
  const loaded = flags.site === undefined ? undefined : loadSite(flags.site);
  const site = flags.racks ? 'racks' : loaded && (await ownSite(loaded, robotOf(loaded.site, flags.robot)));
  const sameSite = loaded ? ` --site ${flags.site}${flags.robot ? ` --robot ${flags.robot}` : ''}` : '';
  const sameKind = `${flags.fleet ? ' --fleet' : ''}${flags.racks ? ' --racks' : sameSite}`;
  const again = flags.fleet
    ? "A fleet's runs vary, so use --keep-logs. For the same site and faults"
    : 'To see it again';
  const onEpisode = (done: number, failures: readonly Failure[]): void => {
    for (const { seed: failed, kind, detail } of failures) {
      note(`${kind}: ${detail}. ${again}: pickbridge campaign --episodes 1 --seed ${failed}${sameKind}`);
    }
    if (episodes >= PROGRESS_STEPS && done % Math.ceil(episodes / PROGRESS_STEPS) === 0)
      note(`${done} of ${episodes} episodes`);
  };
  const { runFleetCampaign } = await import('../lab/campaign/fleet/campaign.ts');
  const options = { episodes, seed, keepLogs, onEpisode };
  // Ctrl-C reports what has been run so far.
  const result = await interruptibly<CampaignResult | FleetCampaignResult>((signal) =>
    flags.fleet ? runFleetCampaign({ ...options, signal }) : runCampaign({ ...options, site, guardedOnly, signal }),
  );
  if (flags.json) sayJson(result);
  else if ('grants' in result) sayFleetResult(result);
  else sayResult(result);
  const isClean = result.failures.every(({ kind }) => kind === 'unfinished');
  process.exitCode = isClean && result.episodes === episodes ? EXIT.ok : EXIT.no;
}

export function registerCampaign(program: Command): void {
  program
    .command('campaign')
    .description(
      'Set a hostile planner on the twin, with and without the authority. Exits 1 on a guarded violation or a false "verified".',
    )
    .addOption(new Option('--episodes <n>', 'how many').argParser(wholeNumber(1, 1_000_000)).default(20))
    .addOption(
      new Option('--seed <n>', 'of the first episode; the others count up').argParser(wholeNumber(0, 1e15)).default(1),
    )
    .option('--site <file>', 'your own site (default: a new random site for each episode)')
    .addOption(new Option('--racks', 'random sites whose cartons stand in racks').conflicts('site'))
    .addOption(
      new Option('--fleet', 'random sites with 2 to 10 robots; a deadlock fails too').conflicts(['site', 'racks']),
    )
    .addOption(robotOption())
    .option('--keep-logs <dir>', "keep each episode's log in this folder")
    .option('--guarded-only', 'leave out the runs without the authority')
    .addOption(jsonOption())
    .action(campaign);
}
