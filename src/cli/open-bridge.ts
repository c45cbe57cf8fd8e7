import type { LoadedSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { didYouMean } from '../../adapters/text.ts';
import { TWIN_FAULTS, type TwinFault } from '../../adapters/twin/faults.ts';
import { openBridge } from '../app/open.ts';
import { type FleetOptions, openFleet } from '../app/open-fleet.ts';
import { ThreadedLink } from '../control/thread/threaded-link.ts';
import { parseWitnessUrl } from '../log/witness.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { Fleet } from '../runtime/fleet/fleet.ts';
import type { Listener } from '../runtime/journal.ts';
import { robotOf } from '../state/robots.ts';
import { type ConnectFlags, type Connection, connectionsOf } from './connections.ts';
import { FLEET_HEAP_GROWTH, limitHeapGrowth } from './heap.ts';
import { type KeptLog, keptLogFor } from './logs/kept-log.ts';
import { noteAddress } from './logs/robot-log.ts';
import { note } from './output.ts';

/** The flags that choose a robot and its log. */
export interface RobotFlags extends ConnectFlags {
  log?: string;
  witness?: string[];
  seed?: number;
  pace?: number;
  fault?: string;
  shadow?: boolean;
}

interface Linked {
  link: ThreadedLink;
  linkDetails: { url: string; profile: string };
}

export function faultNamed(name: string | undefined): TwinFault | undefined {
  const fault = TWIN_FAULTS.find((each) => each === name);
  if (fault || name === undefined) return fault;
  throw new InputError(
    `There is no fault "${name}".${didYouMean(name, TWIN_FAULTS)} The faults are ${TWIN_FAULTS.join(', ')}.`,
  );
}

/** The log that is kept for what these flags connect to. Nothing for the twin. */
export async function keptLog({ site }: LoadedSite, flags: RobotFlags): Promise<KeptLog | undefined> {
  const connections = connectionsOf(site, flags);
  if (connections.length === 0) return undefined;
  const { loadProfile } = await import('../../adapters/ros/profile.ts');
  const robots = connections.map(({ profile, ...rest }) => ({ ...rest, profile: loadProfile(profile).name }));
  return keptLogFor(site.name, robots, flags.fleet === true);
}

async function linkTo({ site }: LoadedSite, { robot, url, profile }: Connection, flags: RobotFlags): Promise<Linked> {
  const opened = await ThreadedLink.open({ url, profile, robot: robotOf(site, robot), shadow: flags.shadow });
  for (const warning of opened.warnings) note(`warning: ${flags.fleet ? `${robot}: ` : ''}${warning}`);
  return { link: opened.link, linkDetails: { ...opened.description } };
}

async function optionsOf(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<[FleetOptions, KeptLog?]> {
  const { seed, pace, shadow, log } = flags;
  const logOptions = {
    witnesses: flags.witness?.map(parseWitnessUrl),
    warn: (text: string) => note(`warning: ${text}`),
  };
  if (!flags.connect) return [{ site, log, logOptions, seed, pace, fault: faultNamed(flags.fault), shadow, onRecord }];
  const kept = log === undefined ? await keptLog(site, flags) : undefined;
  await kept?.requireNothingLeftElsewhere();
  return [{ site, log: log ?? kept?.dir, logOptions, shadow, onRecord }, kept];
}

export async function openBridgeFor(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<Bridge> {
  const [connection] = connectionsOf(site.site, flags);
  const [options, kept] = await optionsOf(site, flags, onRecord);
  const linked = connection && (await linkTo(site, connection, flags));
  const bridge = await openBridge({ ...options, robot: flags.robot, ...linked });
  if (!kept || !linked) return bridge;
  if (kept.movedFrom)
    note(
      `${bridge.robot.id} was last at ${kept.movedFrom}, and its log is continued. Another robot needs its own id or --log.`,
    );
  await noteAddress(kept.dir, linked.linkDetails).catch((error: Error) => note(`warning: ${error.message}`));
  return bridge;
}

async function openFleetFor(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<Fleet> {
  limitHeapGrowth(FLEET_HEAP_GROWTH);
  const connections = connectionsOf(site.site, flags);
  const [options] = await optionsOf(site, flags, onRecord);
  if (connections.length === 0) return openFleet(options);
  const links: Record<string, Linked> = {};
  for (const connection of connections) {
    try {
      links[connection.robot] = await linkTo(site, connection, flags);
    } catch (error) {
      await Promise.all(Object.values(links).map(({ link }) => link.close()));
      throw error instanceof InputError ? new InputError(`${connection.robot}: ${error.message}`) : error;
    }
  }
  return openFleet({ ...options, links });
}

export function openFor(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<Bridge | Fleet> {
  return flags.fleet ? openFleetFor(site, flags, onRecord) : openBridgeFor(site, flags, onRecord);
}
