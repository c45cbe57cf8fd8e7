import { poseAlong } from '../geometry/motion.ts';
import { type Edge, pointGap } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Leg } from './terms.ts';

/** Within `corridor` of its line, the robot's centre may be anywhere, at any heading. */
export type CorridorLeg = Leg & { corridor: number };

export function isCorridor(leg: Leg | undefined): leg is CorridorLeg {
  return leg?.corridor !== undefined;
}

export function lineOf({ motion }: Leg): Edge {
  const [x, y] = poseAlong(motion, 1);
  return [
    [motion.from[0], motion.from[1]],
    [x, y],
  ];
}

export function offLine(leg: Leg, [x, y]: Point | Pose): number {
  return pointGap([x, y], lineOf(leg));
}

/** The index after the last leg of the unbroken row that begins at `first`: all in a corridor, or all outside one. */
export function endOfRow(legs: readonly Leg[], first: number): number {
  let end = first + 1;
  while (end < legs.length && isCorridor(legs[end]) === isCorridor(legs[first])) end += 1;
  return end;
}
