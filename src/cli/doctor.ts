import type { Command } from 'commander';
import type { DoctorReport } from '../../adapters/ros/doctor/report.ts';
import { count } from '../../adapters/text.ts';
import { jsonOption, robotOption } from './options.ts';
import { EXIT, note, say, sayJson } from './output.ts';

interface DoctorOptions {
  connect: string;
  profile?: string;
  site?: string;
  robot?: string;
  json?: boolean;
}

function print({ url, profile, checks, limits, ok }: DoctorReport): void {
  say(`${url} with the profile "${profile}"`);
  for (const { status, message, remedy } of checks) {
    say(`  ${status.padEnd(8)} ${message}`);
    if (remedy !== undefined) say(`${' '.repeat(11)}remedy: ${remedy}`);
  }
  say('Who keeps each limit');
  for (const { limit, by, note } of limits) say(`  ${by.padEnd(8)} ${limit}: ${note}`);
  const faults = checks.filter(({ status }) => status === 'fault').length;
  say(ok ? 'No faults. Nothing was moved.' : `${count(faults, 'fault')}. Nothing was moved.`);
}

async function doctor(options: DoctorOptions): Promise<void> {
  const { loadSite } = await import('../../adapters/files/site.ts');
  const { robotOf } = await import('../state/robots.ts');
  const { examineRobot } = await import('../../adapters/ros/doctor/doctor.ts');
  const loaded = options.site === undefined && options.robot === undefined ? undefined : loadSite(options.site);
  for (const warning of loaded?.warnings ?? []) note(`warning: ${warning}`);
  const robot = loaded && robotOf(loaded.site, options.robot);
  const report = await examineRobot({ url: options.connect, profile: options.profile, site: loaded?.site, robot });
  process.exitCode = report.ok ? EXIT.ok : EXIT.no;
  if (options.json) sayJson(report);
  else print(report);
}

export function registerDoctor(program: Command): void {
  program
    .command('doctor')
    .description('Examine a ROS robot without moving it, and say how to fix each fault')
    .requiredOption('--connect <url>', "the robot's rosbridge, as in ws://robot:9090")
    .option('--profile <name|file>', "the robot's profile (default: twin)")
    .option('--site <file>', 'check the robot against the limits and the map of this site')
    .addOption(robotOption())
    .addOption(jsonOption())
    .action(doctor);
}
