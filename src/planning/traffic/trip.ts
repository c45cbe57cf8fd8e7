import {
  boxAround,
  type Capsule,
  capsuleGap,
  disc,
  type Holding,
  holdingsNear,
  spaceGap,
} from '../../../safety/fleet/capsule.ts';
import type { CentreLine } from '../../../safety/fleet/centre-line.ts';
import type { Stretch } from '../../../safety/fleet/grant.ts';
import { distance, grow, nearestOnEdge, overlaps } from '../../../safety/geometry/plane.ts';
import type { Pose } from '../../../safety/schema/basics.ts';

/** Metres beyond the robot's own radius, for steering and for stopping on a curve. Less will do for a slow start. */
export const SLACK = { usual: 0.15, least: 0.04 } as const;
/** Planned between two robots' spaces, as each may widen with the doubt about its pose. */
export const BUFFER = 0.2;
/** The least that is asked for between them, so that each can set off again wherever it stops. */
const LEAST_BUFFER = 0.07;
/** A trip waits this far from an earlier one's line, which may be taken with a wider space than it began with. */
const WAITING_ROOM = 0.24;
const STEP = 0.25;
/** The longest crossing, in metres, that is taken ahead of an earlier trip. */
const MAX_CROSSING = 15;
/** A grant is renewed once this many metres can be given up. */
const RELEASE = 1;

/** The part of an earlier trip's line that is too near to one place on a later one. */
interface Conflict {
  other: Trip;
  first: number;
  last: number;
}

export interface Standing {
  pose: Pose;
  held: Stretch;
  /** The radius that holds the robot, wherever it may be. */
  needed: number;
  /** How far ahead it must hold its line in order to drive at full speed. */
  lead: number;
  others: readonly Holding[];
}

/**
 * One permitted drive. A trip never stops on what is left of an earlier one: it waits before it, or is granted the
 * whole crossing at once. So the earliest trip waits only for trips that wait for nobody, and all end.
 */
export class Trip {
  readonly robot: string;
  readonly line: CentreLine;
  readonly radius: number;
  /** Where it will stand, with room for its arm. */
  readonly end: readonly Capsule[];
  progress = 0;
  isOver = false;
  /** The robot that keeps it from being granted more. */
  waitsFor: string | undefined;
  /** For each place, a STEP apart. */
  readonly #conflicts: Conflict[][];

  constructor(robot: string, line: CentreLine, radius: number, end: readonly Capsule[], earlier: Iterable<Trip>) {
    this.robot = robot;
    this.line = line;
    this.radius = radius;
    this.end = end;
    const places = Array.from({ length: Math.ceil(line.length / STEP) + 1 }, (_, index) => {
      const at = this.#at(index);
      return line.part(at, at, radius + WAITING_ROOM).at(-1) as Capsule;
    });
    this.#conflicts = places.map(() => []);
    const box = boxAround(places);
    for (const other of earlier) if (overlaps(box, boxAround(other.left))) this.#meet(other, places);
  }

  /** The space that it has yet to pass through. */
  get left(): Capsule[] {
    return this.line.part(this.progress, this.line.length, this.radius);
  }

  /** What to ask the authority for, if that is anything new. */
  request({ pose, held, needed, lead, others }: Standing): Pick<Stretch, 'to' | 'radius'> | undefined {
    const { line } = this;
    this.progress = line.progress(pose, held.from, held.to, held.radius) ?? held.from;
    const isShort = held.to < line.length && held.to - this.progress < lead;
    const isNarrow = held.radius < needed + SLACK.usual / 2;
    if (!isShort) this.waitsFor = undefined;
    if (!isShort && !isNarrow && this.progress - held.from < RELEASE) return undefined;
    const around = grow(boxAround([disc(pose, held.radius)]), 2 * lead + MAX_CROSSING + BUFFER);
    const near = others.filter(({ box }) => overlaps(around, box));
    // Beside a robot that is within the buffer already, it may go on as long as it comes no nearer.
    const blockerOf = (from: number, to: number, radius: number, buffer: number): Holding | undefined => {
      const space = line.part(from, to, radius);
      const roomTo = (other: Holding): number => Math.min(buffer, spaceGap([disc(pose, radius)], other.space) - 0.05);
      return holdingsNear(space, near, buffer).find(
        (other) => spaceGap(space, other.space) < Math.max(0, roomTo(other)),
      );
    };
    const radius =
      [SLACK.usual, SLACK.least]
        .map((slack) => Math.max(held.radius, needed + slack))
        .find((each) => each === held.radius || !blockerOf(this.progress, held.to, each, 0)) ?? held.radius;
    const blockerBetween = (from: number, to: number): Holding | undefined => blockerOf(from, to, radius, LEAST_BUFFER);
    const to = isShort ? this.#farthest(held.to, this.progress + lead + RELEASE, blockerBetween) : held.to;
    if (radius < needed + SLACK.least / 4)
      this.waitsFor = blockerOf(this.progress, held.to, needed + SLACK.least, 0)?.robot;
    const isNew = to > held.to || radius > held.radius + SLACK.least / 4 || this.progress - held.from >= RELEASE;
    return isNew ? { to, radius } : undefined;
  }

  #at(index: number): number {
    return Math.min(this.line.length, index * STEP);
  }

  #meet(other: Trip, places: readonly Capsule[]): void {
    const pieces = other.line.pieces.filter(({ end }) => end >= other.progress);
    for (const [index, place] of places.entries()) {
      let [first, last] = [Infinity, -Infinity];
      for (const piece of pieces) {
        const depth = other.radius - capsuleGap(place, piece);
        if (depth <= 0) continue;
        const reach = place.radius + other.radius + piece.radius;
        const abreast = piece.start + distance(piece.from, nearestOnEdge(place.from, [piece.from, piece.to]));
        const half = Math.sqrt(depth * (2 * reach - depth));
        [first, last] = [Math.min(first, abreast - half), Math.max(last, Math.min(piece.end, abreast + half))];
      }
      if (first <= last) this.#conflicts[index]?.push({ other, first, last });
    }
  }

  #openAt(index: number): Conflict[] {
    return (this.#conflicts[index] ?? []).filter(({ other, last }) => !other.isOver && other.progress <= last);
  }

  /** The last place before the horizon, or the first after it, at which the robot may be left standing. */
  #farthest(held: number, horizon: number, blockerBetween: (from: number, to: number) => Holding | undefined): number {
    let to = held;
    this.waitsFor = undefined;
    for (let index = Math.floor(held / STEP) + 1; to < Math.min(horizon, this.line.length); index += 1) {
      const crossing: Conflict[] = [];
      const isInside = this.#openAt(index - 1).length > 0;
      for (let open = this.#openAt(index); open.length > 0; open = this.#openAt(++index)) crossing.push(...open);
      const next = this.#at(index);
      const hasNoEnd = index >= this.#conflicts.length;
      // An earlier trip goes first, unless this one is in its way already, or would be through before it comes.
      const isFirst = ({ other, first }: Conflict): boolean =>
        hasNoEnd || (!isInside && (next - to > MAX_CROSSING || first - other.progress < next - this.progress));
      this.waitsFor = crossing.find(isFirst)?.other.robot ?? blockerBetween(to, next)?.robot;
      if (this.waitsFor !== undefined) break;
      to = next;
    }
    return to;
  }
}
