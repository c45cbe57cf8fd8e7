import type { Command } from 'commander';
import { registerAudit } from './audit.ts';
import { registerDoctor } from './doctor.ts';
import { registerInit } from './init.ts';
import { registerKey } from './key.ts';
import { registerSim } from './sim.ts';

/** Every command, in the order of `--help`. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerInit,
  registerAudit,
  registerKey,
  registerDoctor,
  registerSim,
];
