import { type Motion, partOf, standing, travel } from '../geometry/motion.ts';
import { type Edge, ORIGIN } from '../geometry/plane.ts';
import type { Shape } from '../geometry/shape.ts';
import { freeShare, isWithin, ROUNDING, Sweep } from '../geometry/sweep.ts';
import type { Pose } from '../schema/basics.ts';
import type { RobotSpec } from '../schema/site.ts';
import { type Cause, type DriveMoment, hold, type Objection, type Twist } from './moment.ts';

/** Slower than this, in m/s at the fastest point of the outline, the robot may as well stand. */
export const MIN_SPEED = 0.02;

/** The speed of the outline's fastest point. */
export function tipSpeed({ speed, turnRate }: Twist, shape: Shape): number {
  return Math.abs(speed) + Math.abs(turnRate) * shape.radius;
}

export function stoppingTime({ speed, turnRate }: Twist, robot: RobotSpec): number {
  return Math.max(Math.abs(speed) / robot.braking, Math.abs(turnRate) / robot.turnBraking);
}

/** The positive root of a·k² + b·k = c, or 0 if there is none. */
export function rootOf(a: number, b: number, c: number): number {
  return c > 0 ? (2 * c) / (b + Math.sqrt(b * b + 4 * a * c)) : 0;
}

export function slowTo(
  scale: number,
  { demand, shape }: DriveMoment,
  cause: Cause,
  detail: string,
): Objection | undefined {
  if (scale >= 1) return undefined;
  const objection: Objection = { verdict: 'slow', scale, cause, detail };
  return scale * tipSpeed(demand, shape) >= MIN_SPEED ? objection : hold(cause, detail);
}

/** The ground that the robot would cover if it reacted now and then braked from the demanded twist. */
export class StoppingPath {
  readonly motion: Motion;
  readonly #shape: Shape;
  readonly #reaction: number;
  readonly #braking: number;

  /** `age` is that of the reading which the path is held against. */
  constructor({ robot, leg, demand, shape }: DriveMoment, age: number, from: Pose = ORIGIN) {
    this.#shape = shape;
    this.#reaction = robot.reaction + Math.max(0, age);
    this.#braking = stoppingTime(demand, robot);
    const seconds = this.#reaction + this.#braking / 2;
    // Steering corrections on a straight leg last a moment; they do not bend the way ahead. A stack's curves do.
    const isStraight = leg.motion.turn === 0 && leg.corridor === undefined;
    this.motion = { from, distance: demand.speed * seconds, turn: isStraight ? 0 : demand.turnRate * seconds };
  }

  /**
   * The share of the path that keeps `margin` from the edges. An edge that is inside the margin already blocks only
   * a motion that brings it nearer, so the robot can leave, and cannot creep in.
   */
  freeShare(edges: readonly Edge[], margin: number): number {
    const { motion } = this;
    const shape = this.#shape;
    const here = new Sweep(shape, standing(motion.from));
    const nudge = new Sweep(shape, partOf(motion, 0, Math.min(1, 0.01 / travel(motion, shape.radius))));
    const outside: Edge[] = [];
    for (const edge of edges) {
      const gap = here.gapTo(edge, margin);
      if (!isWithin(gap, margin)) outside.push(edge);
      else if (nudge.gapTo(edge, margin) < gap - ROUNDING) return 0;
    }
    return freeShare(shape, motion, outside, margin);
  }

  /** The largest scale of the demand from which the robot is down to `finalScale` within the free share. */
  scaleFor(free: number, finalScale = 0): number {
    const half = this.#braking / 2;
    const room = free * (this.#reaction + half) + finalScale * finalScale * half;
    return free === 1 ? 1 : Math.max(finalScale, rootOf(half, this.#reaction, room));
  }
}
