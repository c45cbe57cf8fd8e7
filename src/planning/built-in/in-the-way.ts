import type { Berthed } from '../../../adapters/ports/traffic.ts';
import { capsuleGap, holdingsNear } from '../../../safety/fleet/capsule.ts';
import type { CentreLine, Piece } from '../../../safety/fleet/centre-line.ts';
import { distance, nearestOnEdge } from '../../../safety/geometry/plane.ts';

/** A robot passes a place ahead of one that will stop there if it has this many metres less to go. */
const LEAD = 2;

export interface Blocker extends Berthed {
  /** Metres along the line. */
  at: number;
}

/** The robots that stand or will stop within `room` of a line, the nearest first. */
export function robotsOn(line: CentreLine, room: number, berthed: readonly Berthed[]): Blocker[] {
  const metresTo = ({ space }: Berthed): number => {
    const gapTo = (piece: Piece): number => Math.min(...space.map((each) => capsuleGap(piece, each)));
    const { from, to, start } = line.pieces.reduce((best, piece) => (gapTo(piece) < gapTo(best) ? piece : best));
    return start + distance(from, nearestOnEdge(space[0]?.from ?? from, [from, to]));
  };
  return holdingsNear(line.pieces, berthed, room)
    .map((each) => ({ ...each, at: metresTo(each) }))
    .sort((a, b) => a.at - b.at);
}

/** Where the robot can be past before another gets there, it goes round where that is now instead, and the other waits for it. */
export function beforeTheyCome(berthed: readonly Berthed[], blockers: readonly Blocker[]): Berthed[] {
  return berthed.map((other) => {
    const { robot, approach } = other;
    const isLater = blockers.some((each) => each.robot === robot && each.at + LEAD < (approach?.metres ?? 0));
    return isLater && approach ? { ...other, space: approach.held } : other;
  });
}
