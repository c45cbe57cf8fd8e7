#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { InputError } from '../../adapters/input-error.ts';
import { VERSION } from '../../adapters/package.ts';
import { COMMANDS } from './commands.ts';
import { EXIT, note } from './output.ts';

const program = new Command('pickbridge')
  .description('An authority between a planner that cannot be trusted and a warehouse picker.')
  .version(VERSION)
  .showHelpAfterError('Run "pickbridge --help" for the commands.')
  .exitOverride();
for (const register of COMMANDS) register(program);

// A reader that goes away, as `head` does, must not kill a run with the robot in motion.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.unusable;
  } else if (error instanceof InputError) {
    for (const line of `error: ${error.message}`.split('\n')) note(line);
    process.exitCode = EXIT.unusable;
  } else {
    throw error;
  }
}
