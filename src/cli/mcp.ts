import type { Command } from 'commander';
import { positiveNumber } from './options.ts';
import { twinOptions } from './robot-options.ts';

export function registerMcp(program: Command): void {
  const command = program
    .command('mcp')
    .description("Offer the picker's tools to an MCP client over standard input and output, with the planner role.")
    .option('--attach [url]', 'use the robot of a running "pickbridge serve" in place of a twin of its own')
    .option('--name <name>', 'the name under which the log lists the client', 'mcp')
    .option('--wait <s>', 'seconds after which a tool answers that its work is still running', positiveNumber, 45)
    .action(async (flags) => (await import('./mcp-work.ts')).mcp(flags));
  for (const option of twinOptions())
    command.addOption(option.long === '--robot' ? option : option.conflicts('attach').helpGroup('Its own twin:'));
}
