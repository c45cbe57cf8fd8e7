import { InputError } from '../../adapters/input-error.ts';
import type { Site } from '../../safety/schema/site.ts';
import { requireAllLinked } from '../app/open-fleet.ts';
import { robotOf } from '../state/robots.ts';

export interface ConnectFlags {
  fleet?: boolean;
  robot?: string;
  connect?: string[];
  profile?: string[];
}

export interface Connection {
  robot: string;
  url: string;
  profile: string | undefined;
}

/** ROBOT=VALUE, as a map. An address may hold `=` too, but only after `://`. */
function byRobot(site: Site, option: string, given: readonly string[]): Map<string | undefined, string> {
  const values = new Map<string | undefined, string>();
  for (const text of given) {
    const [, name, value = text] = /^((?:(?!:\/\/)[^=])+)=(.*)$/s.exec(text) ?? [];
    const robot = name && robotOf(site, name).id;
    if (values.has(robot)) throw new InputError(`${option} is given twice${robot ? ` for ${robot}` : ''}.`);
    values.set(robot, value);
  }
  return values;
}

/** The robots that the flags connect to. None means the twin. */
export function connectionsOf(site: Site, { fleet, robot, connect = [], profile = [] }: ConnectFlags): Connection[] {
  if (connect.length === 0) {
    if (profile.length > 0) throw new InputError('--profile goes with --connect.');
    return [];
  }
  const urls = byRobot(site, '--connect', connect);
  if (!fleet) {
    if (!urls.has(undefined) || urls.size > 1) throw new InputError('--connect ROBOT=URL goes with --fleet.');
    return [{ robot: robotOf(site, robot).id, url: connect[0] as string, profile: profile.at(-1) }];
  }
  if (urls.has(undefined)) throw new InputError('With --fleet, give --connect ROBOT=URL once for each robot.');
  requireAllLinked(site, [...urls.keys()] as string[]);
  if (new Set(urls.values()).size < urls.size) throw new InputError('--connect gives two robots the same address.');
  const profiles = byRobot(site, '--profile', profile);
  return site.robots.map(({ id }) => ({
    robot: id,
    url: urls.get(id) as string,
    profile: profiles.get(id) ?? profiles.get(undefined),
  }));
}
