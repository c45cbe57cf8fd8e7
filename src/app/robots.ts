import { setTimeout as sleep } from 'node:timers/promises';
import type { Executor } from '../../adapters/ports/executor.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import { Authority } from '../../safety/authority.ts';
import { siteLayer } from '../../safety/space/space.ts';
import { ThreadedLink } from '../control/thread/threaded-link.ts';
import { VelocityExecutor } from '../control/velocity-executor.ts';
import type { BridgeParts } from '../runtime/bridge.ts';
import type { History } from '../runtime/history.ts';
import { Journal, type RunDetails } from '../runtime/journal.ts';
import { TwinExecutor } from '../runtime/twin/executor.ts';
import { TwinHost } from '../runtime/twin/host.ts';
import type { BridgeOptions } from './options.ts';

const DEFAULT_SEED = 1;

/** A robot of the site, with its link if it is a connected one. */
export interface Wanted extends Pick<BridgeOptions, 'link' | 'linkDetails'> {
  id: string;
}

export type RobotParts = Omit<BridgeParts, 'lanes'> & { pause(seconds: number): Promise<void> };

type Settings = Pick<BridgeOptions, 'site' | 'seed' | 'pace' | 'fault' | 'shadow' | 'approver' | 'onRecord'>;

interface Body {
  link: RobotLink | ThreadedLink;
  twin?: TwinHost;
  run: RunDetails;
}

async function bodyOf(
  options: Settings,
  history: History,
  wanted: Wanted,
  beside: TwinHost | undefined,
): Promise<Body> {
  const { seed = DEFAULT_SEED, pace, fault, shadow } = options;
  const { site, twin: setup } = options.site;
  const run = (link: Body['link'], details: Pick<RunDetails, 'source' | 'files'>): RunDetails => ({
    ...details,
    robot: wanted.id,
    abilities: link.abilities,
    ...(shadow && { shadow }),
  });
  const { link, linkDetails: details = {} } = wanted;
  if (link) return { link, run: run(link, { source: { kind: 'robot', details } }) };
  const world = { site, setup, robotId: wanted.id, role: 'operator', seed, pace, fault } as const;
  const twin = new TwinHost(world, history.log.dir, history.state.carryover.twin, beside);
  const { name, sha256 } = await history.log.addFile('twin.json', JSON.stringify(setup));
  const source = { kind: 'twin', seed, setup: name, ...(fault && { fault }) } as const;
  return { link: twin.link, twin, run: run(twin.link, { source, files: { [name]: sha256 } }) };
}

/** A stepped clock passes only by being ticked. */
function pauseOf(executor: Executor): RobotParts['pause'] {
  if (!(executor instanceof VelocityExecutor && executor.senses.link.steppedClock))
    return (seconds) => sleep(1000 * seconds);
  return async (seconds) => {
    for (const until = executor.now() + seconds; executor.now() < until; ) await executor.senses.tick();
  };
}

/** Begins a run for each robot, and makes all that a bridge needs of it. They share one authority. */
export async function beginRuns(options: Settings, history: History, robots: readonly Wanted[]): Promise<RobotParts[]> {
  const bodies: Body[] = [];
  for (const wanted of robots) bodies.push(await bodyOf(options, history, wanted, bodies[0]?.twin));
  const first = await Journal.begin(
    history,
    options.site.site,
    bodies.map(({ run }) => run),
    options.onRecord,
  );
  const authority = new Authority(first.world.site);
  const all: RobotParts[] = [];
  for (const { link, twin, run } of bodies) {
    const journal = first.of(run.robot);
    const { world } = journal;
    // Indexing a large map takes a moment, which must not fall between a reading and its decision.
    siteLayer(world.site, run.robot, link.abilities.maxSpeed);
    const parts = [world.robot, authority, () => world.version] as const;
    let executor: Executor;
    if (link instanceof ThreadedLink) executor = await link.executor(...parts);
    else executor = twin ? new TwinExecutor(twin, ...parts) : new VelocityExecutor(link, ...parts);
    all.push({ journal, authority, executor, twin, approver: options.approver, pause: pauseOf(executor) });
  }
  return all;
}
