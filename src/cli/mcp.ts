import { type Command, Option } from 'commander';
import { positiveNumber, robotOption, siteOption, wholeNumber } from './options.ts';

export function registerMcp(program: Command): void {
  const command = program
    .command('mcp')
    .description("Offer the picker's tools to an MCP client over standard input and output, with the planner role.")
    .option('--attach <url>', 'use the robot of a running "pickbridge serve" (default: a twin of its own)')
    .option('--name <name>', 'the name under which the log lists the client', 'mcp')
    .option('--wait <s>', 'seconds after which a tool answers that its work is still running', positiveNumber, 45)
    .action(async (flags) => (await import('./mcp-work.ts')).mcp(flags));
  const ownTwin = [
    siteOption(),
    robotOption(),
    new Option('--log <dir>', 'the log folder; an existing log is continued'),
    new Option('--seed <n>', "the twin's seed (default: 1)").argParser(wholeNumber(0)),
    new Option('--pace <n>', 'run the twin at n times real time (default: unpaced)').argParser(positiveNumber),
    new Option('--fault <name>', 'switch on a fault in the twin'),
  ];
  for (const option of ownTwin) command.addOption(option.conflicts('attach').helpGroup('Its own twin:'));
}
