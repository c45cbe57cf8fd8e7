import type { Identity } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import type { Bridge } from '../loop/bridge.ts';
import { isInBay } from '../world/cartons.ts';

/** The warehouse as someone who gives orders may know it. */
export interface Inventory {
  cartons: readonly Carton[];
  bays: readonly Bay[];
  /** The carton on the deck. */
  load?: string;
  /** Whether the policy withholds cartons, so that no message may hint at a name. */
  isGuarded?: boolean;
}

export function inventoryOf({ site, inside }: Bridge, { role }: Identity): Inventory {
  const { disclosure, journal } = inside;
  const isGuarded = !disclosure.view([role]).isWhole;
  return { cartons: disclosure.nameable(role), bays: site.bays, load: journal.world.load?.id, isGuarded };
}

/** The bay in which a carton stands. There it belongs to an order, and is stock no longer. */
export function bayOf(carton: Carton, { bays, load }: Pick<Inventory, 'bays' | 'load'>): Bay | undefined {
  return carton.id === load ? undefined : bays.find((bay) => isInBay(bay, carton));
}
