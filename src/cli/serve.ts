import { type Command, Option } from 'commander';
import { jsonOption, operatorOption, positiveNumber, robotOption, siteOption, wholeNumber } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';

export const DEFAULT_PORT = 8470;
/** Fast enough to see a carton moved in half a minute, and slow enough to follow. */
export const DEFAULT_PACE = 4;

export function registerServe(program: Command): void {
  const command = program
    .command('serve')
    .description('Serve the HTTP API and the console, for the twin or a ROS robot, until Ctrl-C.')
    .addOption(
      new Option('--port <n>', `0 is any (default: ${DEFAULT_PORT}, or the next that is free)`).argParser(
        wholeNumber(0, 65_535),
      ),
    )
    .option('--host <address>', 'where to listen (default: 127.0.0.1)')
    .option(
      '--allow-host <name>',
      'a name that the server goes by, as behind a proxy; may be repeated',
      (name: string, earlier: string[] = []) => [...earlier, name],
    )
    .option('--no-link', 'make and print no token, as for a service whose output is kept')
    .addOption(
      new Option('--demo-supervisor', 'on the twin, also print a link for a second person, who may approve').conflicts(
        'connect',
      ),
    )
    .addOption(siteOption())
    .addOption(robotOption())
    .addOption(operatorOption())
    .option('--log <dir>', 'the log folder; an existing log is continued')
    .addOption(new Option('--seed <n>', "the twin's seed (default: 1)").argParser(wholeNumber(0)).conflicts('connect'))
    .addOption(
      new Option('--pace <n>', `run the twin at n times real time (default: ${DEFAULT_PACE})`)
        .argParser(positiveNumber)
        .conflicts('connect'),
    )
    .addOption(new Option('--fault <name>', 'switch on a fault in the twin').conflicts('connect'))
    .option('--connect <url>', 'drive a ROS robot through the rosbridge at this ws:// or wss:// address')
    .option('--profile <name|file>', "the robot's ROS profile (default: twin)")
    .option('--shadow', 'judge and log the proposals, and send nothing to the robot')
    .addOption(jsonOption())
    .action(async (flags) => (await import('./serve-work.ts')).serve({ pace: DEFAULT_PACE, ...flags }, DEFAULT_PORT));
  addPlannerOptions(command);
}
