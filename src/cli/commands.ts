import type { Command } from 'commander';
import { registerInit } from './init.ts';

/** Every command, in the order of `--help`. */
export const COMMANDS: ((program: Command) => void)[] = [registerInit];
