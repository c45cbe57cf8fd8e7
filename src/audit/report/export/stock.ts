import { soundPose } from '../../../../safety/localization/doubt.ts';
import type { Carton } from '../../../../safety/schema/site.ts';
import { slotAt } from '../../../../safety/space/racks.ts';
import type { LogRecord } from '../../../log/records/record.ts';
import { isInBay } from '../../../state/cartons.ts';
import type { World } from '../../../state/world.ts';
import type { AuditPass } from '../../pass.ts';
import { csvRow } from './csv.ts';

interface Receipt {
  record: number;
  time: string;
  source: 'site' | 'stocked' | 'reconciled' | 'seen' | 'placed' | 'picked' | 'not found';
}

const HEADINGS = 'carton sku location mass length width height booked bay x y yaw elevation source record time'.split(
  ' ',
);

/** The cartons of which a record tells, each with how. */
function toldIn(record: LogRecord, { load }: World): [string, Receipt['source']][] {
  switch (record.type) {
    case 'stocked':
      return [[record.carton.id, 'stocked']];
    case 'reconcile':
      return [[record.carton, 'reconciled']];
    case 'observation': {
      const seen = soundPose(record.readings) ? record.cartons.filter(({ id }) => id !== load?.id) : [];
      const told = seen.map(({ id }): [string, Receipt['source']] => [id, 'seen']);
      if (record.load && record.load.id !== load?.id) told.push([record.load.id, 'picked']);
      return record.setDown ? [...told, [record.setDown.id, 'placed']] : told;
    }
    case 'result':
      return (record.discrepancies ?? []).flatMap(({ expected }) =>
        expected === null ? [] : [[expected, 'not found']],
      );
    default:
      return [];
  }
}

/** Follows a log to its end, and then gives the stock as it is believed, with the record behind each line. */
export class StockTaker implements AuditPass {
  readonly family = 'stock';
  /** Each with the belief that it vouches for, which an edit of the site file may replace. */
  readonly #receipts = new Map<string, Receipt & { carton?: Carton }>();
  #latest: string[] = [];
  #world: World | undefined;

  record(record: LogRecord, { world }: { world: World }): void {
    this.finish({ world });
    const told = toldIn(record, world).filter(([id, source]) => source !== 'not found' || this.#isWhereBooked(id));
    for (const [id, source] of told) this.#receipts.set(id, { record: record.seq, time: record.time, source });
    this.#latest = told.map(([id]) => id);
  }

  finish({ world }: { world: World }): void {
    this.#world = world;
    for (const id of this.#latest) Object.assign(this.#receipts.get(id) ?? {}, { carton: world.cartons.get(id) });
  }

  get count(): number {
    return this.#world?.cartons.size ?? 0;
  }

  csv(integrity: string): string {
    const world = this.#world;
    const rows = world ? [...world.cartons.values()].map((carton) => [...this.#cells(world, carton), integrity]) : [];
    return `\uFEFF${[[...HEADINGS, 'log_integrity'], ...rows].map(csvRow).join('')}`;
  }

  /** One that was seen elsewhere is known by that sighting. */
  #isWhereBooked(id: string): boolean {
    const carton = this.#world?.cartons.get(id);
    return !!this.#world && !!carton && this.#world.bookedLocation(carton) === slotAt(this.#world.site, carton)?.id;
  }

  #cells(world: World, carton: Carton): (string | number | undefined)[] {
    const { id, sku, mass, size, height, pose, elevation } = carton;
    const known = this.#receipts.get(id);
    const { source, record, time } =
      known?.carton === carton ? known : { source: 'site', record: world.run.seq, time: world.run.time };
    const isCarried = [...world.robots.values()].some(({ load }) => load?.id === id);
    const [location, booked] = isCarried ? [] : [slotAt(world.site, carton)?.id, world.bookedLocation(carton)];
    const place = isCarried
      ? Array(5).fill(undefined)
      : [world.site.bays.find((bay) => isInBay(bay, carton))?.id, ...pose, elevation];
    return [id, sku, location, mass, ...size, height, booked, ...place, source, record, time];
  }
}
