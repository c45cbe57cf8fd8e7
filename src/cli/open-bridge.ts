import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { LoadedSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { didYouMean } from '../../adapters/text.ts';
import { TWIN_FAULTS, type TwinFault } from '../../adapters/twin/faults.ts';
import { homeFolder } from '../home.ts';
import type { Bridge } from '../loop/bridge.ts';
import type { Listener } from '../loop/journal.ts';
import { openBridge } from '../loop/open.ts';
import { robotOf } from '../world/robots.ts';
import { note } from './output.ts';

/** The flags that choose a robot and its log. */
export interface RobotFlags {
  robot?: string;
  log?: string;
  seed?: number;
  pace?: number;
  fault?: string;
  connect?: string;
  profile?: string;
  shadow?: boolean;
}

export function faultNamed(name: string | undefined): TwinFault | undefined {
  const fault = TWIN_FAULTS.find((each) => each === name);
  if (fault || name === undefined) return fault;
  throw new InputError(
    `There is no fault "${name}".${didYouMean(name, TWIN_FAULTS)} The faults are ${TWIN_FAULTS.join(', ')}.`,
  );
}

/** A real robot keeps one log, so that its latch and its load are never forgotten by starting afresh. */
export function lastingLogFolder(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url) throw new InputError('--connect needs an address such as ws://robot:9090.');
  const digest = createHash('sha256')
    .update(url.host + url.pathname)
    .digest('hex')
    .slice(0, 8);
  return join(homeFolder(), 'logs', `${url.host.replace(/[^\w.-]/g, '_').slice(0, 80)}-${digest}`);
}

export async function openBridgeFor(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<Bridge> {
  const { robot, seed, pace, shadow, connect: url, profile } = flags;
  if (url === undefined) {
    if (profile !== undefined) throw new InputError('--profile goes with --connect.');
    return openBridge({ site, robot, log: flags.log, seed, pace, fault: faultNamed(flags.fault), shadow, onRecord });
  }
  const { connectRos } = await import('../../adapters/ros/connect.ts');
  const link = await connectRos({ url, profile, robot: robotOf(site.site, robot), shadow });
  for (const warning of link.warnings) note(`warning: ${warning}`);
  return openBridge({
    site,
    robot,
    log: flags.log ?? lastingLogFolder(url),
    link,
    linkDetails: { ...link.description },
    shadow,
    onRecord,
  });
}
