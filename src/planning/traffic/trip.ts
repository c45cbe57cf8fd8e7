import { boxAround, type Capsule, disc, type Holding, holdingsNear, spaceGap } from '../../../safety/fleet/capsule.ts';
import type { CentreLine } from '../../../safety/fleet/centre-line.ts';
import type { Stretch } from '../../../safety/fleet/grant.ts';
import { grow, overlaps } from '../../../safety/geometry/plane.ts';
import type { Point, Pose } from '../../../safety/schema/basics.ts';
import { Course, STEP } from './course.ts';
import { leaderAt } from './right-of-way.ts';

/** Metres beyond the robot's own radius, for steering and for stopping on a curve. Less will do for a slow start. */
export const SLACK = { usual: 0.15, least: 0.04 } as const;
/** Planned between two robots' spaces, as each may widen with the doubt about its pose. */
export const BUFFER = 0.2;
/** The least that is asked for between them, so that each can set off again wherever it stops. */
const LEAST_BUFFER = 0.07;
/** A grant is renewed once this many metres can be given up. One that waits must hold no more than where it stands. */
const RELEASE = { driving: 1, waiting: 0.1 } as const;

export interface Standing {
  now: number;
  pose: Pose;
  /** In the map frame. */
  people: readonly Point[];
  held: Stretch;
  /** The radius that holds the robot, wherever it may be. */
  needed: number;
  /** How far ahead it must hold its line in order to drive at full speed. */
  lead: number;
  others: readonly Holding[];
}

/** One permitted drive, and what it asks the authority for. */
export class Trip {
  readonly robot: string;
  readonly line: CentreLine;
  readonly radius: number;
  /** Where it will stand, with room for its arm. */
  readonly end: readonly Capsule[];
  readonly course: Course;
  progress = 0;
  /** The robot that keeps it from being granted more. */
  waitsFor: string | undefined;
  /** Seconds for which it has stood, waiting for another robot. */
  waited = 0;
  #left: Capsule[] | undefined;
  /** Where it last made headway and when, and when it last waited for nobody. */
  #last: { progress: number; movedAt: number; freeAt: number } | undefined;

  constructor(
    robot: string,
    line: CentreLine,
    radius: number,
    end: readonly [body: Capsule, arm: Capsule],
    speed: number,
  ) {
    this.robot = robot;
    this.line = line;
    this.radius = radius;
    this.end = end;
    this.course = new Course(robot, line, radius, end[1], speed);
  }

  /** The space that it has yet to pass through. */
  get left(): readonly Capsule[] {
    this.#left ??= this.line.part(this.progress, this.line.length, this.radius);
    return this.#left;
  }

  /** What to ask the authority for, if that is anything new. */
  request(standing: Standing): Pick<Stretch, 'to' | 'radius'> | undefined {
    const { now, pose, held } = standing;
    const { course } = this;
    const progress = this.line.progress(pose, held.from, held.to, held.radius) ?? held.from;
    if (progress !== this.progress) this.#left = undefined;
    this.progress = progress;
    const asked = this.#request(standing);
    this.#last ??= { progress, movedAt: now, freeAt: now };
    const last = this.#last;
    if (progress > last.progress + SLACK.least) [last.progress, last.movedAt] = [progress, now];
    if (this.waitsFor === undefined) last.freeAt = now;
    this.waited = now - Math.max(last.movedAt, last.freeAt);
    course.due = (course.pace * Math.max(0, held.to - progress)) / STEP;
    return asked;
  }

  noteGrant({ to }: Stretch): void {
    this.course.granted = to < this.line.length ? Math.round(to / STEP) : this.course.last;
  }

  #request({ pose, held, needed, lead, others }: Standing): Pick<Stretch, 'to' | 'radius'> | undefined {
    const { line } = this;
    const isShort = held.to < line.length && held.to - this.progress < lead;
    const isNarrow = held.radius < needed + SLACK.usual / 2;
    this.waitsFor = undefined;
    if (!isShort && !isNarrow && this.progress - held.from < RELEASE.driving) return undefined;
    const around = grow(boxAround([disc(pose, held.radius)]), 2 * lead + RELEASE.driving + BUFFER);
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
    const to = isShort ? this.#farthest(this.progress + lead + RELEASE.driving, blockerBetween) : held.to;
    const squeezer = radius < needed + SLACK.least / 4 && blockerOf(this.progress, held.to, needed + SLACK.least, 0);
    if (squeezer) this.waitsFor = squeezer.robot;
    const isAtEnd = held.to - this.progress < RELEASE.waiting;
    const isFreed = this.progress - held.from >= RELEASE[this.waitsFor && isAtEnd ? 'waiting' : 'driving'];
    return to > held.to || radius > held.radius + SLACK.least / 4 || isFreed ? { to, radius } : undefined;
  }

  #at(station: number): number {
    return Math.min(this.line.length, station * STEP);
  }

  #farthest(horizon: number, blockerBetween: (from: number, to: number) => Holding | undefined): number {
    const { course } = this;
    let station = course.granted;
    for (; station < course.last && this.#at(station) < horizon; station += 1) {
      this.waitsFor = (
        leaderAt(course, station + 1) ?? blockerBetween(this.#at(station), this.#at(station + 1))
      )?.robot;
      if (this.waitsFor !== undefined) break;
    }
    return this.#at(station);
  }
}
