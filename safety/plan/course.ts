import type { Motion } from '../geometry/motion.ts';
import { partOf, poseAlong } from '../geometry/motion.ts';
import { distance, wrapAngle } from '../geometry/plane.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Point, Pose } from '../schema/basics.ts';

/** One motion of the base, as the proposal asks for it. */
export interface Stretch {
  motion: Motion;
  /** The index of the path point that it heads for. */
  leg: number;
  /** The speed that the zones it touches must allow. A leg's speed also counts for the turn that begins it. */
  speed: number;
  /** Absent where the proposal leaves it to the limits. */
  turnRate: number | undefined;
}

/** A point nearer than this has no direction to face. */
const SAME_PLACE = 1e-6;

function turnTo(yaw: number, from: Pose): Motion {
  return { from, distance: 0, turn: wrapAngle(yaw - from[2]) };
}

/** A corner that is sharper or flatter than this, in radians, is turned on the spot whatever its blend. */
const BLENDED = { sharpest: 2.5, flattest: 1e-3 } as const;

/** Replaces the turn between two straight stretches by an arc, which takes `blend` from each, or what both have. */
function blended(before: Stretch, turn: Stretch, after: Stretch, blend: number): Stretch[] {
  const angle = Math.abs(turn.motion.turn);
  const [first, second] = [Math.abs(before.motion.distance), Math.abs(after.motion.distance)];
  const cut = Math.min(blend, first, second);
  if (cut < SAME_PLACE || angle > BLENDED.sharpest || angle < BLENDED.flattest) return [before, turn, after];
  const arc: Motion = {
    from: poseAlong(before.motion, 1 - cut / first),
    distance: (Math.sign(before.motion.distance) * cut * angle) / Math.tan(angle / 2),
    turn: turn.motion.turn,
  };
  return [
    { ...before, motion: partOf(before.motion, 0, 1 - cut / first) },
    { ...before, motion: arc, speed: Math.min(before.speed, after.speed) },
    { ...after, motion: partOf(after.motion, cut / second, 1) },
  ];
}

function navigation(action: ActionOf<'navigate'>, start: Pose): Stretch[] {
  const { path, turnRate, heading } = action;
  const direction = action.reverse ? -1 : 1;
  const course: Stretch[] = [];
  let from = start;
  for (let leg = 0; leg < path.length; leg += 1) {
    const point = path[leg] as Point;
    const speed = action.speeds?.[leg] ?? action.speed;
    const span = distance(from, point);
    if (span < SAME_PLACE) continue;
    const yaw = Math.atan2(direction * (point[1] - from[1]), direction * (point[0] - from[0]));
    const turn = { motion: turnTo(yaw, from), leg, speed, turnRate };
    const line: Stretch = { ...turn, motion: { from: [from[0], from[1], yaw], distance: direction * span, turn: 0 } };
    const before = course.at(-1);
    const blend = before && action.blends?.[before.leg];
    if (blend) course.splice(-1, 1, ...blended(before, turn, line, blend));
    else course.push(turn, line);
    from = [point[0], point[1], yaw];
  }
  if (heading !== undefined) course.push({ motion: turnTo(heading, from), leg: path.length, speed: 0, turnRate });
  return course;
}

/** The motions that an action makes of the base. The authority checks these, and the robot drives the same. */
export function courseOf(action: ActionOf<'navigate' | 'jog'>, start: Pose): Stretch[] {
  if (action.type === 'navigate') return navigation(action, start);
  const { speed, turnRate, duration, corridor } = action;
  const motion = { from: start, distance: speed * duration, turn: corridor ? 0 : turnRate * duration };
  // A straight jog asks for no turn rate, but it must be able to steer.
  return [{ motion, leg: 0, speed: Math.abs(speed), turnRate: Math.abs(turnRate) || undefined }];
}
