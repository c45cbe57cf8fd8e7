import type { Identity } from '../../safety/schema/basics.ts';
import type { Bay, Carton } from '../../safety/schema/site.ts';
import { grantOf } from '../context/grant.ts';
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
  const { cartons, load } = inside.journal.world;
  const all = { cartons: [...cartons.values()], bays: site.bays, load: load?.id };
  const { isWhole, grant } = inside.disclosure.view([role]);
  if (isWhole) return all;
  const canAskFor = (carton: Carton): boolean =>
    site.bays.some(
      ({ id: bay }) => grantOf(site, [role], { carton: carton.id, bay, sku: carton.sku }).shows?.(carton) ?? true,
    );
  const shown = (carton: Carton): Carton => (grant.fields.includes('sku') ? carton : { ...carton, sku: undefined });
  return { ...all, cartons: all.cartons.filter(canAskFor).map(shown), isGuarded: true };
}

/** The bay in which a carton stands. There it belongs to an order, and is stock no longer. */
export function bayOf(carton: Carton, { bays, load }: Pick<Inventory, 'bays' | 'load'>): Bay | undefined {
  return carton.id === load ? undefined : bays.find((bay) => isInBay(bay, carton));
}
