import { soundPose } from '../../safety/localization/doubt.ts';
import type { Point } from '../../safety/schema/basics.ts';
import { type Carton, cartonSchema, type Obstacle, type Site } from '../../safety/schema/site.ts';
import { slotAt } from '../../safety/space/racks.ts';
import type { RecordOf } from '../log/records/record.ts';
import { afterSighting } from './cartons.ts';
import { type Cell, cellAt } from './occupancy.ts';

export interface SavedSite {
  cartons: Carton[];
  cells: [index: Point, seenAt: number][];
  misplaced?: [carton: string, location: string | null][];
}

const CARTON_KEYS = Object.keys(cartonSchema.shape);
/** The same whatever the order of its keys. */
const entryOf = (carton: Carton): string => JSON.stringify(carton, CARTON_KEYS);

/** What all robots of a site share: its file, its cartons and its occupied space. */
export class SiteState {
  site: Site;
  readonly #cartons = new Map<string, Carton>();
  readonly #cells = new Map<string, Cell>();
  /** The cartons that were only seen to be elsewhere, each with the location that the books still give it. */
  readonly #misplaced: Map<string, string | null>;
  // The authority indexes these lists, and knows them by identity.
  #standing: { cartons: Carton[]; without: string } | undefined;
  #occupied: Obstacle[] | undefined;

  constructor(site: Site, { cartons, cells, misplaced }: SavedSite = { cartons: site.cartons, cells: [] }) {
    this.site = site;
    this.#misplaced = new Map(misplaced);
    for (const carton of cartons) this.#cartons.set(carton.id, carton);
    for (const [index, seenAt] of cells) this.#cells.set(String(index), cellAt(index, seenAt));
  }

  /** Every carton in the warehouse, the loads included. */
  get cartons(): ReadonlyMap<string, Carton> {
    return this.#cartons;
  }

  get cells(): ReadonlyMap<string, Cell> {
    return this.#cells;
  }

  get occupied(): Obstacle[] {
    this.#occupied ??= [...this.#cells.values()].map(({ obstacle }) => obstacle);
    return this.#occupied;
  }

  /** The cartons that no robot carries. */
  standing(loads: readonly string[]): Carton[] {
    const without = JSON.stringify(loads);
    if (this.#standing?.without !== without) {
      this.#standing = { cartons: [...this.#cartons.values()].filter(({ id }) => !loads.includes(id)), without };
    }
    return this.#standing.cartons;
  }

  /** What the log has learned outranks the site file, except where someone has since edited the file's entry. */
  reload(site: Site, loads: readonly string[]): void {
    const before = new Map(this.site.cartons.map((carton) => [carton.id, entryOf(carton)]));
    this.site = site;
    for (const carton of site.cartons) {
      if (before.get(carton.id) !== entryOf(carton)) this.put(carton);
      before.delete(carton.id);
    }
    for (const dropped of before.keys()) if (!loads.includes(dropped)) this.remove(dropped);
  }

  /** Where the site file, a person's report or the robot's own place has last put it. A sighting does not change that. */
  bookedLocation(carton: Carton): string | undefined {
    const booked = this.#misplaced.get(carton.id);
    return booked === undefined ? slotAt(this.site, carton)?.id : (booked ?? undefined);
  }

  put(carton: Carton): void {
    this.#misplaced.delete(carton.id);
    this.#cartons.set(carton.id, carton);
    this.#standing = undefined;
  }

  remove(id: string): void {
    this.#cartons.delete(id);
    this.#misplaced.delete(id);
    this.#standing = undefined;
  }

  reconcile({ carton: id, pose, elevation = 0 }: RecordOf<'reconcile'>): void {
    const carton = this.#cartons.get(id);
    if (carton && pose) this.put({ ...carton, pose, elevation });
    else this.remove(id);
  }

  /** Gives the number of cartons that were not where or what they were believed to be. */
  observe({ readings, cartons, load, setDown, occupied, cleared, at }: RecordOf<'observation'>): number {
    const released = setDown && this.#cartons.get(setDown.id);
    if (released) this.put({ ...released, ...setDown });
    const base = soundPose(readings);
    let news = 0;
    for (const seen of cartons) {
      const believed = this.#cartons.get(seen.id);
      if (!base || (believed && seen.id === load?.id)) continue;
      const { carton, isNews } = afterSighting(believed, seen, base);
      if (carton !== believed) this.#sight(carton, believed);
      news += Number(isNews);
    }

    for (const index of cleared) this.#cells.delete(String(index));
    for (const index of occupied) this.#cells.set(String(index), cellAt(index, at));
    if (cleared.length + occupied.length > 0) this.#occupied = undefined;
    return news;
  }

  save(): SavedSite {
    return {
      cartons: [...this.#cartons.values()],
      cells: [...this.#cells.values()].map(({ index, seenAt }) => [index, seenAt]),
      ...(this.#misplaced.size > 0 && { misplaced: [...this.#misplaced] }),
    };
  }

  #sight(carton: Carton, believed: Carton | undefined): void {
    const booked = believed && this.bookedLocation(believed);
    this.put(carton);
    if (booked !== slotAt(this.site, carton)?.id) this.#misplaced.set(carton.id, booked ?? null);
  }
}
