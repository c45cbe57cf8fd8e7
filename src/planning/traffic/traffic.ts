import type { Berthed, Lanes, Wish } from '../../../adapters/ports/traffic.ts';
import {
  boxAround,
  type Capsule,
  capsuleGap,
  disc,
  type Holding,
  holdingsNear,
} from '../../../safety/fleet/capsule.ts';
import type { CentreLine } from '../../../safety/fleet/centre-line.ts';
import { lineOf } from '../../../safety/fleet/grant.ts';
import { poseAlong } from '../../../safety/geometry/motion.ts';
import { distance, fromFrame, overlaps } from '../../../safety/geometry/plane.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { Leg, Terms } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import { BUFFER, SLACK, Trip } from './trip.ts';

/** Half the width of what an arm is expected to handle, with its margin. */
const ARM_ROOM = 0.3;
/** Two lines meet head on if the cosine between them is below this. */
const HEAD_ON = -0.3;
/** A robot that gets to a place this many metres before another is out of its way by then. */
const HEAD_START = 8;
/** Seconds for which a trip waits for a robot that is not under way, and for any. */
const PATIENCE = { standing: 3, any: 90 } as const;

/** What the traffic planner is told of the fleet. */
export interface Surveyor {
  holdings(robot: string): readonly Holding[];
  isStuck(robot: string): boolean;
  pause(robot: string, seconds: number): Promise<void>;
}

/** The room that a robot's arm will want, should it work from this pose. */
export function armRoom(robot: RobotSpec, pose: Pose): Capsule {
  return { ...disc(pose, ARM_ROOM), to: fromFrame(pose, [frontEdge(robot) + robot.arm.reach, 0]) };
}

const cosineOf = (a: Capsule, b: Capsule): number =>
  ((a.to[0] - a.from[0]) * (b.to[0] - b.from[0]) + (a.to[1] - a.from[1]) * (b.to[1] - b.from[1])) /
  (distance(a.from, a.to) * distance(b.from, b.to));

/** Decides who goes first and who gives way. It only ever asks: the authority grants all space. */
export class Traffic {
  readonly #surveyor: Surveyor;
  /** The earliest first. */
  readonly #trips = new Map<string, Trip>();
  /** The room for the arm of each robot that has arrived, until it goes on or its task ends. */
  readonly #armRooms = new Map<string, Capsule>();
  readonly #wishes = new Map<string, Wish>();
  readonly #firstWishes = new Map<string, Wish>();
  readonly #ranks = new Map<string, number>();
  readonly #stalled = new WeakMap<Trip, { progress: number; since: number }>();
  #lastRank = 0;

  constructor(surveyor: Surveyor) {
    this.#surveyor = surveyor;
  }

  tripOf(robot: string): Trip | undefined {
    return this.#trips.get(robot);
  }

  begin(robot: RobotSpec, terms: Terms): void {
    const radius = (terms.reserved?.[0]?.radius ?? 0) + SLACK.usual;
    const pose = poseAlong((terms.legs.at(-1) as Leg).motion, 1);
    const arm = armRoom(robot, pose);
    this.end(robot.id);
    this.#armRooms.set(robot.id, arm);
    this.#trips.set(
      robot.id,
      new Trip(robot.id, lineOf(terms), radius, [disc(pose, radius), arm], this.#trips.values()),
    );
  }

  /** With `isCutShort`, the robot is not where its trip was to end. */
  end(robot: string, isCutShort = false): void {
    const trip = this.#trips.get(robot);
    if (!trip) return;
    trip.isOver = true;
    this.#trips.delete(robot);
    if (isCutShort) this.#armRooms.delete(robot);
  }

