import type { Berthed, Lanes, Wish } from '../../../adapters/ports/traffic.ts';
import { boxAround, type Capsule, disc, type Holding, holdingsNear, spaceGap } from '../../../safety/fleet/capsule.ts';
import { lineOf, type Stretch } from '../../../safety/fleet/grant.ts';
import { poseAlong } from '../../../safety/geometry/motion.ts';
import { distance, fromFrame, grow, nearestOnEdge, overlaps } from '../../../safety/geometry/plane.ts';
import { frontEdge } from '../../../safety/plan/body.ts';
import type { Leg, Terms } from '../../../safety/plan/terms.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import type { RobotSpec } from '../../../safety/schema/site.ts';
import type { Course } from './course.ts';
import { HoldUps } from './hold-ups.ts';
import { reorder, withFollowers } from './right-of-way.ts';
import { BUFFER, SLACK, type Standing, Trip } from './trip.ts';

/** Half the width of what an arm is expected to handle, with its margin. */
const ARM_ROOM = 0.3;
/** A robot that gets to a place this many metres before another is out of its way by then. */
const HEAD_START = 8;
/** Seconds for which a trip waits for a robot that is not under way, for one that something holds up, and for any. */
const PATIENCE = { standing: 3, heldUp: 10, any: 90 } as const;

