import { partOf, poseAlong } from '../geometry/motion.ts';
import { distance, nearestOnEdge } from '../geometry/plane.ts';
import type { Leg } from '../plan/terms.ts';
import type { Point, Pose } from '../schema/basics.ts';
import type { Capsule } from './capsule.ts';

/** An arc is cut into chords that turn and run no more than this, so that none is over 5 mm from it. */
const CHORD = { turn: 0.1, metres: 0.4, most: 2000 } as const;

/** A straight piece of the line. Its `radius` is what a navigation stack may add to either side. */
export interface Piece extends Capsule {
  /** The metres along the line at which it begins and ends. */
  start: number;
  end: number;
}

function pointOn({ from, to, start, end }: Piece, at: number): Point {
  const share = end > start ? (at - start) / (end - start) : 0;
  return [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])];
}

/** The line that the robot's centre draws under a permit, measured in metres from its start. */
export class CentreLine {
  readonly pieces: Piece[];
  readonly length: number;

  constructor([x, y]: Pose, legs: readonly Pick<Leg, 'motion' | 'corridor'>[]) {
    this.pieces = [{ from: [x, y], to: [x, y], radius: legs[0]?.corridor ?? 0, start: 0, end: 0 }];
    let start = 0;
    for (const { motion, corridor: radius = 0 } of legs) {
      if (motion.distance === 0) continue;
      const wanted = Math.max(Math.abs(motion.turn) / CHORD.turn, Math.abs(motion.distance) / CHORD.metres);
      const count = motion.turn === 0 ? 1 : Math.min(CHORD.most, Math.ceil(wanted));
      for (let index = 0; index < count; index += 1) {
        const chord = partOf(motion, index / count, (index + 1) / count);
        const [from, to] = [chord.from, poseAlong(chord, 1)].map(([east, north]) => [east, north]) as [Point, Point];
        const end = start + distance(from, to);
        this.pieces.push({ from, to, radius, start, end });
        start = end;
      }
    }
    this.length = start;
  }

  /** All within `radius` of the line between two places on it. */
  part(first: number, last: number, radius: number): Capsule[] {
    return this.#between(first, last).map((piece) => ({
      from: pointOn(piece, Math.max(first, piece.start)),
      to: pointOn(piece, Math.min(last, piece.end)),
      radius: radius + piece.radius,
    }));
  }

  /**
   * How far the robot has surely come, if it is within `tolerance` of the line between two places. Where the line
   * passes there twice, the earlier counts.
   */
  progress([x, y]: Pose, first: number, last: number, tolerance: number): number | undefined {
    for (const piece of this.#between(first, last)) {
      const start = Math.max(first, piece.start);
      const from = pointOn(piece, start);
      const nearest = nearestOnEdge([x, y], [from, pointOn(piece, Math.min(last, piece.end))]);
      if (distance(nearest, [x, y]) <= tolerance + piece.radius) return Math.min(last, start + distance(from, nearest));
    }
    return undefined;
  }

  #between(first: number, last: number): Piece[] {
    return this.pieces.filter(({ start, end }) => end >= first && start <= last);
  }
}
