import { existsSync } from 'node:fs';
import { InputError } from '../../../adapters/input-error.ts';
import { editOffline } from '../../runtime/offline-edit.ts';
import type { World } from '../../state/world.ts';
import { folderName, inLogs } from './folders.ts';
import { type RobotName, robotLog } from './robot-log.ts';

export interface KeptLog {
  dir: string;
  /** The robot's earlier address, if that led elsewhere. */
  movedFrom?: string;
  /** A latch or a load must not be forgotten by running a robot alone in place of with its fleet, or the reverse. */
  requireNothingLeftElsewhere(): Promise<void>;
}

type Reached = Omit<RobotName, 'site'> & { url: string };

/** The profiles tell `sim` from the robots that it stood in for. */
function fleetLog(site: string, robots: readonly Reached[]): string {
  const isSim = robots.every(({ profile }) => profile.startsWith('twin'));
  return inLogs(`${folderName(site, site)}.fleet${isSim ? '-sim' : ''}`);
}

async function requireClear(dir: string, robot: string): Promise<void> {
  const check = ({ robots }: World): undefined => {
    const { latches = [], load } = robots.get(robot) ?? {};
    const left = latches.length > 0 ? 'is latched' : load && `carries ${load.id}`;
    const how = latches.length > 0 ? 'reset' : 'reconcile';
    if (left) throw new InputError(`${robot} ${left} in another log. First use "pickbridge ${how} --log ${dir}".`);
  };
  if (existsSync(dir)) await editOffline(dir, check);
}

export async function keptLogFor(site: string, robots: readonly Reached[], isFleet: boolean): Promise<KeptLog> {
  const ownLogs = await Promise.all(robots.map(({ url, ...name }) => robotLog(url, { site, ...name })));
  const shared = fleetLog(site, robots);
  return {
    ...(isFleet ? { dir: shared } : (ownLogs[0] as { dir: string })),
    async requireNothingLeftElsewhere() {
      for (const [index, { robot }] of robots.entries())
        await requireClear(isFleet ? (ownLogs[index]?.dir as string) : shared, robot);
    },
  };
}
