import type { Command } from 'commander';
import { jsonOption, operatorOption } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';
import { connectOptions, twinOptions } from './robot-options.ts';

export function registerRun(program: Command): void {
  const command = program
    .command('run')
    .description('Carry out an intent on the twin or on a ROS robot. Exits 1 unless it is verified.')
    .argument('[intent...]', 'such as "move C-104 to bay 4"')
    .option('--script <file>', 'in place of an intent: lines of {"id", "action"}, proposed in turn')
    .action(async (words: string[], flags) => (await import('./run-work.ts')).run(words.join(' '), flags));
  for (const option of [...twinOptions(), ...connectOptions(), operatorOption(), jsonOption()])
    command.addOption(option);
  addPlannerOptions(command);
}
