import { distance, fromFrame, intoFrame } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { PeopleReading } from '../schema/readings.ts';

/** For so many seconds, someone who has left the feed is taken to be hidden and walking on. */
const REMEMBERED_FOR = 1;
/** Two detections that are this near, in metres, beyond what can be walked between them, are of one person. */
const SAME_PERSON = 0.2;

export interface HiddenPerson {
  /** Where they were last seen, in the base frame. */
  at: Point;
  /** How far they may have walked since. */
  walked: number;
}

/** A detector loses people behind a carton or a post, and they do not stop there. */
export class HiddenPeople {
  readonly #walkingSpeed: number;
  /** In the map frame. */
  #seen: { place: Point; at: number }[] = [];
  #latest = -Infinity;

  constructor(walkingSpeed: number) {
    this.#walkingSpeed = walkingSpeed;
  }

  note({ at, positions }: PeopleReading, pose: Pose): void {
    const present = positions.map((position) => ({ place: fromFrame(pose, position), at }));
    const missing = this.#seen.filter((person) => {
      const reach = SAME_PERSON + this.#walkingSpeed * (at - person.at);
      return at - person.at <= REMEMBERED_FOR && present.every(({ place }) => distance(place, person.place) > reach);
    });
    this.#seen = [...present, ...missing];
    this.#latest = at;
  }

  /** As of the latest reading. */
  around(pose: Pose): HiddenPerson[] {
    return this.#seen
      .filter(({ at }) => at < this.#latest)
      .map(({ place, at }) => ({ at: intoFrame(pose)(place), walked: this.#walkingSpeed * (this.#latest - at) }));
  }
}
