import { type Motion, poseAlong, travel } from '../geometry/motion.ts';
import { ROUNDING } from '../geometry/sweep.ts';
import type { ActionOf } from '../schema/action.ts';
import type { Point, Pose } from '../schema/basics.ts';
import { courseOf, type Stretch } from './course.ts';

export type Move = ActionOf<'navigate' | 'jog'>;

/** A move shorter than this is no help. */
export const MIN_MOVE = 0.01;

/** In metres, with a radian counted as one. */
const extent = (motion: Motion): number => travel(motion, 1);

/** A move from a given start, measured so that it can be cut short. */
export class Measured {
  readonly move: Move;
  readonly start: Pose;
  /** The stretches that it can end in. A turn to face the next point is not one. */
  readonly #endings: Stretch[];

  constructor(move: Move, start: Pose) {
    const isEnding = ({ motion, leg }: Stretch): boolean =>
      move.type === 'jog' || motion.distance !== 0 || leg === move.path.length;
    this.move = move;
    this.start = start;
    // It is cut short on its straight legs, as if it had no blends.
    const straight = move.type === 'navigate' && move.blends ? { ...move, blends: undefined } : move;
    this.#endings = courseOf(straight, start).filter(isEnding);
  }

  /** How far it goes before it begins the leg `before`; by default, in all. */
  extent(before = Infinity): number {
    return this.#endings.reduce((sum, { motion, leg }) => sum + (leg < before ? extent(motion) : 0), 0);
  }

  /** The leg that it is on after so much of its extent. At a leg's very end, that is the next. */
  legAt(gone: number): number {
    let left = gone;
    for (const { motion, leg } of this.#endings) {
      left -= extent(motion);
      if (left < -ROUNDING) return leg;
    }
    return Infinity;
  }

  /** The same move, ended once it has gone `most` of its extent. */
  shortened(most: number): Move {
    let left = most;
    for (const { motion, leg } of this.#endings) {
      const whole = extent(motion);
      if (left < whole - ROUNDING) return endedAt(this.move, motion, leg, left < MIN_MOVE ? 0 : left / whole);
      left -= whole;
    }
    return this.move;
  }
}

function endedAt(move: Move, motion: Motion, leg: number, share: number): Move {
  if (move.type === 'jog') return { ...move, duration: move.duration * share };
  const { heading: _dropped, speeds, blends, ...rest } = move;
  const [x, y, heading] = poseAlong(motion, share);
  const path: Point[] = move.path.slice(0, leg);
  const isTurn = motion.distance === 0;
  if (share > 0 && !isTurn) path.push([x, y]);
  return {
    ...rest,
    path,
    ...(speeds && { speeds: speeds.slice(0, path.length) }),
    ...(blends && { blends: blends.slice(0, path.length) }),
    ...(share > 0 && isTurn && { heading }),
  };
}
