import { boxOf, clamp, fromFrame, length } from '../geometry/plane.ts';
import { poseErrorOf } from '../localization/doubt.ts';
import { bodyShape, carryExtension, frontEdge, STOWED } from '../plan/body.ts';
import { sweptShape } from '../plan/own-arm.ts';
import type { Movement } from '../plan/terms.ts';
import type { Pose } from '../schema/basics.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Fit, Load } from '../schema/state.ts';
import { type Capsule, disc } from './capsule.ts';

/** Beyond what it needs at rest, a robot that acts takes this many metres, for the noise of its pose. */
export const SNUG = 0.02;

/** How far from its pose the robot may really be, in any direction. */
export function placeErrorOf(robot: RobotSpec, fit: Fit): number {
  const { offset, doubt, disputed } = fit;
  return poseErrorOf(robot, fit) + length(offset[0], offset[1]) + doubt.along + doubt.around + disputed;
}

/**
 * The radius that holds the robot and its load at any heading, wherever it may really be. The load is taken to be on the
 * deck, unless `extension` has it farther out: an arm counts as stowed well before that.
 */
export function standingRadius(robot: RobotSpec, load: Load | undefined, fit: Fit, extension = -Infinity): number {
  const stowed = load ? clamp(extension, carryExtension(robot, load), STOWED) : 0;
  return bodyShape(robot, load, stowed).radius + placeErrorOf(robot, fit);
}

/** The space that the arm and what it handles pass through, on the way out to `reach`. */
export function strokeSpace(robot: RobotSpec, pose: Pose, reach: number, load: Load | undefined, fit: Fit): Capsule {
  const handled = boxOf(
    bodyShape(robot, load, reach)
      .outline.slice(1)
      .flat()
      .concat([[frontEdge(robot), 0]]),
  );
  const radius = Math.max(handled.maxY, -handled.minY) + placeErrorOf(robot, fit) + SNUG;
  return { from: [pose[0], pose[1]], to: fromFrame(pose, [handled.maxX, 0]), radius };
}

/** What an action takes before it begins. A drive takes only its start, and is granted the rest as it goes. */
export function firstReservation(
  robot: RobotSpec,
  { stroke, sweep }: Movement,
  start: Pose,
  { load, extension, fit }: { load: Load | undefined; extension: number; fit: Fit },
): Capsule[] {
  const radius = Math.max(
    standingRadius(robot, load, fit, stroke ? undefined : extension),
    stroke?.load ? standingRadius(robot, stroke.load, fit) : 0,
    sweep ? sweptShape(robot, sweep).radius + placeErrorOf(robot, fit) : 0,
  );
  const body = disc(start, radius + SNUG);
  if (!stroke) return [body];
  const reach = Math.max(stroke.reach, stroke.contact, extension);
  return [body, strokeSpace(robot, start, reach, stroke.load ?? load, fit)];
}
