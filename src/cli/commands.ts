import type { Command } from 'commander';
import { registerApprove } from './approve.ts';
import { registerAudit } from './audit.ts';
import { registerCampaign } from './campaign.ts';
import { registerCheck } from './check.ts';
import { registerDoctor } from './doctor.ts';
import { registerExperiment } from './experiment.ts';
import { registerExport, registerVerify } from './export.ts';
import { registerInit } from './init.ts';
import { registerKey } from './key.ts';
import { registerLint } from './lint.ts';
import { registerMcp } from './mcp.ts';
import { registerReconcile, registerReset } from './offline-edit.ts';
import { registerRestore } from './restore.ts';
import { registerRun } from './run.ts';
import { registerServe } from './serve.ts';
import { registerSim } from './sim.ts';
import { registerToken } from './token.ts';
import { registerWorld } from './world.ts';

/** Every command, in the order of `--help`. */
export const COMMANDS: ((program: Command) => void)[] = [
  registerRun,
  registerServe,
  registerCheck,
  registerInit,
  registerLint,
  registerAudit,
  registerExport,
  registerVerify,
  registerKey,
  registerToken,
  registerApprove,
  registerReset,
  registerReconcile,
  registerRestore,
  registerCampaign,
  registerExperiment,
  registerWorld,
  registerDoctor,
  registerSim,
  registerMcp,
];
