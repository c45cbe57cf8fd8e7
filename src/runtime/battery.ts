import type { Move } from '../../adapters/ports/task.ts';
import { distance } from '../../safety/geometry/plane.ts';
import type { Pose } from '../../safety/schema/basics.ts';
import type { Place, Site } from '../../safety/schema/site.ts';
import type { Snapshot } from '../../safety/schema/state.ts';
import { bayNamed } from '../../safety/space/racks.ts';
import { topSpeed } from '../../safety/space/site-regions.ts';
import type { World } from '../state/world.ts';

/** A job is reckoned at this many times its straight lines at top speed, and these seconds for the arm and for waits. */
const RECKONING = { detour: 4, seconds: 120 } as const;
/** A battery reports seldom, but a reading that is older than this many seconds is none. */
const MAX_AGE = 30;

/** How the reason begins if a job is turned down for its charge. */
export const LOW_BATTERY = 'the battery is at';

const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function chargersOf({ places = [] }: Site): Place[] {
  return places.filter(({ charger }) => charger);
}

/** The charge that a move takes, with the way to a charger after it and the reserve. 0 for a robot without a battery. */
export function chargeNeeded({ site, robot, cartons }: World, from: Pose, { carton, bay }: Move): number {
  if (!robot.battery) return 0;
  const [first, second] = [cartons.get(carton)?.pose ?? from, bayNamed(site, bay)?.pose ?? from];
  const toChargers = chargersOf(site).map(({ pose }) => distance(second, pose));
  const metres =
    distance(from, first) + distance(first, second) + (toChargers.length > 0 ? Math.min(...toChargers) : 0);
  const seconds = RECKONING.seconds + (RECKONING.detour * metres) / topSpeed(site, robot.id);
  return robot.battery.reserve + seconds / robot.battery.runtime;
}

export function chargeIn({ battery }: Snapshot, now: number): number | undefined {
  return battery && now - battery.at <= MAX_AGE ? battery.charge : undefined;
}

/** Why the battery will not do for a move. A load that is on the deck is always taken on. */
export function lackOfCharge(world: World, readings: Snapshot, now: number, task: Move): string | undefined {
  if (!world.robot.battery || world.load) return undefined;
  const [charge, needed] = [
    chargeIn(readings, now),
    chargeNeeded(world, readings.base?.pose ?? world.robot.pose, task),
  ];
  if (charge === undefined) return 'the robot does not report its battery';
  return charge >= needed
    ? undefined
    : `${LOW_BATTERY} ${percent(charge)}, and this job needs ${percent(needed)} with the reserve`;
}

/** A robot of a fleet sets off for a charger this far above its reserve. */
export const LOW_WITHIN = 0.1;

export function isBatteryLow({ robot }: World, readings: Snapshot, now: number): boolean {
  const charge = chargeIn(readings, now) ?? 1;
  return robot.battery !== undefined && !readings.battery?.isCharging && charge < robot.battery.reserve + LOW_WITHIN;
}
