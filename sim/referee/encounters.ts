import { norm, polygonToPolygon } from '../geometry.ts';
import { TOUCH, type World } from '../physics/world.ts';
import type { RefereeViolation } from '../types.ts';
import { Episodes, type Finding } from './episodes.ts';

/** Another robot of the floor. */
export interface Peer {
  id: string;
  world: World;
}

/** No part of the robot or its loads is farther from its centre. */
export function spanOf({ outline, base: { pose } }: World): number {
  let span = 0;
  for (const part of outline) for (const [x, y] of part) span = Math.max(span, norm(x - pose[0], y - pose[1]));
  return span;
}

/** Contacts between robots, their arms and their loads. Robots pass through each other, and each pass counts once. */
export class Encounters {
  private readonly episodes: Episodes;

  constructor(
    private readonly world: World,
    violations: RefereeViolation[],
  ) {
    this.episodes = new Episodes(violations);
  }

  judge(at: number, peers: readonly Peer[]): void {
    const touches = ({ world }: Peer): boolean =>
      world.outline.some((theirs) => this.world.outline.some((ours) => polygonToPolygon(ours, theirs) <= TOUCH));
    this.episodes.record(
      at,
      peers.filter(touches).map(({ id }): Finding => ({ kind: 'contact', subject: id })),
    );
  }
}
