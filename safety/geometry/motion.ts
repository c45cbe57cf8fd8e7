import type { Pose } from '../schema/basics.ts';
import { distance, poseFromFrame, wrapAngle } from './plane.ts';

/** A move at constant curvature: a straight line, a turn on the spot, or an arc. */
export interface Motion {
  from: Pose;
  /** Along the path; negative is backwards. */
  distance: number;
  /** Positive is to the left. */
  turn: number;
}

/** An arc that turns less than this is a line, to within a micrometre for each metre. */
export const MIN_TURN = 1e-6;

export function standing(at: Pose): Motion {
  return { from: at, distance: 0, turn: 0 };
}

/** To within `tolerance` in each number. */
export function isSameMotion(a: Motion, b: Motion, tolerance = 0): boolean {
  const shift = Math.max(
    Math.abs(a.from[0] - b.from[0]),
    Math.abs(a.from[1] - b.from[1]),
    Math.abs(a.from[2] - b.from[2]),
  );
  return Math.max(shift, Math.abs(a.distance - b.distance), Math.abs(a.turn - b.turn)) <= tolerance;
}

/** The pose after a share of the motion, from 0 to 1. */
export function poseAlong(motion: Motion, share: number): Pose {
  const half = (motion.turn * share) / 2;
  const chord = motion.distance * share * (half === 0 ? 1 : Math.sin(half) / half);
  return poseFromFrame(motion.from, [chord * Math.cos(half), chord * Math.sin(half), 2 * half]);
}

export function partOf(motion: Motion, start: number, end: number): Motion {
  return {
    from: poseAlong(motion, start),
    distance: motion.distance * (end - start),
    turn: motion.turn * (end - start),
  };
}

/** No point within `radius` of the robot's centre travels farther than this. */
export function travel(motion: Pick<Motion, 'distance' | 'turn'>, radius: number): number {
  return Math.abs(motion.distance) + Math.abs(motion.turn) * radius;
}

/** Equal parts, in none of which a point within `radius` travels farther than `step`, unless that takes too many. */
export function split(motion: Motion, radius: number, step: number, most: number): Motion[] {
  const count = Math.min(most, Math.ceil(travel(motion, radius) / step));
  if (count <= 1) return [motion];
  return Array.from({ length: count }, (_, index) => partOf(motion, index / count, (index + 1) / count));
}

/** No point within `radius` of the robot's centre lies farther apart in the two poses than this. */
export function poseGap(a: Pose, b: Pose, radius: number): number {
  return distance(a, b) + Math.abs(wrapAngle(a[2] - b[2])) * radius;
}
