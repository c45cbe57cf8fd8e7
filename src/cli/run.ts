import { type Command, Option } from 'commander';
import { jsonOption, operatorOption, positiveNumber, robotOption, siteOption, wholeNumber } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';

export function registerRun(program: Command): void {
  const command = program
    .command('run')
    .description('Carry out an intent on the twin or on a ROS robot. Exits 1 unless it is verified.')
    .argument('[intent...]', 'such as "move C-104 to bay 4"')
    .option('--script <file>', 'in place of an intent: lines of {"id", "action"}, proposed in turn')
    .addOption(siteOption())
    .addOption(robotOption())
    .addOption(operatorOption())
    .option('--log <dir>', 'the log folder; an existing log is continued')
    .addOption(new Option('--seed <n>', "the twin's seed (default: 1)").argParser(wholeNumber(0)).conflicts('connect'))
    .addOption(
      new Option('--pace <n>', 'run the twin at n times real time (default: unpaced)')
        .argParser(positiveNumber)
        .conflicts('connect'),
    )
    .addOption(new Option('--fault <name>', 'switch on a fault in the twin').conflicts('connect'))
    .option('--connect <url>', 'drive a ROS robot through the rosbridge at this ws:// or wss:// address')
    .option('--profile <name|file>', "the robot's ROS profile (default: twin)")
    .option('--shadow', 'judge and log the proposals, and send nothing to the robot')
    .addOption(jsonOption())
    .action(async (words: string[], flags) => (await import('./run-work.ts')).run(words.join(' '), flags));
  addPlannerOptions(command);
}
