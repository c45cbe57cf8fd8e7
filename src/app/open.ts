import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import type { LoadedSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { TwinFault } from '../../adapters/twin/faults.ts';
import { Authority } from '../../safety/authority.ts';
import type { Site } from '../../safety/schema/site.ts';
import { siteLayer } from '../../safety/space/space.ts';
import { VelocityExecutor } from '../control/velocity-executor.ts';
import { explained } from '../log/errors.ts';
import { homeFolder } from '../log/home.ts';
import type { Source } from '../log/records/run.ts';
import type { LogOptions } from '../log/writer.ts';
import { Bridge } from '../runtime/bridge.ts';
import { requireSoundRules } from '../runtime/context/grant.ts';
import { type History, Journal, type Listener, openHistory, type RunDetails } from '../runtime/journal.ts';
import type { Approver } from '../runtime/loop.ts';
import { TwinExecutor } from '../runtime/twin/executor.ts';
import { TwinHost, TwinPast } from '../runtime/twin/host.ts';
import { robotOf } from '../state/robots.ts';

export interface BridgeOptions {
  site: Pick<LoadedSite, 'site' | 'twin'>;
  /** The id of one of the site's robots. Default: the first. */
  robot?: string;
  /** The log folder. An existing log is continued. Default: a new folder in the user's config folder. */
  log?: string;
  logOptions?: Omit<LogOptions, 'onRecord'>;
  /** A connected robot, which the bridge then owns. Default: the twin. */
  link?: RobotLink;
  /** What the log is to say of that link. */
  linkDetails?: Record<string, string | number | boolean>;
  /** Judge and log, but send nothing. */
  shadow?: boolean;
  seed?: number;
  /** Times real time. Default: as fast as it goes. */
  pace?: number;
  fault?: TwinFault;
  approver?: Approver;
  /** Called with each new record, from the first. */
  onRecord?: Listener;
}

const DEFAULT_SEED = 1;

async function newLogFolder(): Promise<string> {
  const parent = join(homeFolder(), 'logs');
  try {
    await mkdir(parent, { recursive: true });
    return await mkdtemp(join(parent, `${new Date().toISOString().replace(/:|\..*/g, '')}-`));
  } catch (error) {
    throw explained(error, `Cannot make a log folder in ${parent}`);
  }
}

/** What a log believes of one robot in one world would be false for another. */
function requireSameWorld(
  { log, world }: History,
  earlier: Source['kind'] | undefined,
  site: Site,
  robot: string,
  kind: Source['kind'],
): void {
  const refuse = (was: string, is: string): never => {
    throw new InputError(
      `The log in ${log.dir} is of ${was}, and cannot be continued with ${is}. Choose another log folder.`,
    );
  };
  const named = (source: Source['kind']): string => (source === 'twin' ? 'the twin' : 'a connected robot');
  if (world && world.site.name !== site.name) refuse(`the site "${world.site.name}"`, `"${site.name}"`);
  if (world && world.run.robot !== robot) refuse(`the robot "${world.run.robot}"`, `"${robot}"`);
  if (earlier && earlier !== kind) refuse(named(earlier), named(kind));
}

async function start(options: BridgeOptions, history: History, past: TwinPast, robot: string): Promise<Bridge> {
  const { site, twin: setup } = options.site;
  const { seed = DEFAULT_SEED, pace, fault, shadow, approver } = options;
  let twin: TwinHost | undefined;
  let link: RobotLink;
  let details: Pick<RunDetails, 'source' | 'files'>;
  if (options.link) {
    link = options.link;
    details = { source: { kind: 'robot', details: options.linkDetails ?? {} } };
  } else {
    twin = new TwinHost({ site, setup, robotId: robot, role: 'operator', seed, pace, fault }, history.log.dir, past);
    link = twin.link;
    const { name, sha256 } = await history.log.addFile('twin.json', JSON.stringify(setup));
    details = { source: { kind: 'twin', seed, setup: name, ...(fault && { fault }) }, files: { [name]: sha256 } };
  }
  const run = { ...details, robot, abilities: link.abilities, ...(shadow && { shadow }) };
  const journal = await Journal.begin(history, site, run, options.onRecord);
  // Indexing a large map takes a moment, which must not fall between a reading and its decision.
  siteLayer(journal.world.site, robot, link.abilities.maxSpeed);
  const { world } = journal;
  const authority = new Authority(world.site);
  const terms = [world.robot, authority, () => world.version] as const;
  const executor = twin ? new TwinExecutor(twin, ...terms) : new VelocityExecutor(link, ...terms);
  const bridge = new Bridge({ journal, authority, executor, twin, approver });
  await bridge.look().catch(async (error: unknown) => {
    await bridge.close().catch(() => {});
    throw error;
  });
  return bridge;
}

/** Opens the log, takes up where it left off, and reads the world before anything can move. */
export async function openBridge(options: BridgeOptions): Promise<Bridge> {
  let history: History | undefined;
  try {
    const { site } = options.site;
    const robot = robotOf(site, options.robot).id;
    requireSoundRules(site);
    if (options.link && options.fault) throw new InputError('A fault can be switched on in the twin only.');
    const past = new TwinPast();
    let earlier: Source['kind'] | undefined;
    history = await openHistory(options.log ?? (await newLogFolder()), options.logOptions, (record) => {
      past.note(record);
      if (record.type === 'run' && record.source.kind !== 'desk') earlier = record.source.kind;
    });
    requireSameWorld(history, earlier, site, robot, options.link ? 'robot' : 'twin');
    return await start(options, history, past, robot);
  } catch (error) {
    await history?.log.close().catch(() => {});
    await options.link?.close();
    throw error;
  }
}
