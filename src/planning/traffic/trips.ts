import type { HoldUp } from '../../../adapters/ports/traffic.ts';
import { boxAround, type Capsule, spaceGap } from '../../../safety/fleet/capsule.ts';
import type { Stretch } from '../../../safety/fleet/grant.ts';
import { distance, grow, nearestOnEdge, overlaps } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Course } from './course.ts';
import { HoldUps } from './hold-ups.ts';
import { reorder, withFollowers } from './right-of-way.ts';
import { BUFFER, type Standing, type Trip } from './trip.ts';

/** A robot that gets to a place this many metres before another is out of its way by then. */
const HEAD_START = 8;
/** Seconds for which a trip waits for a robot that is not under way, for one that something holds up, and for any. */
const PATIENCE = { standing: 3, heldUp: 10, any: 90 } as const;
/** Seconds between two looks at who should go first. */
const REVIEW = 1;

/** The drives that are under way: who goes first, and which has waited in vain. */
export class Trips {
  readonly #trips = new Map<string, Trip>();
  /** By robot, when it last had a trip. */
  readonly #droveAt = new Map<string, number>();
  /** By robot, when a trip of its own was last ended for waiting in vain. */
  readonly #cutAt = new Map<string, number>();
  readonly #holdUps = new HoldUps();
  #stalls = new Map<Course, Course>();
  #reviewedAt = -Infinity;

  of(robot: string): Trip | undefined {
    return this.#trips.get(robot);
  }

  add(trip: Trip): void {
    const box = grow(boxAround([...trip.left, ...trip.end]), 2 * BUFFER);
    for (const other of this.#trips.values())
      if (overlaps(box, boxAround([...other.left, ...other.end]))) trip.course.meet(other.course);
    this.#trips.set(trip.robot, trip);
    this.#reviewedAt = -Infinity;
  }

  remove(robot: string): void {
    this.#trips.get(robot)?.course.end();
    this.#trips.delete(robot);
    this.#stalls.clear();
  }

  /** The robot has arrived or given up, so its standing still is no hold-up. */
  noteRest(robot: string): void {
    this.#holdUps.forget(robot);
  }

  /** Settles who goes first at each crossing, if that is due. */
  review(now: number): void {
    if (now - this.#reviewedAt < REVIEW) return;
    this.#reviewedAt = now;
    this.#holdUps.fade(now);
    this.#stalls = reorder([...this.#trips.values()].map(({ course }) => course));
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
    const isHeldUp = trip.waited > PATIENCE.heldUp && this.isHeldUp(other);
    if (!isStanding && !isHeldUp && trip.waited <= PATIENCE.any && !this.#isDueToBreakCircle(trip)) return asked;
    this.#cutAt.set(robot, now);
    this.#stalls.clear();
    return `${other} stays in the way`;
  }

  /** The places that have lately cost time, and those where a robot waits now. */
  holdUps(): HoldUp[] {
    const waiting = [...this.#trips.values()].filter(({ waited }) => waited > PATIENCE.standing);
    return [
      ...this.#holdUps.places,
      ...waiting.map(({ left, waited }) => ({ at: (left[0] as Capsule).from, seconds: waited })),
    ];
  }

  /** A robot whose drive was cut short may stand on the lines of others. These cannot pass it, nor can those behind them. */
  behind(space: readonly Capsule[]): Trip[] {
    const all = [...this.#trips.values()];
    const barred = withFollowers(all.filter(({ left }) => spaceGap(space, left) < BUFFER).map(({ course }) => course));
    return all.filter(({ course }) => barred.has(course));
  }

  /** What is left of the others' drives. With a point, only where a robot that set off from there could meet them. */
  left(asker: string, from: Point | undefined): Capsule[] {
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
  isHeldUp(robot: string): boolean {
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
