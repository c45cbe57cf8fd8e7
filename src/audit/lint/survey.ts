import { poseAlong } from '../../../safety/geometry/motion.ts';
import { length } from '../../../safety/geometry/plane.ts';
import { bodyShape, carryExtension } from '../../../safety/plan/body.ts';
import { courseOf } from '../../../safety/plan/course.ts';
import { approachOf } from '../../../safety/plan/stroke.ts';
import type { Pose, Role, Size } from '../../../safety/schema/basics.ts';
import type { Bay, Carton, RobotSpec, Site } from '../../../safety/schema/site.ts';
import type { Load } from '../../../safety/schema/state.ts';
import { deliveryFrom } from '../../planning/built-in/deliver.ts';
import { type BayDock, bayDocks, cartonDocks, type Docks } from '../../planning/built-in/docks.ts';
import { chiefObjection } from '../../planning/built-in/job.ts';
import { moveToOpenFloor } from '../../planning/built-in/manoeuvre.ts';
import { isInViolation, recoveryMove } from '../../planning/built-in/recovery.ts';
import type { Destination } from '../../planning/built-in/route.ts';
import { poseOf, type Situation, Surroundings } from '../../planning/built-in/surroundings.ts';
import { posesAt, thatFit } from '../../planning/built-in/vantage.ts';
import { assumedAt, firstState } from '../../state/assumed.ts';
import { atOnce, Floor } from './floor.ts';
import { type Narrow, Narrows } from './narrows.ts';

/** Why a robot cannot work at a carton or a bay. */
export interface Barrier {
  why: string;
  /** Whether the arm could do its work, if only the robot could get there. */
  hasDocks: boolean;

  narrow?: Narrow;
}

export type Access<D> = { dock: D; docks: D[] } | Barrier;

const MAX_MOVES_TO_GET_CLEAR = 12;
const MAX_PICK_POSES = 4;
/** Most cartons can be taken square, and then the other bearings need no look. */
const SQUARE_BEARINGS = 4;
/** Loads whose outlines reach this nearly as far share one flood, of the larger. */
const RADIUS_STEP = 0.05;

export function fitsIn(size: Size, room: Size): boolean {
  return Math.min(...size) <= Math.min(...room) && Math.max(...size) <= Math.max(...room);
}

/** Where the robot stands once it has got clear, as it would before its first route. Nothing if it cannot. */
function gotClear(first: Situation): Situation | undefined {
  let situation = first;
  for (let moves = 0; moves < MAX_MOVES_TO_GET_CLEAR; moves += 1) {
    const isViolating = isInViolation(situation);
    const move = isViolating ? atOnce(recoveryMove(situation)) : moveToOpenFloor(situation);
    const last = move && courseOf(move, poseOf(situation)).at(-1);
    if (!last) return isViolating ? undefined : situation;
    situation = { ...situation, state: assumedAt(situation.state, situation.robot, poseAlong(last.motion, 1)) };
  }
  return isInViolation(situation) ? undefined : situation;
}

/** What one robot can do on a site for one role, by the planner's own docks and routes. */
export class Survey {
  readonly situation: Situation;
  readonly #floor: Floor;
  readonly #loadedFloors = new Map<number, Floor>();
  readonly #openBays = new Map<string, boolean>();
  #narrows: Narrows | undefined;

  private constructor(situation: Situation) {
    this.situation = situation;
    this.#floor = new Floor(situation);
  }

  /** Nothing for a robot that cannot leave its start. */
  static of(site: Site, robot: RobotSpec, role: Role): Survey | undefined {
    const situation = gotClear({ site, robot, state: firstState(site, robot), identity: { name: 'lint', role } });
    return situation && new Survey(situation);
  }

  get narrows(): Narrows {
    this.#narrows ??= new Narrows(this.#floor);
    return this.#narrows;
  }

