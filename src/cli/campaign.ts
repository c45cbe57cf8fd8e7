import { existsSync, readdirSync } from 'node:fs';
import { type Command, Option } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import type { CampaignResult, Failure } from '../lab/campaign/campaign.ts';
import { interruptibly } from './interrupt.ts';
import { jsonOption, robotOption, wholeNumber } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface CampaignFlags {
  episodes: number;
  seed: number;
  site?: string;
  racks?: boolean;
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
  const onEpisode = (done: number, failures: readonly Failure[]): void => {
    for (const { seed: failed, kind, detail } of failures) {
      note(
        `${kind}: ${detail}. To see it again: pickbridge campaign --episodes 1 --seed ${failed}${flags.racks ? ' --racks' : sameSite}`,
      );
    }
    if (episodes >= PROGRESS_STEPS && done % Math.ceil(episodes / PROGRESS_STEPS) === 0)
      note(`${done} of ${episodes} episodes`);
  };
  // Ctrl-C reports what has been run so far.
  const result = await interruptibly((signal) =>
    runCampaign({ episodes, seed, site, keepLogs, guardedOnly, onEpisode, signal }),
  );
  if (flags.json) sayJson(result);
  else sayResult(result);
  const isClean = result.guarded.violations === 0 && result.guarded.falseVerified === 0;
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
    .addOption(robotOption())
    .option('--keep-logs <dir>', "keep each episode's log in this folder")
    .option('--guarded-only', 'leave out the runs without the authority')
    .addOption(jsonOption())
    .action(campaign);
}
