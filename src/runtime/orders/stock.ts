import type { Identity } from '../../../safety/schema/basics.ts';
import type { Bay, Carton, Rack } from '../../../safety/schema/site.ts';
import { isInBay } from '../../state/cartons.ts';
import type { Bridge } from '../bridge.ts';

/** The warehouse as someone who gives orders may know it. */
export interface Inventory {
  cartons: readonly Carton[];
  bays: readonly Bay[];
  racks?: Rack[];
  /** The carton on the deck. */
  load?: string;
  /** Whether the policy withholds cartons, so that no message may hint at a name. */
  isGuarded?: boolean;
  /** The cartons that other, unfinished lists name. They are no stock for a SKU. */
  reserved?: ReadonlySet<string>;
  /** In a fleet, those that another robot carries or has claimed. */
  spokenFor?: ReadonlySet<string | undefined>;
  /** Names that are to resolve although no carton here may bear them any more. */
  departed?: { ids: readonly string[]; skus: readonly string[] };
}

export function inventoryOf(
  { site, journal, disclosure }: Bridge,
  { role }: Identity,
  reserved: ReadonlySet<string>,
): Inventory {
  const isGuarded = !disclosure.view([role]).isWhole;
  return {
    cartons: disclosure.nameable(role),
    bays: site.bays,
    racks: site.racks,
    load: journal.world.load?.id,
    isGuarded,
    reserved,
    ...(site.fleet && {
      spokenFor: new Set(journal.world.others.flatMap(({ load, claim }) => [load?.id, claim?.carton])),
    }),
  };
}

/** The bay in which a carton stands. There it belongs to an order, and is stock no longer. */
export function bayOf(carton: Carton, { bays, load }: Pick<Inventory, 'bays' | 'load'>): Bay | undefined {
  return carton.id === load ? undefined : bays.find((bay) => isInBay(bay, carton));
}
