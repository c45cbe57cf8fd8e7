import { type Argument, Command, type Option } from 'commander';
import { COMMANDS } from '../../src/cli/commands.ts';
import { code, codeList, sentences, table } from './markdown.ts';

function meaning({ description, argChoices, defaultValue }: Option | Argument): string {
  const text = defaultValue === undefined ? description : `${description} (default: ${defaultValue})`.trim();
  return [text, argChoices && codeList(argChoices)].filter(Boolean).join(': ');
}

const leaves = (command: Command): Command[] =>
  command.commands.length === 0 ? [command] : command.commands.flatMap(leaves);

const nameOf = (command: Command): string =>
  command.parent?.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

/** One section for each command. An option that an earlier command has too is named, and not explained again. */
export function commandSections(): string[] {
  const program = new Command();
  for (const register of COMMANDS) register(program);
  const explained = new Set<string>();
  const identify = (option: Option): string => `${option.flags} ${meaning(option)}`;

  return leaves(program).flatMap((command) => {
    const shared = command.options.filter((option) => explained.has(identify(option)));
    const own = command.options.filter((option) => !shared.includes(option));
    for (const option of own) explained.add(identify(option));
    const rows = [
      ...command.registeredArguments.map((argument) => [code(argument.name()), meaning(argument)]),
      ...own.map((option) => [code(option.flags), meaning(option)]),
    ].filter(([, text]) => text !== '');
    const usage = `pickbridge ${nameOf(command)}${command.usage().replace('[options]', '')}`;
    return [
      `### ${nameOf(command)}`,
      sentences(
        `${code(usage)}: ${command.description()}`,
        shared.length > 0 && `Shared options: ${codeList(shared.map(({ long, flags }) => long ?? flags))}`,
      ),
      ...(rows.length > 0 ? [table(['Argument', 'Meaning'], rows)] : []),
    ];
  });
}
