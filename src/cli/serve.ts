import { type Command, Option } from 'commander';
import { jsonOption, operatorOption, wholeNumber } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';
import { connectOptions, twinOptions } from './robot-options.ts';

const DEFAULT_PORT = 8470;
/** Fast enough to see a carton moved in half a minute, and slow enough to follow. */
const DEFAULT_PACE = 4;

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
    .addOption(
      new Option('--fresh', "begin the twin anew in a new log, and do not continue the site's last").conflicts([
        'connect',
        'log',
      ]),
    )
    .option(
      '--gate <port>',
      'also speak rosbridge here, with the authority in between; a fleet takes the next ports too',
      wholeNumber(0, 65_535),
    )
    .addOption(
      new Option('--gate-ros <version>', "the gate's dialect (default: the robot's, and 2 for the twin)").choices([
        '1',
        '2',
      ]),
    )
    .option('--no-link', 'make and print no token, as for a service whose output is kept')
    .addOption(
      new Option('--demo-supervisor', 'on the twin, also print a link for a second person, who may approve').conflicts(
        'connect',
      ),
    )
    .action(async (flags) => (await import('./serve-work.ts')).serve({ pace: DEFAULT_PACE, ...flags }, DEFAULT_PORT));
  for (const option of [...twinOptions(DEFAULT_PACE), ...connectOptions(), operatorOption(), jsonOption()])
    command.addOption(option);
  addPlannerOptions(command);
}
