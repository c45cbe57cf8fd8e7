import type { LoadedSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import { didYouMean } from '../../adapters/text.ts';
import { TWIN_FAULTS, type TwinFault } from '../../adapters/twin/faults.ts';
import { openBridge } from '../app/open.ts';
import { ThreadedLink } from '../control/thread/threaded-link.ts';
import type { Bridge } from '../runtime/bridge.ts';
import type { Listener } from '../runtime/journal.ts';
import { robotOf } from '../state/robots.ts';
import { noteAddress, robotLog } from './logs/robot-log.ts';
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

/** The log that is kept for the robot which these flags connect to. */
export async function keptLog({ site }: LoadedSite, url: string, flags: RobotFlags): ReturnType<typeof robotLog> {
  const { loadProfile } = await import('../../adapters/ros/profile.ts');
  const name = { site: site.name, robot: robotOf(site, flags.robot).id, profile: loadProfile(flags.profile).name };
  return robotLog(url, name);
}

export async function openBridgeFor(site: LoadedSite, flags: RobotFlags, onRecord: Listener): Promise<Bridge> {
  const { robot, seed, pace, shadow, connect: url, profile } = flags;
  if (url === undefined) {
    if (profile !== undefined) throw new InputError('--profile goes with --connect.');
    return openBridge({ site, robot, log: flags.log, seed, pace, fault: faultNamed(flags.fault), shadow, onRecord });
  }
  const kept = flags.log === undefined ? await keptLog(site, url, flags) : undefined;
  const spec = robotOf(site.site, robot);
  const { link, description, warnings } = await ThreadedLink.open({ url, profile, robot: spec, shadow });
  for (const warning of warnings) note(`warning: ${warning}`);
  const linkDetails = { ...description };
  const bridge = await openBridge({ site, robot, log: flags.log ?? kept?.dir, link, linkDetails, shadow, onRecord });
  if (!kept) return bridge;
  if (kept.movedFrom)
    note(
      `${spec.id} was last at ${kept.movedFrom}, and its log is continued. Another robot needs its own id or --log.`,
    );
  await noteAddress(kept.dir, description).catch((error: Error) => note(`warning: ${error.message}`));
  return bridge;
}