  /** The robot has no task any more. */
  forget(robot: string): void {
    for (const kept of [this.#armRooms, this.#wishes, this.#firstWishes, this.#ranks]) kept.delete(robot);
  }

  /** The robots that this one is waiting for. */
  waitsFor(robot: string): string[] {
    const trip = this.#trips.get(robot);
    if (trip) return trip.waitsFor === undefined ? [] : [trip.waitsFor];
    const wish = this.#firstWishes.get(robot) ?? this.#wishes.get(robot);
    return wish ? holdingsNear(wish.space, this.#berthed(robot), BUFFER).map((other) => other.robot) : [];
  }

  /** Why a trip should be ended, so that its planner can look for another way. */
  hopeless(trip: Trip, now: number): string | undefined {
    const last = this.#stalled.get(trip);
    const { waitsFor, progress } = trip;
    if (!last || waitsFor === undefined || progress > last.progress + SLACK.least) {
      this.#stalled.set(trip, { progress, since: now });
      return undefined;
    }
    const isInVain = !this.#trips.has(waitsFor) || this.#isLastOfACircle(trip);
    return now - last.since > PATIENCE[isInVain ? 'standing' : 'any'] ? `${waitsFor} stays in the way` : undefined;
  }

  lanesOf(robot: string): Lanes {
    const post = (wishes: Map<string, Wish>, space: readonly Capsule[] | undefined, rank: number): void => {
      if (space) wishes.set(robot, { robot, space, box: boxAround(space), rank });
      else wishes.delete(robot);
    };
    return {
      holdings: () => this.#surveyor.holdings(robot),
      berthed: () => this.#berthed(robot),
      drives: (against) => this.#drives(robot, against),
      olderWishes: () =>
        [...this.#wishes.values(), ...this.#firstWishes.values()].filter(
          (wish) => wish.robot !== robot && wish.rank < (this.#ranks.get(robot) ?? Infinity),
        ),
      wish: (space) => {
        // A robot that wants to go on has no more use for its arm here.
        if (space) this.#armRooms.delete(robot);
        if (space && !this.#ranks.has(robot)) this.#ranks.set(robot, ++this.#lastRank);
        post(this.#wishes, space, this.#ranks.get(robot) ?? 0);
      },
      wishFirst: (space, before = 0) => post(this.#firstWishes, space, before - 1e-3),
      arrived: () => this.#ranks.delete(robot),
      pause: (seconds) => this.#surveyor.pause(robot, seconds),
    };
  }

  #berthed(asker: string): Berthed[] {
    return this.#surveyor.holdings(asker).map(({ robot, space: held }) => {
      const arm = this.#armRooms.get(robot);
      const space = this.#trips.get(robot)?.end ?? (arm ? [...held, arm] : held);
      return { robot, space, box: boxAround(space), isStuck: this.#surveyor.isStuck(robot) };
    });
  }

  #drives(asker: string, against: CentreLine | undefined): Capsule[] {
    const trips = [...this.#trips.values()].filter(({ robot }) => robot !== asker);
    if (!against) return trips.flatMap(({ left }) => left);
    const box = boxAround(against.pieces);
    return trips.flatMap(({ line, left, progress, radius }) => {
      if (!overlaps(box, boxAround(left))) return [];
      const pieces = line.pieces.filter(({ end }) => end > progress);
      const isMet = pieces.some((theirs) =>
        against.pieces.some(
          (ours) =>
            theirs.end - progress + HEAD_START > ours.start &&
            cosineOf(ours, theirs) < HEAD_ON &&
            capsuleGap(ours, theirs) < 2 * radius + BUFFER,
        ),
      );
      return isMet ? left : [];
    });
  }

  /** Only a drive that was cut short, or that another planner proposed, can close a circle of trips that wait. */
  #isLastOfACircle(trip: Trip): boolean {
    const order = [...this.#trips.values()];
    let next = this.#trips.get(trip.waitsFor ?? '');
    for (let hops = 0; next && hops < order.length; hops += 1) {
      if (next === trip) return true;
      if (order.indexOf(next) > order.indexOf(trip)) return false;
      next = this.#trips.get(next.waitsFor ?? '');
    }
    return false;
  }
}
