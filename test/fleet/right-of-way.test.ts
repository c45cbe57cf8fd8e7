import seedrandom from 'seedrandom';
import { describe, expect, it } from 'vitest';
import { disc } from '../../safety/fleet/capsule.ts';
import { CentreLine } from '../../safety/fleet/centre-line.ts';
import { Course, STEP } from '../../src/planning/traffic/course.ts';
import { leaderAt, reorder } from '../../src/planning/traffic/right-of-way.ts';

const RADIUS = 0.6;
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** A drive through points, with its own account of where each station is. */
function driveOf(robot, points, earlier) {
  const legs = points.slice(1).map((to, at) => {
    const [x, y] = points[at];
    return { motion: { from: [x, y, Math.atan2(to[1] - y, to[0] - x)], distance: apart(to, [x, y]), turn: 0 } };
  });
  const course = new Course(robot, new CentreLine([...points[0], 0], legs), RADIUS, disc(points.at(-1), 0), 1);
  for (const other of earlier) course.meet(other.course);
  const placeAt = (station) => {
    let left = station * STEP;
    for (const { motion } of legs) {
      const [x, y, yaw] = motion.from;
      if (left <= motion.distance) return [x + left * Math.cos(yaw), y + left * Math.sin(yaw)];
      left -= motion.distance;
    }
    return points.at(-1);
  };
  return { course, placeAt };
}

function drivesOf(...lines) {
  const drives = [];
  for (const [at, points] of lines.entries()) drives.push(driveOf(`r${at + 1}`, points, drives));
  return drives;
}

/** Moves each robot a station for each tick in which it is not late. Gives the ticks at which they ended, and the least distance. */
function play(drives, isLate = () => false) {
  const ends = new Map();
  let least = Infinity;
  for (let tick = 0; tick < 3000 && ends.size < drives.length; tick += 1) {
    const going = drives.map(({ course }) => course).filter((course) => !ends.has(course.robot));
    if (tick % 4 === 0) reorder(going);
    for (const course of going) {
      const isGranted = !leaderAt(course, course.granted + 1) && !isLate(course.robot, tick);
      course.age = isGranted ? 0 : course.age + STEP;
      if (isGranted) course.granted += 1;
      if (course.granted < course.last) continue;
      ends.set(course.robot, tick);
      course.end();
    }
    const places = drives.map(({ course, placeAt }) => placeAt(course.granted));
    for (const [at, place] of places.entries())
      for (const other of places.slice(at + 1)) least = Math.min(least, apart(place, other));
  }
  return { ends: Object.fromEntries(ends), least };
}

const through = (...numbers) => numbers.flatMap((x, at) => (at % 2 ? [] : [[x, numbers[at + 1]]]));

describe('the right of way', () => {
  it('lets a later drive cross first if it is there long before the earlier', () => {
    const { ends } = play(drivesOf(through(-20, 0, 5, 0), through(0, -3, 0, 3)));
    expect(ends).toEqual({ r1: 99, r2: 23 });
  });

  it('keeps the second out of a single lane until the first is through, however late that is', () => {
    const lane = drivesOf(through(-2, 3, 0, 0, 10, 0, 12, 3), through(12, -3, 10, 0, 0, 0, -2, -3));
    const { ends, least } = play(lane, (robot, tick) => robot === 'r1' && tick > 20 && tick < 500);
    expect(ends.r2).toBeGreaterThan(ends.r1);
    expect(least).toBeGreaterThan(2 * RADIUS);
  });

  it('does not let a robot end where another has yet to pass', () => {
    const { ends, least } = play(drivesOf(through(-20, 0, 5, 0), through(0, -3, 0, 0)));
    expect(ends.r2).toBeGreaterThan(80);
    expect(least).toBeGreaterThan(2 * RADIUS);
  });

  it('names the drives that no order can save', () => {
    const courses = drivesOf(through(0, 0, 10, 0), through(8, 0, -2, 0), through(0, 9, 5, 9)).map(
      (each) => each.course,
    );
    expect([...reorder(courses)].map((pair) => pair.map(({ robot }) => robot))).toEqual([
      ['r1', 'r2'],
      ['r2', 'r1'],
    ]);
  });

  it.each([1, 2, 3, 4, 5, 6, 7, 8])(
    'brings ten tangled drives to their ends, apart, whoever is late (seed %i)',
    (seed) => {
      const random = seedrandom(`right of way ${seed}`);
      const goals = Array.from({ length: 10 }, (_, at) => [random(), at]).sort(([a], [b]) => a - b);
      const inTheMiddle = () => [18 * random(), 2 + 6 * random()];
      // Each starts and ends in a stall of its own, on either side.
      const lines = goals.map(([, goal], at) => {
        const [from, to] = random() < 0.5 ? [0, 1] : [1, 0];
        const stall = (x, side) => [
          [x, side ? 12 : -2],
          [x, side ? 10 : 0],
        ];
        return [...stall(4 * at, from), inTheMiddle(), inTheMiddle(), ...stall(4 * goal + 2, to).reverse()];
      });
      const lateness = Array.from({ length: 10 }, () => 0.7 * random());
      const { ends, least } = play(drivesOf(...lines), (robot) => random() < lateness[robot.slice(1) - 1]);
      expect(Object.keys(ends)).toHaveLength(10);
      expect(least).toBeGreaterThan(2 * RADIUS);
    },
  );
});
