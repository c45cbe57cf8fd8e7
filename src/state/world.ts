import type { Point } from '../../safety/schema/basics.ts';
import type { Carton, RobotSpec, Site } from '../../safety/schema/site.ts';
import type { Load, Snapshot, State } from '../../safety/schema/state.ts';
import type { LogRecord, RecordOf } from '../log/records/record.ts';
import { Grounding, type SavedGrounding } from './grounding/grounding.ts';
import { type Latch, reasonOf } from './latches.ts';
import type { Cell } from './occupancy.ts';
import { type RobotState, robotAfter, withoutCarton } from './robot-state.ts';
import { type SavedSite, SiteState } from './site-state.ts';
import { type Step, Steps } from './steps.ts';

export type SiteOf = (run: RecordOf<'run'>) => Site;

export interface SavedWorld {
  run: RecordOf<'run'>;
  version: number;
  latestRules: number;
  open: [seq: number, type: 'proposal' | 'intent'][];
  site: SavedSite;
  robots: RobotState[];
  steps: Step[];
  grounding: SavedGrounding;
}

/**
 * What is believed of a site and its robots, as a function of the log alone. The running loop, a restart and the audit
 * all build it by applying the same records, so they cannot disagree. Where no robot is named, that of `run` is meant.
 */
export class World {
  /** The latest. */
  run: RecordOf<'run'>;
  /** Counts the changes to the cartons, and to any robot's load and latches. */
  version: number;
  /** The highest version of the rules that any run has used. */
  latestRules: number;
  /** Proposals without an outcome, and tasks without a result. */
  readonly open: Map<number, 'proposal' | 'intent'>;
  readonly grounding = new Grounding(this);
  readonly #shared: SiteState;
  readonly #robots: Map<string, RobotState>;
  readonly #steps: Steps;
  readonly #siteOf: SiteOf;

  /** Begins with a log's first record or, given `saved`, where that was taken. */
  constructor(run: RecordOf<'run'>, siteOf: SiteOf, saved?: SavedWorld) {
    this.#siteOf = siteOf;
    this.run = run;
    this.version = saved?.version ?? 0;
    this.latestRules = saved?.latestRules ?? run.authority;
    this.open = new Map(saved?.open);
    this.#shared = new SiteState(siteOf(run), saved?.site);
    this.#robots = new Map((saved?.robots ?? [{ run, latches: [] }]).map((robot) => [robot.run.robot, robot]));
    this.#steps = new Steps(saved?.steps);
    if (saved) this.grounding.resume(saved.grounding, this.#steps);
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
  state(readings: Snapshot, { run, latches, load }: RobotState = this.#own): State {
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
    };
  }

  apply(record: LogRecord): void {
    this.grounding.apply(record, this.#steps.add(record));
    // Only a run brings a robot in, so that no latch is lost under a name that nobody asks for.
    const before = this.#robots.get(record.robot) ?? (record.type === 'run' ? { run: record, latches: [] } : this.#own);
    this.#robots.set(before.run.robot, robotAfter(before, record));
    switch (record.type) {
      case 'run':
        this.#shared.reload(record.site === this.run.site ? this.site : this.#siteOf(record), this.#loads);
        this.run = record;
        this.latestRules = Math.max(this.latestRules, record.authority);
        this.version += 1;
        break;
      case 'observation':
        this.version += Number(record.load?.id !== before.load?.id) + this.#shared.observe(record);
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
      case 'latch':
      case 'reset':
        this.version += 1;
        break;
      case 'stocked':
        this.#shared.put(record.carton);
        this.version += 1;
        break;
      case 'collected':
        this.#shared.remove(record.carton);
        this.version += 1;
        break;
      case 'reconcile':
        this.#shared.reconcile(record);
        for (const [id, robot] of this.#robots) this.#robots.set(id, withoutCarton(robot, record.carton));
        this.version += 1;
        break;
    }
  }

  /** Plain data that shares objects with the world, and so must be written out before the next record. */
  save(): SavedWorld {
    return {
      run: this.run,
      version: this.version,
      latestRules: this.latestRules,
      open: [...this.open],
      site: this.#shared.save(),
      robots: [...this.#robots.values()],
      steps: this.#steps.save(),
      grounding: this.grounding.save(),
    };
  }

  get #own(): RobotState {
    return this.#robots.get(this.run.robot) as RobotState;
  }

  get #loads(): string[] {
    return [...this.#robots.values()].flatMap(({ load }) => load?.id ?? []);
  }
}
