import { disc, spaceGap } from '../../safety/fleet/capsule.ts';
import { cartonMovedBy } from '../../safety/plan/terms.ts';
import type { Point } from '../../safety/schema/basics.ts';
import type { Carton, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Load, Snapshot, State } from '../../safety/schema/state.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { Grounding, type SavedGrounding } from './grounding/grounding.ts';
import { holdingOf, withHoldings } from './holdings.ts';
import { type Latch, reasonOf } from './latches.ts';
import type { Cell } from './occupancy.ts';
import { type RobotState, robotAfter, withoutCarton } from './robot-state.ts';
import { type SavedSite, SiteState } from './site-state.ts';
import { type Step, Steps } from './steps.ts';

export type SiteOf = (run: RecordOf<'run'>) => Site;

export interface SavedWorld {
  run: RecordOf<'run'>;
  focus: string;
  latestRules: number;
  open: [seq: number, Opened][];
  site: SavedSite;
  robots: RobotState[];
  steps: Step[];
  grounding: [robot: string, SavedGrounding][];
}

/** A proposal without an outcome, or a task without a result. */
export interface Opened {
  type: 'proposal' | 'intent';
  robot: string;
}

/** What all viewpoints on one log have in common. */
interface Common {
  /** The latest of any robot. */
  run: RecordOf<'run'>;
  /** The robot of the latest record. */
  focus: string;
  latestRules: number;
  open: Map<number, Opened>;
  shared: SiteState;
  robots: Map<string, RobotState>;
  groundings: Map<string, Grounding>;
  viewpoints: Map<string, World>;
  steps: Steps;
  siteOf: SiteOf;
}

/** In metres. What lies farther along a drive is the monitor's to see. */
const NEAR_A_CARTON = 3;
/** What people say of the site is for every robot to learn from. */
const FOR_ALL = new Set<LogRecord['type']>(['stocked', 'collected', 'reconcile']);

/**
 * What is believed of a site and its robots, as a function of the log alone. The running loop, a restart and the audit
 * all build it by applying the same records, so they cannot disagree. Where no robot is named, the one given to `of` is
 * meant, or else that of the latest record.
 */
export class World {
  readonly #common: Common;
  readonly #id: string | undefined;

  private constructor(common: Common, id?: string) {
    this.#common = common;
    this.#id = id;
  }

  /** Begins with a log's first record or, given `saved`, where that was taken. */
  static from(run: RecordOf<'run'>, siteOf: SiteOf, saved?: SavedWorld): World {
    const shared = new SiteState(siteOf(run), saved?.site);
    const first: RobotState = { run, latches: [], version: 0 };
    const robots = saved?.robots ?? [shared.site.fleet ? withHoldings(first, run, shared.site, () => []) : first];
    const steps = new Steps(saved?.steps);
    const world = new World({
      run,
      focus: saved?.focus ?? run.robot,
      latestRules: saved?.latestRules ?? run.authority,
      open: new Map(saved?.open),
      shared,
      robots: new Map(robots.map((robot) => [robot.run.robot, robot])),
      groundings: new Map(),
      viewpoints: new Map(),
      steps,
      siteOf,
    });
    for (const [id, learned] of saved?.grounding ?? []) world.of(id).grounding.resume(learned, steps);
    return world;
  }

