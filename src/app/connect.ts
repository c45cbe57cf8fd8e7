import type { Site } from '../../safety/schema/site.ts';
import { ThreadedLink } from '../control/thread/threaded-link.ts';
import { robotOf } from '../state/robots.ts';

export interface RosOptions {
  /** The rosbridge's ws:// or wss:// address. */
  url: string;
  site: { site: Site };
  /** The id of one of the site's robots. Default: the first. */
  robot?: string;
  /** A shipped name or a file. Default: `twin`. */
  profile?: string;
  /** The Authorization header. Default: PICKBRIDGE_ROS_AUTH. */
  authorization?: string;
  /** A PEM file of the authorities to trust. Default: PICKBRIDGE_ROS_CA, then Node's own. */
  caFile?: string;
  /** Only read. */
  shadow?: boolean;
}

export interface RosConnection {
  link: ThreadedLink;
  linkDetails: Record<string, string | number | boolean>;
  /** Which promises are weaker on this robot. */
  warnings: string[];
}

/** Connects to a ROS robot, in a control thread. Spread the result into the options of `openBridge`. */
export async function connectRos({ site, robot, ...address }: RosOptions): Promise<RosConnection> {
  const known = { robot: robotOf(site.site, robot), cartonIds: site.site.cartons.map(({ id }) => id) };
  const { link, description, warnings } = await ThreadedLink.open({ ...address, ...known });
  return { link, linkDetails: { ...description }, warnings };
}
