import { soundPose } from '../../safety/localization/doubt.ts';
import type { Point } from '../../safety/schema/basics.ts';
import type { Carton, Obstacle, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Load, Snapshot, State } from '../../safety/schema/state.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { afterSighting } from './cartons.ts';
import { Grounding } from './grounding/grounding.ts';
import { type Latch, latchesAfter, reasonOf } from './latches.ts';
import { type Cell, cellAt } from './occupancy.ts';

/**
 * What the picker believes, as a function of the log alone. The running loop, a restart and the audit all build it by
 * applying the same records, so they cannot disagree.
 */
export class World {
  run: RecordOf<'run'>;
  site: Site;
  version = 0;
  /** The highest version of the rules that any run has used. */
  latestRules: number;
  latches: readonly Latch[] = [];
  load: Load | undefined;
  observation: RecordOf<'observation'> | undefined;
  /** The last permit to move, until an observation with the robot's readings has shown what came of it. */
  unsettled: RecordOf<'permit'> | undefined;
  /** Proposals without an outcome, and tasks without a result. */
  readonly open = new Map<number, 'proposal' | 'intent'>();
  /** Every carton in the warehouse, the load included. */
  readonly cartons = new Map<string, Carton>();
  readonly cells = new Map<string, Cell>();
  readonly grounding = new Grounding(this);
  readonly #siteOf: (run: RecordOf<'run'>) => Site;
  // The authority indexes these lists, and knows them by identity.
  #standing: Carton[] | undefined;
  #occupied: Obstacle[] | undefined;

  constructor(first: RecordOf<'run'>, siteOf: (run: RecordOf<'run'>) => Site) {
    this.#siteOf = siteOf;
    this.run = first;
    this.latestRules = first.authority;
    this.site = siteOf(first);
    for (const carton of this.site.cartons) this.cartons.set(carton.id, carton);
  }

  get robot(): RobotSpec {
    return this.site.robots.find(({ id }) => id === this.run.robot) as RobotSpec;
  }

  get people(): Point[] {
    return this.observation?.people ?? [];
  }

  /** The state that the authority judges against, with the robot's readings of this moment. */
  state(readings: Snapshot): State {
    this.#standing ??= [...this.cartons.values()].filter(({ id }) => id !== this.load?.id);
    this.#occupied ??= [...this.cells.values()].map(({ obstacle }) => obstacle);
    const latch = reasonOf(this.latches);
    const braking = this.grounding.experience.braking(this.run.robot);
    return {
      version: this.version,
      robot: this.run.robot,
      abilities: this.run.abilities,
      readings,
      cartons: this.#standing,
      occupied: this.#occupied,
      ...(latch !== undefined && { latch }),
      ...(this.load && { load: this.load }),
      ...(braking !== undefined && { braking }),
    };
  }

  apply(record: LogRecord): void {
    this.grounding.apply(record);
    switch (record.type) {
      case 'run':
        this.#restart(record);
        break;
      case 'observation':
        this.#observe(record);
        break;
      case 'intent':
      case 'proposal':
        this.open.set(record.seq, record.type);
        break;
      case 'outcome':
        this.open.delete(record.proposal);
        break;
      case 'result':
        this.open.delete(record.task);
        break;
      case 'permit':
        if (record.terms.start) this.unsettled = record;
        break;
      case 'latch':
      case 'reset':
        this.latches = latchesAfter(this.latches, record);
        this.#changed();
        break;
      case 'stocked':
        this.cartons.set(record.carton.id, record.carton);
        this.#changed();
        break;
      case 'collected':
        this.cartons.delete(record.carton);
        this.#changed();
        break;
      case 'reconcile':
        this.#reconcile(record);
        break;
    }
  }

  #changed(): void {
    this.version += 1;
    this.#standing = undefined;
  }

  /** What the log has learned outranks the site file, except where someone has since edited the file's entry. */
  #restart(run: RecordOf<'run'>): void {
    const before = new Map(this.site.cartons.map((carton) => [carton.id, JSON.stringify(carton)]));
    if (run.site !== this.run.site) this.site = this.#siteOf(run);
    this.run = run;
    this.latestRules = Math.max(this.latestRules, run.authority);
    for (const carton of this.site.cartons) {
      if (before.get(carton.id) !== JSON.stringify(carton)) this.cartons.set(carton.id, carton);
      before.delete(carton.id);
    }
    for (const dropped of before.keys()) if (dropped !== this.load?.id) this.cartons.delete(dropped);
    this.#changed();
  }

  #reconcile({ carton: id, pose, elevation = 0 }: RecordOf<'reconcile'>): void {
    const carton = this.cartons.get(id);
    if (carton && pose) this.cartons.set(id, { ...carton, pose, elevation });
    else this.cartons.delete(id);
    if (this.load?.id === id) this.load = undefined;
    if (this.unsettled?.terms.stroke?.load?.id === id) this.unsettled = undefined;
    this.#changed();
  }

  #observe(observation: RecordOf<'observation'>): void {
    const { readings, load, setDown, occupied, cleared, at } = observation;
    this.observation = observation;
    if (readings.base && (readings.arm || !this.run.abilities.arm)) this.unsettled = undefined;
    if (load?.id !== this.load?.id) this.#changed();
    this.load = load;

    const released = setDown && this.cartons.get(setDown.id);
    if (released) this.cartons.set(released.id, { ...released, ...setDown });
    const base = soundPose(readings);
    for (const seen of observation.cartons) {
      const believed = this.cartons.get(seen.id);
      if (!base || (believed && seen.id === load?.id)) continue;
      const { carton, isNews } = afterSighting(believed, seen, base);
      this.cartons.set(carton.id, carton);
      if (isNews) this.#changed();
      else if (carton !== believed) this.#standing = undefined;
    }

    for (const index of cleared) this.cells.delete(String(index));
    for (const index of occupied) this.cells.set(String(index), cellAt(index, at));
    if (cleared.length + occupied.length > 0) this.#occupied = undefined;
  }
}
