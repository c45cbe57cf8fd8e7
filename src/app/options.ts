import type { LoadedSite } from '../../adapters/files/site.ts';
import type { RobotLink } from '../../adapters/ports/link.ts';
import type { TwinFault } from '../../adapters/twin/faults.ts';
import type { ThreadedLink } from '../control/thread/threaded-link.ts';
import type { HistoryOptions } from '../runtime/history.ts';
import type { Listener } from '../runtime/journal.ts';
import type { Approver } from '../runtime/loop.ts';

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
