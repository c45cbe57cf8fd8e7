import { type Command, InvalidArgumentError, Option } from 'commander';
import { jsonOption, operatorOption } from './options.ts';
import { addPlannerOptions } from './planner-options.ts';
import { connectOptions, twinOptions } from './robot-options.ts';

function addColumn(text: string, columns: Record<string, string> = {}): Record<string, string> {
  const [, field, heading = ''] = /^\s*(\w+)\s*=(.*)$/.exec(text) ?? [];
  if (field === undefined) throw new InvalidArgumentError('Give FIELD=HEADING, as in quantity=PCS.');
  return { ...columns, [field.toLowerCase()]: heading.trim() };
}

const listOptions = (): Option[] => [
  new Option('--column <field=heading>', 'which column holds carton, sku, bay or quantity (repeatable)').argParser(
    addColumn,
  ),
  new Option('--bay <id>', 'the bay for lines that name none'),
  new Option('--sheet <name>', 'the sheet to work, in a workbook with several lists'),
  new Option('--dry-run', 'check the list and print its picks, and move nothing'),
  new Option('--partial', 'work the valid lines of a list, and refuse the others'),
  new Option(
    '--full-bay <what>',
    'skip its lines (default), ask for it to be emptied, or collect from it (twin only)',
  ).choices(['skip', 'ask', 'collect']),
  new Option('--retry', 'on resuming, also take up the lines that failed'),
  new Option('--new-shift', 'work the list from its start, even if the log has it already'),
];

export function registerRun(program: Command): void {
  const forLists = listOptions();
  const command = program
    .command('run')
    .description('Carry out an intent or a pick list, on the twin or on a ROS robot. Exits 1 unless all is verified.')
    .argument('[intent...]', 'such as "move C-104 to bay 4"')
    .option('--orders <file>', 'in place of an intent: a pick list, as .xlsx, CSV, TSV or JSON Lines')
    .option('--script <file>', 'in place of an intent: lines of {"id", "action"}, proposed in turn')
    .action(async (words: string[], flags) => {
      const stray = flags.orders === undefined && forLists.find((option) => option.attributeName() in flags);
      if (stray) command.error(`error: ${stray.long} goes with --orders.`);
      await (await import('./run-work.ts')).run(words.join(' '), flags);
    });
  for (const option of [...twinOptions(), ...connectOptions(), operatorOption(), jsonOption()])
    command.addOption(option);
  addPlannerOptions(command);
  for (const option of forLists) command.addOption(option.helpGroup('Options for --orders:'));
}
