import { InputError } from '../../adapters/input-error.ts';
import { TextWorld } from '../../sim/text-world.ts';
import type { Environment } from '../lab/environment/environment.ts';
import type { TwinEnvironment } from '../lab/environment/twin/twin-environment.ts';
import { interruptibly } from './interrupt.ts';
import { identityFor } from './options.ts';
import { note, say, sayJson } from './output.ts';
import { play } from './world-play.ts';
import { watch } from './world-watch.ts';

interface WorldFlags {
  steps?: number;
  memory: boolean;
  seed: number;
  json?: boolean;
  objects?: string;
  screen: boolean;
  site?: string;
  robot?: string;
  operator?: string;
  goal?: string;
  log?: string;
  fault?: string;
}

const TWIN_ONLY = ['site', 'robot', 'operator', 'goal', 'log', 'fault'] as const;

function textWorld(flags: WorldFlags): Environment {
  const stray = TWIN_ONLY.find((flag) => flags[flag] !== undefined);
  if (stray) throw new InputError(`--${stray} goes with "pickbridge world twin".`);
  const objects = flags.objects?.split(',').map((name) => name.trim());
  try {
    return new TextWorld({ seed: flags.seed, objects, screen: flags.screen });
  } catch (cause) {
    throw cause instanceof RangeError ? new InputError(`--objects: ${cause.message}`, { cause }) : cause;
  }
}

async function twinWorld(flags: WorldFlags): Promise<TwinEnvironment> {
  if (flags.objects !== undefined || !flags.screen)
    throw new InputError('--objects and --no-screen go with "pickbridge world text".');
  const [{ TwinEnvironment }, { loadSite }, { faultNamed }] = await Promise.all([
    import('../lab/environment/twin/twin-environment.ts'),
    import('../../adapters/files/site.ts'),
    import('./open-bridge.ts'),
  ]);
  const site = loadSite(flags.site);
  for (const warning of site.warnings) note(`warning: ${warning}`);
  const person = identityFor(site.site, flags.operator);
  // The agent is a planner, whoever starts it.
  const isAgent = flags.steps !== undefined && person.role !== 'viewer';
  const identity = isAgent ? { ...person, role: 'planner' as const } : person;
  const { robot, seed, goal, log } = flags;
  return TwinEnvironment.open({ site, identity, robot, seed, goal, log, fault: faultNamed(flags.fault) });
}

export async function world(name: 'text' | 'twin', flags: WorldFlags): Promise<void> {
  const { steps, memory, seed, json } = flags;
  if (!memory && steps === undefined) throw new InputError('--no-memory goes with --steps.');
  const tell = (text: string): void => text.split('\n').forEach((line) => void (json ? note : say)(line));
  await interruptibly(async (interrupt) => {
    const twin = name === 'twin' ? await twinWorld(flags) : undefined;
    const environment = twin ?? textWorld(flags);
    let result: object;
    try {
      result = await (steps === undefined
        ? play(environment, tell, interrupt)
        : watch(environment, { steps, memory }, tell, interrupt));
    } finally {
      await twin?.close();
    }
    if (twin) tell(`Log: ${twin.logDir}`);
    if (json) sayJson({ environment: name, seed, ...result, summary: environment.stateSummary(), log: twin?.logDir });
  });
}