/** With its turns and corners, a drive is expected to make this share of the top speed. */
const MEAN_SPEED = 0.6;
/** Seconds between two looks at who should go first. */
const REVIEW = 1;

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
  /** By robot, when it last had a trip. */
  readonly #droveAt = new Map<string, number>();
  /** By robot, when a trip of its own was last ended for waiting in vain. */
  readonly #cutAt = new Map<string, number>();
  readonly #holdUps = new HoldUps();
  #stalls = new Map<Course, Course>();
  #lastRank = 0;
  #reviewedAt = -Infinity;

  constructor(surveyor: Surveyor) {
    this.#surveyor = surveyor;
  }

  begin(robot: RobotSpec, terms: Terms): void {
    const radius = (terms.reserved?.[0]?.radius ?? 0) + SLACK.usual;
    const pose = poseAlong((terms.legs.at(-1) as Leg).motion, 1);
    const arm = armRoom(robot, pose);
    this.end(robot.id);
    this.#armRooms.set(robot.id, arm);
    const speed = MEAN_SPEED * Math.max(...terms.legs.map((leg) => leg.speed));
    const trip = new Trip(robot.id, lineOf(terms), radius, [disc(pose, radius), arm], speed);
    const box = grow(boxAround([...trip.left, arm]), 2 * BUFFER);
    for (const other of this.#trips.values())
      if (overlaps(box, boxAround([...other.left, ...other.end]))) trip.course.meet(other.course);
    this.#trips.set(robot.id, trip);
    this.#reviewedAt = -Infinity;
  }

  /** Settles who goes first at each crossing, if that is due. */
  review(now: number): void {
    if (now - this.#reviewedAt < REVIEW) return;
    this.#reviewedAt = now;
    this.#holdUps.fade(now);
    this.#stalls = reorder([...this.#trips.values()].map(({ course }) => course));
  }

  /** With `isCutShort`, the robot is not where its trip was to end. */
  end(robot: string, isCutShort = false): void {
    const trip = this.#trips.get(robot);
    if (!trip) return;
    trip.course.end();
    this.#stalls.clear();
    this.#trips.delete(robot);
    if (isCutShort) this.#armRooms.delete(robot);
    else this.#holdUps.forget(robot);
  }

  /** The robot has no task any more. */
  forget(robot: string): void {
    for (const kept of [this.#armRooms, this.#wishes, this.#firstWishes, this.#ranks]) kept.delete(robot);
    this.#holdUps.forget(robot);
  }

  /** The robots that this one is waiting for. */
  waitsFor(robot: string): string[] {
    const trip = this.#trips.get(robot);
    if (trip) return trip.waitsFor === undefined ? [] : [trip.waitsFor];
    const wish = this.#firstWishes.get(robot) ?? this.#wishes.get(robot);
    return wish ? holdingsNear(wish.space, this.#berthed(robot), BUFFER).map((other) => other.robot) : [];
  }

  /** What a drive should ask the authority for, or why it should be ended so that its planner can look for another way. */
  request(robot: string, standing: Standing): Pick<Stretch, 'to' | 'radius'> | string | undefined {
    const trip = this.#trips.get(robot);
    if (!trip) return undefined;
    const { now } = standing;
    const asked = trip.request(standing);
    const { waitsFor: other, course } = trip;
    this.#droveAt.set(robot, now);
    this.#holdUps.note(robot, standing, other !== undefined);
    course.age = this.#holdUps.secondsOf(robot);
    // What has held a robot up so long may well do so as long again.
    if (other === undefined) course.due += Math.min(PATIENCE.heldUp, course.age);
    if (other === undefined || trip.waited <= PATIENCE.standing) return asked;
    const isStanding = now - (this.#droveAt.get(other) ?? -Infinity) > PATIENCE.standing;
    const isHeldUp = trip.waited > PATIENCE.heldUp && this.#isHeldUp(other);
    if (!isStanding && !isHeldUp && trip.waited <= PATIENCE.any && !this.#isDueToBreakCircle(trip)) return asked;
    this.#cutAt.set(robot, now);
    this.#stalls.clear();
    return `${other} stays in the way`;
  }

  noteGrant(robot: string, stretch: Stretch): void {
    this.#trips.get(robot)?.noteGrant(stretch);
  }

  lanesOf(robot: string): Lanes {
    const post = (wishes: Map<string, Wish>, space: readonly Capsule[] | undefined, rank: number): void => {
      if (space) wishes.set(robot, { robot, space, box: boxAround(space), rank });
      else wishes.delete(robot);
    };
    return {
      holdings: () => this.#surveyor.holdings(robot),
      berthed: () => this.#berthed(robot),
      drives: (from) => this.#drives(robot, from),
      drivesBehind: () => {
        const behind = this.#behind(robot);
        return [...this.#trips.values()].flatMap(({ course, left }) => (behind.has(course) ? left : []));
      },
      holdUps: () => [
        ...this.#holdUps.places,
        ...[...this.#trips.values()].flatMap(({ waited, left }) =>
          waited > PATIENCE.standing ? { at: (left[0] as Capsule).from, seconds: waited } : [],
        ),
      ],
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
      const [arm, trip] = [this.#armRooms.get(robot), this.#trips.get(robot)];
      const resting = arm ? [...held, arm] : held;
      const isStanding = trip && (behind.has(trip.course) || this.#isHeldUp(robot));
      const space = trip ? [...trip.end, ...(isStanding ? held : [])] : resting;
      const approach = trip && !isStanding ? { metres: trip.line.length - trip.progress, held } : undefined;
      const [isStuck, isAtWork] = [this.#surveyor.isStuck(robot), arm !== undefined];
      return { robot, space, box: boxAround(space), isStuck, isAtWork, approach };
    });
  }

  /** A robot whose drive was cut short may stand on the lines of others. It must then go round them, as they cannot pass it. */
  #behind(robot: string): Set<Course> {
    const own = this.#trips.has(robot) ? [] : this.#surveyor.spaceOf(robot);
    const barred = [...this.#trips.values()].filter(({ left }) => spaceGap(own, left) < BUFFER);
    return withFollowers(barred.map(({ course }) => course));
  }

  #drives(asker: string, from: Point | undefined): Capsule[] {
    return [...this.#trips.values()].flatMap(({ robot, left }) => {
      if (robot === asker) return [];
      let ahead = 0;
      return left.filter((piece) => {
        ahead += distance(piece.from, piece.to);
        return !from || ahead + HEAD_START > distance(from, nearestOnEdge(from, [piece.from, piece.to]));
      });
    });
  }

  /** Whether something other than a robot has kept it from driving for a while. */
  #isHeldUp(robot: string): boolean {
    return this.#trips.get(robot)?.waitsFor === undefined && this.#holdUps.secondsOf(robot) > PATIENCE.heldUp;
  }

  /** Of trips that wait for each other, now or farther on, those that stand take turns to plan anew. */
  #isDueToBreakCircle(trip: Trip): boolean {
    const cutAt = ({ robot }: Trip): number => this.#cutAt.get(robot) ?? -Infinity;
    const isDueIn = (awaitedBy: (each: Trip) => string | undefined): boolean => {
      let next = this.#trips.get(awaitedBy(trip) ?? '');
      for (let hops = 0; next && hops < this.#trips.size; hops += 1) {
        if (next === trip) return true;
        if (next.waited > PATIENCE.standing && cutAt(next) < cutAt(trip)) return false;
        next = this.#trips.get(awaitedBy(next) ?? '');
      }
      return false;
    };
    return isDueIn(({ waitsFor }) => waitsFor) || isDueIn(({ course }) => this.#stalls.get(course)?.robot);
  }
}
