import type { HoldUp } from '../../../adapters/ports/traffic.ts';
import { distance } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';
import type { Standing } from './trip.ts';

/** A robot that stays within this many metres of one place makes no headway. */
const HEADWAY = 0.4;
/** Seconds that a robot may take to turn and set off. */
const START = 4;
/** What a place has cost fades by a factor of e in so many seconds, and is forgotten below `least`. */
const FADING = { seconds: 900, least: 1 } as const;
/** Hold-ups within this many metres are of one place. */
const SAME_PLACE = 0.8;
/** A person within this many metres is taken for the cause, and their place is noted instead of the robot's. */
const BESIDE = 1.6;

/** How long each robot has been trying to drive without headway, and where something other than a robot has lately caused that. */
export class HoldUps {
  readonly #robots = new Map<string, { at: Point; since: number; waitedAt: number; now: number }>();
  #places: HoldUp[] = [];
  #fadedAt = 0;

  get places(): readonly HoldUp[] {
    return this.#places;
  }

  secondsOf(robot: string): number {
    const { since = 0, now = 0 } = this.#robots.get(robot) ?? {};
    return now - since;
  }

  /** It goes on counting when a drive is cut short and begun again. */
  note(robot: string, { pose: [x, y], now, people }: Standing, isWaitingForRobot: boolean): void {
    const last = this.#robots.get(robot);
    const next =
      last && distance(last.at, [x, y]) < HEADWAY
        ? { ...last, now }
        : { at: [x, y] as Point, since: now, waitedAt: now, now };
    this.#robots.set(robot, next);
    if (isWaitingForRobot) next.waitedAt = now;
    if (!last || now - next.waitedAt < START) return;
    const place = people.find((person) => distance(person, next.at) < BESIDE) ?? next.at;
    const known = this.#places.find(({ at }) => distance(at, place) < SAME_PLACE);
    // Only the time since it was last noted, which leaves out what it spent between two drives.
    const seconds = Math.min(1, now - last.now);
    if (known) known.seconds += seconds;
    else this.#places.push({ at: place, seconds: FADING.least + seconds });
  }

  /** It has arrived, or given up. */
  forget(robot: string): void {
    this.#robots.delete(robot);
  }

  fade(now: number): void {
    const share = Math.exp((this.#fadedAt - now) / FADING.seconds);
    this.#fadedAt = now;
    this.#places = this.#places
      .map(({ at, seconds }) => ({ at, seconds: seconds * share }))
      .filter(({ seconds }) => seconds >= FADING.least);
  }
}
