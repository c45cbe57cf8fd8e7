import { Argument, type Command, Option } from 'commander';
import { jsonOption, operatorOption, robotOption, siteOption, wholeNumber } from './options.ts';

export function registerWorld(program: Command): void {
  program
    .command('world')
    .description('Play the text world or the twin in words, or watch an agent do so.')
    .addArgument(new Argument('[environment]', 'which one').choices(['text', 'twin']).default('text'))
    .addOption(
      new Option('--steps <n>', 'watch the agent for n steps, in place of playing').argParser(wholeNumber(1, 10_000)),
    )
    .option('--no-memory', 'the agent forgets whatever is out of sight')
    .addOption(
      new Option('--seed <n>', 'the same seed and actions repeat an episode').argParser(wholeNumber(0)).default(1),
    )
    .addOption(jsonOption())
    .optionsGroup('The text world:')
    .option('--objects <names>', 'separated by commas (default: red ball, blue cup, green book)')
    .option('--no-screen', 'nothing can be hidden')
    .optionsGroup('The twin:')
    .addOption(siteOption())
    .addOption(robotOption())
    .addOption(operatorOption())
    .option('--goal <intent>', 'end once this is verified, such as "move C-104 to bay 4"')
    .option('--log <dir>', 'a new or empty folder for the log')
    .option('--fault <name>', 'switch on a fault')
    .action(async (name, flags) => (await import('./world-work.ts')).world(name, flags));
}
