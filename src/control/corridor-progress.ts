import type { Route } from '../../adapters/ports/stack.ts';
import { distance, nearestOnEdge } from '../../safety/geometry/plane.ts';
import { lineOf, offLine } from '../../safety/plan/corridor.ts';
import type { Leg } from '../../safety/plan/terms.ts';
import type { Point, Pose } from '../../safety/schema/basics.ts';

export interface Section extends Leg {
  /** Among the permit's legs. */
  index: number;
}

export interface Progress {
  /** The one that the robot is nearest to. */
  section: Section;
  ahead: readonly Section[];
  route: Route;
  /** Metres along the centre line. */
  left: number;
}

/** Finds the robot along one corridor. It looks only at neighbours, so a corridor that crosses itself is no short cut. */
export class CorridorProgress {
  readonly #sections: Section[];
  #at = 0;

  constructor(legs: readonly Leg[], first: number, end: number) {
    this.#sections = legs
      .map((leg, index) => ({ ...leg, index }))
      .slice(first, end)
      .filter(({ motion }) => motion.distance > 0);
  }

  at(pose: Pose): Progress {
    const off = (at: number): number => {
      const section = this.#sections[at];
      return section ? offLine(section, pose) : Infinity;
    };
    while (off(this.#at - 1) < off(this.#at)) this.#at -= 1;
    while (off(this.#at + 1) <= off(this.#at)) this.#at += 1;
    const [section, ...ahead] = this.#sections.slice(this.#at);
    if (!section) throw new RangeError('the corridor has no length');
    const line = lineOf(section);
    const beside = nearestOnEdge([pose[0], pose[1]], line);
    // Legs in line differ only in their limits, which are not the stack's concern.
    const corners = [section, ...ahead]
      .filter(({ motion }, at) => motion.from[2] !== ahead[at]?.motion.from[2])
      .map((each): Point => lineOf(each)[1]);
    const left = ahead.reduce((sum, { motion }) => sum + motion.distance, distance(beside, line[1]));
    return { section, ahead, route: [beside, ...corners], left };
  }
}
