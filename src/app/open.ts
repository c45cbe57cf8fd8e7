import type { LoadedSite } from '../../adapters/files/site.ts';
import { InputError } from '../../adapters/input-error.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { TwinFault } from '../../adapters/twin/faults.ts';
import type { ThreadedLink } from '../control/thread/threaded-link.ts';
import { Bridge } from '../runtime/bridge.ts';
import { requireSoundRules } from '../runtime/context/grant.ts';
import type { History, HistoryOptions } from '../runtime/history.ts';
import type { Listener } from '../runtime/journal.ts';
import type { Approver } from '../runtime/loop.ts';
import { robotOf } from '../state/robots.ts';
import { historyFor } from './history.ts';
import { beginRuns, type RobotParts } from './robots.ts';

export interface BridgeOptions {
  site: Pick<LoadedSite, 'site' | 'twin'>;
  /** The id of one of the site's robots. Default: the first. */
  robot?: string;
  /** The log folder. An existing log is continued. Default: a new folder in the user's config folder. */
  log?: string;
  logOptions?: HistoryOptions;
  /** A connected robot, which the bridge then owns. Default: the twin. */
  link?: RobotLink | ThreadedLink;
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

/** Opens the log, takes up where it left off, and reads the world before anything can move. */
export async function openBridge(options: BridgeOptions): Promise<Bridge> {
  let history: History | undefined;
  try {
    const { site } = options.site;
    const robot = robotOf(site, options.robot).id;
    requireSoundRules(site);
    if (options.link && options.fault) throw new InputError('A fault can be switched on in the twin only.');
    history = await historyFor(site, robot, options.link ? 'robot' : 'twin', options);
    const [parts] = await beginRuns(options, history, [{ ...options, id: robot }]);
    const bridge = new Bridge(parts as RobotParts);
    await bridge.look().catch(async (error: unknown) => {
      await bridge.close().catch(() => {});
      throw error;
    });
    return bridge;
  } catch (error) {
    await history?.log.close().catch(() => {});
    await options.link?.close();
    throw error;
  }
}