  carton(carton: Carton): Access<Destination> {
    const { docks } = atOnce(cartonDocks(this.situation, carton, SQUARE_BEARINGS));
    const dock = docks.find(({ pose }) => this.#floor.surelyReaches(pose));
    return dock ? { dock, docks } : this.#access(this.#floor, atOnce(cartonDocks(this.situation, carton)), carton);
  }

  /** Whether it can get to any of these bays or poses. */
  visit(targets: readonly (Bay | Pose)[], pose: Pose): Access<Destination> {
    const around = new Surroundings(this.situation, true);
    const docks = thatFit(
      around,
      targets.flatMap((target) => posesAt(around, target)),
    );
    if (docks.length === 0) return { why: 'it does not fit there with its clearance', hasDocks: false };
    return this.#access(this.#floor, { docks, objections: [] }, { pose, size: [0, 0] });
  }

  /** For a carton of this size, gripped in the middle of either side. */
  bay(bay: Bay, [long, short]: Size): Access<BayDock> {
    const tried = (size: Size): Access<BayDock> => {
      const load: Load = { id: 'a carton', size, grasp: [size[0] / 2, 0, 0] };
      const loaded = this.#holding(load);
      const isOnDeck = this.#radiusWith(load) <= this.#floor.around.shape.radius;
      return this.#access(isOnDeck ? this.#floor : new Floor(loaded), atOnce(bayDocks(loaded, bay, load)), bay);
    };
    const first = tried([short, long]);
    return 'dock' in first ? first : tried([long, short]);
  }

  /** Why a carton that can be picked from these docks could be taken to none of the bays, if so. */
  undeliverable(carton: Carton, docks: readonly Destination[], bays: readonly Bay[]): string | undefined {
    const bestOf = (all: readonly Destination[]): Destination[] =>
      all.toSorted((a, b) => a.penalty - b.penalty).slice(0, MAX_PICK_POSES);
    if (bestOf(docks).some(({ pose }) => this.#surelyDelivers(carton, pose, bays))) return undefined;
    const best = bestOf(atOnce(cartonDocks(this.situation, carton)).docks);
    let why: string | undefined;
    for (const bay of bays) {
      for (const { pose } of best) {
        const found = atOnce(deliveryFrom(this.situation, carton, pose, bay));
        if (typeof found !== 'string') return undefined;
        why ??= found;
      }
    }
    return why;
  }

  #surelyDelivers(carton: Carton, dock: Pose, bays: readonly Bay[]): boolean {
    const { load } = approachOf(this.situation.robot, dock, carton);
    const floor = this.#floorWith(load);
    if (!floor.surelyReaches(dock)) return false;
    const key = [...load.size, load.grasp[0], Math.abs(Math.sin(load.grasp[2]))]
      .map((value) => value.toFixed(2))
      .join();
    const isOpen =
      this.#openBays.get(key) ??
      bays.some((bay) => floor.reached(atOnce(bayDocks(this.#holding(load), bay, load)).docks) !== undefined);
    this.#openBays.set(key, isOpen);
    return isOpen;
  }

  #holding(load: Load): Situation {
    const { state, robot } = this.situation;
    return { ...this.situation, state: assumedAt({ ...state, load }, robot, poseOf(this.situation)) };
  }

  #radiusWith(load: Load): number {
    const { robot } = this.situation;
    return bodyShape(robot, load, carryExtension(robot, load)).radius;
  }

  /** A floor on which a robot with this load, or one that overhangs a little more, can go. */
  #floorWith(load: Load): Floor {
    const radius = this.#radiusWith(load);
    if (radius <= this.#floor.around.shape.radius) return this.#floor;
    const step = Math.ceil(radius / RADIUS_STEP);
    const known = this.#loadedFloors.get(step);
    if (known && known.around.shape.radius >= radius - 1e-6) return known;
    const floor = new Floor(this.#holding(load));
    this.#loadedFloors.set(step, floor);
    return floor;
  }

  #access<D extends Destination>(
    floor: Floor,
    { docks, objections }: Docks<D>,
    { pose, size }: Pick<Bay, 'pose' | 'size'>,
  ): Access<D> {
    const dock = floor.reached(docks);
    if (dock) return { dock, docks };
    const hasDocks = docks.length > 0;
    // Without a dock, a narrow aisle is to blame only if the thing stands in it and is otherwise within the arm's range.
    const isTooHigh = objections.some(({ rule }) => rule === 'state.height');
    const places = hasDocks ? docks.map((each) => each.pose) : isTooHigh ? [] : [pose];
    const range = hasDocks ? 0 : length(...size) / 2 + floor.around.shape.box.maxY;
    const narrow = places.map(([x, y]) => this.narrows.before([x, y], range)).find((each) => each !== undefined);
    const why = hasDocks
      ? 'no permitted route leads there'
      : (chiefObjection(objections) ?? 'there is no room for the robot beside it');
    return { why, hasDocks, narrow };
  }
}
