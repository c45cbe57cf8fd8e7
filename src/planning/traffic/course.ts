import { type Capsule, capsuleGap, disc } from '../../../safety/fleet/capsule.ts';
import type { CentreLine } from '../../../safety/fleet/centre-line.ts';
import { distance } from '../../../safety/geometry/plane.ts';

/** Metres between two stations. */
export const STEP = 0.25;
/** A robot waits this far from another's line, which may be taken with a wider space than it began with. */
const WAITING_ROOM = 0.24;
/** Where it stands already, or will end, it needs only what a route leaves it. Two that begin nearer keep their distance. */
const STANDING_ROOM = { usual: 0.03, give: 0.05 } as const;

/** In metres: more than an arm or a wider corridor adds from one station to another. */
const FAR = 3;

/** A stretch of floor that two drives both need, to cross, to follow each other, or head on. One of them goes first. */
export interface Crossing {
  leader: Course;
}

/** A run of another course's stations, all too near to one station of this one. */
export interface Conflict {
  crossing: Crossing;
  other: Course;
  first: number;
  last: number;
}

type Pair = [own: number, theirs: number];

/** Pairs of stations that adjoin belong to one crossing. */
function inGroups(pairs: readonly Pair[]): Pair[][] {
  const keyOf = (own: number, theirs: number): number => own * 1e6 + theirs;
  const left = new Map(pairs.map((pair) => [keyOf(...pair), pair]));
  const groups: Pair[][] = [];
  for (const [key, pair] of left) {
    const group = [pair];
    left.delete(key);
    for (const [own, theirs] of group) {
      for (let way = 0; way < 9; way += 1) {
        const beside = keyOf(own + (way % 3) - 1, theirs + Math.floor(way / 3) - 1);
        const next = left.get(beside);
        if (next) group.push(next);
        left.delete(beside);
      }
    }
    groups.push(group);
  }
  return groups;
}

/** A drive's line as a row of stations at which the robot may be left waiting, and where those are in the way of other drives. */
export class Course {
  readonly robot: string;
  /** By station. */
  readonly conflicts: Conflict[][];
  /** Seconds from one station to the next. */
  readonly pace: number;
  /** The station up to which it has been granted, and the seconds until it should be there. */
  granted = 0;
  due = 0;
  /** Seconds for which its robot has made no headway. */
  age = 0;
  readonly #stations: Capsule[];
  /** What it will need beside its last station. */
  readonly #arm: Capsule;
  readonly #met = new Set<Course>();

  constructor(robot: string, line: CentreLine, radius: number, arm: Capsule, speed: number) {
    this.robot = robot;
    this.pace = STEP / speed;
    this.#arm = arm;
    this.#stations = Array.from({ length: Math.ceil(line.length / STEP) + 1 }, (_, index) => {
      const at = Math.min(line.length, index * STEP);
      const { from, radius: width } = line.part(at, at, radius).at(-1) as Capsule;
      return disc(from, width);
    });
    this.conflicts = this.#stations.map(() => []);
  }

  get last(): number {
    return this.#stations.length - 1;
  }

  /** Finds the crossings with an earlier drive. That goes first wherever it can, so no circle of waiting drives arises. */
  meet(earlier: Course): void {
    for (const pairs of inGroups(this.#pairsWith(earlier))) {
      const crossing = { leader: earlier };
      this.#note(crossing, earlier, pairs);
      earlier.#note(
        crossing,
        this,
        pairs.map(([own, theirs]) => [theirs, own]),
      );
      if (!earlier.mayLead(crossing, this) && this.mayLead(crossing, earlier)) crossing.leader = this;
    }
  }

  /** Whether it could go first: the other has not entered the crossing ahead of it, and it does not itself end there. */
  mayLead(crossing: Crossing, other: Course): boolean {
    const bars = (conflicts: Conflict[] = [], { granted }: Course): boolean =>
      conflicts.some((each) => each.crossing === crossing && each.last > granted);
    return !bars(other.conflicts[other.granted], this) && !bars(this.conflicts[this.last], other);
  }

  /** Takes it out of the way of all others. */
  end(): void {
    for (const other of this.#met) {
      other.#met.delete(this);
      for (const [index, all] of other.conflicts.entries())
        other.conflicts[index] = all.filter((each) => each.other !== this);
    }
  }

  #pairsWith(other: Course): Pair[] {
    const apart = this.#gap(this.granted, other, other.granted);
    const standingRoom = Math.min(STANDING_ROOM.usual, apart - STANDING_ROOM.give);
    const pairs: Pair[] = [];
    for (let own = this.granted; own <= this.last; own += 1) {
      for (let theirs = other.granted; theirs <= other.last; theirs += 1) {
        const room = this.#isFixedAt(own) || other.#isFixedAt(theirs) ? standingRoom : WAITING_ROOM;
        const gap = this.#gap(own, other, theirs);
        if (gap < room) pairs.push([own, theirs]);
        // A station that is far off has no near neighbour.
        else if (gap > FAR) theirs += Math.floor((gap - FAR) / STEP);
      }
    }
    return pairs;
  }

  #isFixedAt(station: number): boolean {
    return station === this.granted || station === this.last;
  }

  #gap(own: number, other: Course, theirs: number): number {
    const here = this.#stations[own] as Capsule;
    const there = other.#stations[theirs] as Capsule;
    return Math.min(
      distance(here.from, there.from) - here.radius - there.radius,
      own === this.last && own > 0 ? capsuleGap(this.#arm, there) : Infinity,
      theirs === other.last && theirs > 0 ? capsuleGap(here, other.#arm) : Infinity,
    );
  }

  #note(crossing: Crossing, other: Course, pairs: readonly Pair[]): void {
    this.#met.add(other);
    for (const [own, theirs] of pairs) {
      const conflicts = this.conflicts[own] as Conflict[];
      const run = conflicts.at(-1);
      if (run?.crossing !== crossing) conflicts.push({ crossing, other, first: theirs, last: theirs });
      else [run.first, run.last] = [Math.min(run.first, theirs), Math.max(run.last, theirs)];
    }
  }
}
