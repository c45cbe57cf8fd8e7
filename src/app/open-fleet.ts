import { InputError } from '../../adapters/input-error.ts';
import { printable } from '../../adapters/text.ts';
import { capsuleGap, disc } from '../../safety/fleet/capsule.ts';
import { standingRadius } from '../../safety/fleet/reservation.ts';
import { ASSUMED_FIT } from '../../safety/localization/doubt.ts';
import type { Site } from '../../safety/schema/site.ts';
import { SLACK } from '../planning/traffic/trip.ts';
import { requireSoundRules } from '../runtime/context/grant.ts';
import { Fleet } from '../runtime/fleet/fleet.ts';
import type { History } from '../runtime/history.ts';
import { listed } from '../state/describe.ts';
import { robotOf } from '../state/robots.ts';
import { historyFor } from './history.ts';
import type { BridgeOptions } from './options.ts';
import { beginRuns } from './robots.ts';

export interface FleetOptions extends Omit<BridgeOptions, 'robot' | 'link' | 'linkDetails'> {
  /** By id, every robot of the site as `connectRos` gives it. The fleet then owns them. Default: the twin. */
  links?: Record<string, Pick<BridgeOptions, 'link' | 'linkDetails'>>;
}

/** A robot that is not connected could be anywhere, so no space could be kept for it. */
export function requireAllLinked(site: Site, linked: readonly string[]): void {
  for (const id of linked) robotOf(site, id);
  const missing = site.robots.map(({ id }) => id).filter((id) => !linked.includes(id));
  if (missing.length > 0)
    throw new InputError(
      printable(
        `Every robot of the site has to be connected, and ${listed(missing)} is not. Connect it, or take it out of the site file.`,
      ),
    );
}

function requireRoomToStart({ robots }: Site): void {
  const discs = robots.map((robot) => disc(robot.pose, standingRadius(robot, undefined, ASSUMED_FIT)));
  for (const [index, own] of discs.entries()) {
    const other = discs.slice(0, index).findIndex((each) => capsuleGap(own, each) < 3 * SLACK.least);
    if (other < 0) continue;
    const needed = (own.radius + (discs[other]?.radius ?? 0) + 3 * SLACK.least).toFixed(2);
    throw new InputError(
      printable(
        `${robots[other]?.id} and ${robots[index]?.id} start too near each other. In a fleet their poses must be ${needed} m apart.`,
      ),
    );
  }
}

/** Opens the log for all robots of a site, takes up where it left off, and reads the world before anything can move. */
export async function openFleet(options: FleetOptions): Promise<Fleet> {
  const { links } = options;
  let history: History | undefined;
  try {
    const site = { ...options.site.site, fleet: true };
    requireSoundRules(site);
    requireRoomToStart(site);
    if (links) requireAllLinked(site, Object.keys(links));
    if (links && options.fault) throw new InputError('A fault can be switched on in the twin only.');
    history = await historyFor(site, robotOf(site).id, links ? 'robot' : 'twin', options);
    const robots = site.robots.map(({ id }) => ({ id, ...links?.[id] }));
    const fleet = new Fleet(await beginRuns({ ...options, site: { ...options.site, site } }, history, robots));
    await Promise.all(fleet.robots.map((bridge) => bridge.look())).catch(async (error: unknown) => {
      await fleet.close().catch(() => {});
      throw error;
    });
    return fleet;
  } catch (error) {
    await history?.log.close().catch(() => {});
    await Promise.all(Object.values(links ?? {}).map(({ link }) => link?.close()));
    throw error;
  }
}
