import type { Conflict, Course } from './course.ts';

/** In seconds: from one robot's leaving a place to the next one's being there, and what a drive costs that would never end. */
const [HEADWAY, NEVER] = [1.5, 1e5];
/** A drive's time counts once more for each so many seconds that it has made no headway, so none is put off for ever. */
const AGEING = 10;
/** An order is changed only if that saves so many seconds, and at no more than so many crossings at once. */
const CHANGE = { gain: 0.5, crossings: 4 } as const;

interface Forecast {
  /** The weighted sum of the times at which the drives end. */
  cost: number;
  /** For each drive, the first place at which it waits though it could go first. */
  waits: Map<Course, Conflict>;
  /** For each drive that would never end, the one that it would wait for. */
  stalls: Map<Course, Course>;
}

/** Whether the other drive has yet to pass there, and goes first or stands there now. */
const isOwed = ({ crossing, other, first, last }: Conflict): boolean =>
  last >= other.granted && (crossing.leader === other || first <= other.granted);

/** Plays all drives to their ends, in the order that their crossings have now. */
function forecastOf(courses: readonly Course[]): Forecast {
  const times = new Map(courses.map((course) => [course, [course.due]]));
  const waits = new Map<Course, Conflict>();
  const noteWait = (course: Course, conflict: Conflict): void => {
    const { crossing, other } = conflict;
    if (!waits.has(course) && crossing.leader === other && course.mayLead(crossing, other)) waits.set(course, conflict);
  };
  const passedAt = ({ other, last }: Conflict): number | undefined => times.get(other)?.[last + 1 - other.granted];
  const advance = (course: Course, own: number[]): boolean => {
    const conflicts = course.conflicts[course.granted + own.length];
    if (!conflicts || conflicts.some((each) => isOwed(each) && passedAt(each) === undefined)) return false;
    let time = (own.at(-1) as number) + course.pace;
    for (const conflict of conflicts) {
      const free = isOwed(conflict) ? (passedAt(conflict) as number) + HEADWAY : 0;
      if (free > time) noteWait(course, conflict);
      time = Math.max(time, free);
    }
    own.push(time);
    return true;
  };
  for (let hasMoved = true; hasMoved; ) {
    hasMoved = false;
    for (const [course, own] of times) while (advance(course, own)) hasMoved = true;
  }
  let cost = 0;
  const stalls = new Map<Course, Course>();
  for (const [course, own] of times) {
    const unmet =
      course.conflicts[course.granted + own.length]?.filter((each) => isOwed(each) && passedAt(each) === undefined) ??
      [];
    for (const conflict of unmet) noteWait(course, conflict);
    if (unmet[0]) stalls.set(course, unmet[0].other);
    cost += (unmet[0] ? NEVER : 0) + (1 + course.age / AGEING) * (own.at(-1) as number);
  }
  return { cost, waits, stalls };
}

/**
 * Lets a drive go first where that brings all to their ends sooner. The orders form a dependency graph without cycles,
 * and a change that would close one costs more than any wait. So all drives end, however late any of them is.
 * Only a drive that was cut short, or that another planner proposed, may fit no order. What would then stall is given back.
 */
export function reorder(courses: readonly Course[]): Forecast['stalls'] {
  let best = forecastOf(courses);
  for (const course of courses) {
    let [latest, onTrial] = [best, [] as Conflict[]];
    for (let count = 0; count < CHANGE.crossings; count += 1) {
      const conflict = latest.waits.get(course);
      if (!conflict) break;
      conflict.crossing.leader = course;
      onTrial.push(conflict);
      latest = forecastOf(courses);
      if (latest.cost < best.cost - CHANGE.gain) [best, onTrial] = [latest, []];
    }
    for (const { crossing, other } of onTrial) crossing.leader = other;
  }
  return best.stalls;
}

/** The drive that has to pass before this one may be granted a station. */
export function leaderAt(course: Course, station: number): Course | undefined {
  return course.conflicts[station]?.find(isOwed)?.other;
}

/** These drives, and all that cannot end until one of them has gone on. */
export function withFollowers(courses: readonly Course[]): Set<Course> {
  const found = new Set(courses);
  for (const { conflicts, granted } of found)
    for (const { other, last } of conflicts[granted] as Conflict[]) if (last > other.granted) found.add(other);
  return found;
}
