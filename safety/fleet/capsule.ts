import { z } from 'zod';
import { type Box, boxOf, grow, overlaps, segmentGap, segmentsGap } from '../geometry/plane.ts';
import type { Point, Pose } from '../schema/basics.ts';

const point = z.tuple([z.number(), z.number()]);

export const capsuleSchema = z
  .object({ from: point, to: point, radius: z.number() })
  .describe('All that is within `radius` of a line');

export type Capsule = z.infer<typeof capsuleSchema>;

/** The space that one robot holds. No other may be given any of it. */
export interface Holding {
  robot: string;
  space: readonly Capsule[];
  box: Box;
  /** Whether it is carrying out a drive, and so is about to free what it holds now. */
  isDriving: boolean;
  /** The carton and the location that its task has claimed. */
  carton?: string;
  location?: string;
}

export function disc([x, y]: Point | Pose, radius: number): Capsule {
  return { from: [x, y], to: [x, y], radius };
}

export function boxAround(space: readonly Capsule[]): Box {
  const widest = space.reduce((most, { radius }) => Math.max(most, radius), 0);
  return grow(boxOf(space.flatMap(({ from, to }) => [from, to])), widest);
}

/** Negative where they overlap. */
export function capsuleGap({ from: p, to: q, radius }: Capsule, { from: a, to: b, radius: other }: Capsule): number {
  return segmentsGap(p[0], p[1], q[0], q[1], a[0], a[1], b[0], b[1]) - radius - other;
}

export function spaceGap(first: readonly Capsule[], second: readonly Capsule[]): number {
  let least = Infinity;
  for (const a of first) for (const b of second) least = Math.min(least, capsuleGap(a, b));
  return least;
}

/** Those that come nearer to the space than `margin`. A gap that is not a number counts as none. */
export function holdingsNear<H extends Pick<Holding, 'space' | 'box'>>(
  space: readonly Capsule[],
  holdings: readonly H[],
  margin = 0,
): H[] {
  const box = grow(boxAround(space), margin);
  return holdings.filter((each) => overlaps(box, each.box) && !(spaceGap(space, each.space) >= margin));
}

/** Whether a disc lies wholly within one of the capsules. */
export function holdsDisc(space: readonly Capsule[], at: Point | Pose, radius: number): boolean {
  for (const { from, to, radius: room } of space)
    if (segmentGap(at[0], at[1], from[0], from[1], to[0], to[1]) + radius <= room) return true;
  return false;
}
