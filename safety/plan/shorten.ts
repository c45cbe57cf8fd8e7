import { type Motion, poseAlong, travel } from '../geometry/motion.ts';
import { ROUNDING } from '../geometry/sweep.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Point, Pose } from '../schema/basics.ts';
import { courseOf, type Stretch } from './course.ts';

export type Move = ActionOf<'navigate' | 'jog'>;

/** A move shorter than this is no help. */
export const LEAST_MOVE = 0.01;

/** The stretches that a move can end in. A turn to face the next point is not one. */
function endings(move: Move, start: Pose): Stretch[] {
  const isEnding = ({ motion, leg }: Stretch): boolean =>
    move.type === 'jog' || motion.distance !== 0 || leg === move.path.length;
  return courseOf(move, start).filter(isEnding);
}

/** In metres, with a radian counted as one. */
const extent = (motion: Motion): number => travel(motion, 1);

/** How far a move goes before it begins the leg `before`; by default, in all. */
export function extentOf(move: Move, start: Pose, before = Infinity): number {
  return endings(move, start).reduce((sum, { motion, leg }) => sum + (leg < before ? extent(motion) : 0), 0);
}

/** The same move, ended once it has gone `most` of its extent. */
export function shortened(move: Move, start: Pose, most: number): Move {
  let left = most;
  for (const { motion, leg } of endings(move, start)) {
    const whole = extent(motion);
    if (left < whole - ROUNDING) return endedAt(move, motion, leg, left < LEAST_MOVE ? 0 : left / whole);
    left -= whole;
  }
  return move;
}

function endedAt(move: Move, motion: Motion, leg: number, share: number): Move {
  if (move.type === 'jog') return { ...move, duration: move.duration * share };
  const { heading: _dropped, speeds, ...rest } = move;
  const [x, y, heading] = poseAlong(motion, share);
  const path: Point[] = move.path.slice(0, leg);
  const isTurn = motion.distance === 0;
  if (share > 0 && !isTurn) path.push([x, y]);
  return {
    ...rest,
    path,
    ...(speeds && { speeds: speeds.slice(0, path.length) }),
    ...(share > 0 && isTurn && { heading }),
  };
}