  /** The same world, as one robot that has begun a run has it. */
  of(robot: string): World {
    const { viewpoints } = this.#common;
    const world = viewpoints.get(robot) ?? new World(this.#common, robot);
    viewpoints.set(robot, world);
    return world;
  }

  /** The robot's latest. */
  get run(): RecordOf<'run'> {
    return this.#own.run;
  }

  get version(): number {
    return this.#own.version;
  }

  /** The highest version of the rules that any run has used. */
  get latestRules(): number {
    return this.#common.latestRules;
  }

  /** Of all robots. */
  get open(): ReadonlyMap<number, Opened> {
    return this.#common.open;
  }

  /** Each robot learns for itself, and heeds only which cartons the others have found routine. */
  get grounding(): Grounding {
    const [{ groundings }, id] = [this.#common, this.run.robot];
    const peers = (): Grounding[] => this.of(id).others.map(({ run }) => this.of(run.robot).grounding);
    const grounding = groundings.get(id) ?? new Grounding(this.of(id), peers);
    groundings.set(id, grounding);
    return grounding;
  }

  /** The robots of a fleet other than this one. One that the site no longer lists holds no space. */
  get others(): RobotState[] {
    const { site, run } = this;
    return site.fleet ? site.robots.flatMap(({ id }) => (id !== run.robot && this.#robots.get(id)) || []) : [];
  }

  /** The robot that has a carton on its deck, or may have after an action that nobody has seen the end of. */
  carrierOf(carton: string): string | undefined {
    for (const [id, { load, unsettled }] of this.#robots)
      if (load?.id === carton || (unsettled && cartonMovedBy(unsettled.terms) === carton)) return id;
    return undefined;
  }

  get site(): Site {
    return this.#shared.site;
  }

  /** Every carton in the warehouse, the loads included. */
  get cartons(): ReadonlyMap<string, Carton> {
    return this.#shared.cartons;
  }

  get cells(): ReadonlyMap<string, Cell> {
    return this.#shared.cells;
  }

  /** Each robot that has begun a run, by its id. */
  get robots(): ReadonlyMap<string, RobotState> {
    return this.#robots;
  }

  get robot(): RobotSpec {
    return this.site.robots.find(({ id }) => id === this.run.robot) as RobotSpec;
  }

  get latches(): readonly Latch[] {
    return this.#own.latches;
  }

  get load(): Load | undefined {
    return this.#own.load;
  }

  get observation(): RecordOf<'observation'> | undefined {
    return this.#own.observation;
  }

  get unsettled(): RecordOf<'permit'> | undefined {
    return this.#own.unsettled;
  }

  get people(): Point[] {
    return this.observation?.people ?? [];
  }

  bookedLocation(carton: Carton): string | undefined {
    return this.#shared.bookedLocation(carton);
  }

  /** By location, the carton that the books put there. */
  booked(): Map<string, string> {
    const standing = this.#shared.standing(this.#loads);
    return new Map(
      standing.flatMap((carton) => {
        const location = this.bookedLocation(carton);
        return location === undefined ? [] : [[location, carton.id]];
      }),
    );
  }

  /** The state that the authority judges a robot's action against, with its readings of this moment. */
  state(readings: Snapshot): State {
    const { run, latches, load } = this.#own;
    const latch = reasonOf(latches);
    const braking = this.grounding.experience.braking(run.robot);
    return {
      version: this.version,
      robot: run.robot,
      abilities: run.abilities,
      readings,
      cartons: this.#shared.standing(this.#loads),
      occupied: this.#shared.occupied,
      ...(latch !== undefined && { latch }),
      ...(load && { load }),
      ...(braking !== undefined && { braking }),
      ...(this.site.fleet && { others: this.others.map(holdingOf) }),
    };
  }

  apply(record: LogRecord): void {
    const common = this.#common;
    // Only a run brings a robot in, so that no latch is lost under a name that nobody asks for.
    if (record.type === 'run' && !this.#robots.has(record.robot))
      this.#robots.set(record.robot, { run: record, latches: [], version: 0 });
    if (this.#robots.has(record.robot)) common.focus = record.robot;
    const [id, step] = [common.focus, common.steps.add(record)];
    const own = this.of(id);
    const affected = FOR_ALL.has(record.type) ? [...this.#robots.keys()] : [id];
    for (const each of affected) this.of(each).grounding.apply(record, step);
    const touched = affected.length > 1 ? this.#touchedBy(record, affected) : affected;
    const changes = own.#change(record);
    const after = robotAfter(own.#own, record);
    this.#robots.set(id, this.site.fleet ? withHoldings(after, record, this.site, () => own.others) : after);
    for (const each of changes > 0 ? touched : []) {
      const robot = this.#robots.get(each) as RobotState;
      const rest = record.type === 'reconcile' ? withoutCarton(robot, record.carton) : robot;
      this.#robots.set(each, { ...rest, version: robot.version + changes });
    }
  }

  /** Plain data that shares objects with the world, and so must be written out before the next record. */
  save(): SavedWorld {
    const { run, focus, latestRules, open, steps } = this.#common;
    return {
      run,
      focus,
      latestRules,
      open: [...open],
      site: this.#shared.save(),
      robots: [...this.#robots.values()],
      steps: steps.save(),
      grounding: [...this.#robots.keys()].map((id) => [id, this.of(id).grounding.save()]),
    };
  }

  /** The robots whose permits a report on a carton voids: those that hold it, or are near its old place or its new. */
  #touchedBy(record: LogRecord, robots: readonly string[]): string[] {
    const id = 'carton' in record && typeof record.carton === 'string' ? record.carton : '';
    const put = record.type === 'stocked' ? record.carton.pose : record.type === 'reconcile' && record.pose;
    const places = [this.cartons.get(id)?.pose, put].flatMap((pose) => (pose ? [disc(pose, NEAR_A_CARTON)] : []));
    const carrier = this.carrierOf(id);
    return robots.filter((each) => {
      const { space } = this.#robots.get(each) as RobotState;
      return each === carrier || !space || spaceGap(space, places) < 0;
    });
  }

  /** Takes one of this robot's records into what is shared, and gives the number of changes that void a permit. */
  #change(record: LogRecord): number {
    const common = this.#common;
    switch (record.type) {
      case 'run':
        if (record.site !== common.run.site) this.#shared.reload(common.siteOf(record), this.#loads);
        common.run = record;
        common.latestRules = Math.max(common.latestRules, record.authority);
        return 1;
      case 'observation': {
        // Where another robot's load is seen says nothing of where it will stand.
        const isOthers = ({ id }: { id: string }): boolean => (this.carrierOf(id) ?? record.robot) !== record.robot;
        const seen = this.site.fleet
          ? { ...record, cartons: record.cartons.filter((each) => !isOthers(each)) }
          : record;
        return Number(record.load?.id !== this.load?.id) + this.#shared.observe(seen);
      }
      case 'intent':
      case 'proposal':
        common.open.set(record.seq, { type: record.type, robot: this.run.robot });
        return 0;
      case 'outcome':
      case 'result':
        common.open.delete(record.type === 'outcome' ? record.proposal : record.task);
        return 0;
      case 'latch':
      case 'reset':
        return 1;
      case 'stocked':
        this.#shared.put(record.carton);
        return 1;
      case 'collected':
        this.#shared.remove(record.carton);
        return 1;
      case 'reconcile':
        this.#shared.reconcile(record);
        return 1;
      default:
        return 0;
    }
  }

  get #shared(): SiteState {
    return this.#common.shared;
  }

  get #robots(): Map<string, RobotState> {
    return this.#common.robots;
  }

  get #own(): RobotState {
    return this.#robots.get(this.#id ?? this.#common.focus) as RobotState;
  }

  get #loads(): string[] {
    return [...this.#robots.values()].flatMap(({ load }) => load?.id ?? []);
  }
}
