import type { Berthed, Lanes, Wish } from '../../../adapters/ports/traffic.ts';
import { boxAround, type Capsule, disc, type Holding, holdingsNear } from '../../../safety/fleet/capsule.ts';
import { lineOf } from '../../../safety/fleet/grant.ts';
import { poseAlong } from '../../../safety/geometry/motion.ts';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { Leg, Terms } from '../../../safety/plan/terms.ts';
import type { Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import { BUFFER, SLACK, Trip } from './trip.ts';
import { Trips } from './trips.ts';

/** Half the width of what an arm is expected to handle, with its margin. */
const ARM_ROOM = 0.3;
/** With its turns and corners, a drive is expected to make this share of its top speed, and at least so many m/s. */
const MEAN_SPEED = { share: 0.6, least: 0.05 } as const;

/** What the traffic planner is told of the fleet. */
export interface Surveyor {
  holdings(robot: string): readonly Holding[];
  spaceOf(robot: string): readonly Capsule[];
  isStuck(robot: string): boolean;
  pause(robot: string, seconds: number): Promise<void>;
}

/** The room that a robot's arm will want, should it work from this pose. */
export function armRoom(robot: RobotSpec, pose: Pose): Capsule {
  return { ...disc(pose, ARM_ROOM), to: fromFrame(pose, [frontEdge(robot) + robot.arm.reach, 0]) };
}

/** Keeps each robot's drive and wishes, and tells its planner of the others'. It only ever asks: the authority grants all space. */
export class Traffic {
  readonly trips = new Trips();
  readonly #surveyor: Surveyor;
  /** The room for the arm of each robot that has arrived, until it goes on or its task ends. */
  readonly #armRooms = new Map<string, Capsule>();
  readonly #wishes = new Map<string, Wish>();
  readonly #firstWishes = new Map<string, Wish>();
  readonly #ranks = new Map<string, number>();
  #lastRank = 0;
  constructor(surveyor: Surveyor) {
    this.#surveyor = surveyor;
  }

  begin(robot: RobotSpec, terms: Terms): void {
    const radius = (terms.reserved?.[0]?.radius ?? 0) + SLACK.usual;
    const pose = poseAlong((terms.legs.at(-1) as Leg).motion, 1);
    const arm = armRoom(robot, pose);
    this.end(robot.id);
    this.#armRooms.set(robot.id, arm);
    const speed = Math.max(MEAN_SPEED.least, ...terms.legs.map((leg) => MEAN_SPEED.share * leg.speed));
    this.trips.add(new Trip(robot.id, lineOf(terms), radius, [disc(pose, radius), arm], speed));
  }

  /** With `isCutShort`, the robot is not where its trip was to end. */
  end(robot: string, isCutShort = false): void {
    if (!this.trips.of(robot)) return;
    this.trips.remove(robot);
    if (isCutShort) this.#armRooms.delete(robot);
    else this.trips.noteRest(robot);
  }

  /** The robot has no task any more. */
  forget(robot: string): void {
    for (const kept of [this.#armRooms, this.#wishes, this.#firstWishes, this.#ranks]) kept.delete(robot);
    this.trips.noteRest(robot);
  }

  /** The robots that this one is waiting for. */
  waitsFor(robot: string): string[] {
    const trip = this.trips.of(robot);
    if (trip) return trip.waitsFor === undefined ? [] : [trip.waitsFor];
    const wish = this.#firstWishes.get(robot) ?? this.#wishes.get(robot);
    return wish ? holdingsNear(wish.space, this.#berthed(robot), BUFFER).map((other) => other.robot) : [];
  }

  lanesOf(robot: string): Lanes {
    const post = (wishes: Map<string, Wish>, space: readonly Capsule[] | undefined, rank: number): void => {
      if (space) wishes.set(robot, { robot, space, box: boxAround(space), rank });
      else wishes.delete(robot);
    };
    return {
      holdings: () => this.#surveyor.holdings(robot),
      berthed: () => this.#berthed(robot),
      drives: (from) => this.trips.left(robot, from),
      drivesBehind: () => this.#behind(robot).flatMap(({ left }) => left),
      holdUps: () => this.trips.holdUps(),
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
    const behind = this.#behind(asker);
    return this.#surveyor.holdings(asker).map(({ robot, space: held }) => {
      const [arm, trip] = [this.#armRooms.get(robot), this.trips.of(robot)];
      const resting = arm ? [...held, arm] : held;
      const isStanding = trip && (behind.includes(trip) || this.trips.isHeldUp(robot));
      const space = trip ? [...trip.end, ...(isStanding ? held : [])] : resting;
      const approach = trip && !isStanding ? { metres: trip.line.length - trip.progress, held } : undefined;
      const [isStuck, isAtWork] = [this.#surveyor.isStuck(robot), arm !== undefined];
      return { robot, space, box: boxAround(space), isStuck, isAtWork, approach };
    });
  }

  #behind(robot: string): Trip[] {
    return this.trips.of(robot) ? [] : this.trips.behind(this.#surveyor.spaceOf(robot));
  }
}
