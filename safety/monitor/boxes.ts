import { poseGap } from '../geometry/motion.ts';
import { distance, fromFrame, intoFrame, poseFromFrame, poseIntoFrame, rectangle } from '../geometry/plane.ts';
import type { Chart } from '../localization/match.ts';
import type { Point, Pose, Size } from '../schema/basics.ts';
import type { ScanReading, SeenBox } from '../schema/readings.ts';
import { CORNER_RANGE, type Corner, cornersIn } from './corners.ts';
import { alongBeam } from './scan.ts';

/** Seconds between two searches, for which a corner must stay put, and until a box that is out of sight is forgotten. */
const TIME = { search: 0.2, still: 2, forgotten: 10 } as const;
/** Two sightings that are this near, in metres, are of a corner that has not moved. */
const SAME_PLACE = 0.06;
/** A return within this distance of a side is on it. A leg is thicker. */
const ON_SIDE = 0.045;
/** A box is gone once so many beams go this far through a side, away from its ends. */
const GONE = { beams: 2, depth: 0.08, end: 0.1 } as const;
const AXES = [
  [0, 1],
  [1, 0],
] as const;

/** In the map frame. */
interface Box extends Corner {
  first: { pose: Pose; at: number };
  isStill: boolean;
  seenAt: number;
  /** Beams have passed each side's end this near, so whatever comes to stand there is no part of it. */
  longest: Size;
}

/** The beams that end on a box, unless some go through it. Their ends and the scanner are in the box's frame. */
function beamsOn({ sides, longest }: Box, scanner: Point, ends: readonly Point[]): number[] | undefined {
  const on: number[] = [];
  let through = 0;
  for (const [along, across] of AXES) {
    const face = scanner[across] < 0 ? 0 : sides[across];
    const depthOf = (point: Point): number => (face === 0 ? point[across] : face - point[across]);
    const height = -depthOf(scanner);
    if (height <= 0) continue;
    for (const [beam, end] of ends.entries()) {
      const depth = depthOf(end);
      if (Math.abs(depth) <= ON_SIDE && end[along] >= -ON_SIDE && end[along] <= sides[along] + ON_SIDE) on.push(beam);
      if (!(depth > GONE.depth)) continue;
      const slant = (end[along] - scanner[along]) / (height + depth);
      const crossing = scanner[along] + slant * height;
      // The more a beam grazes a side, the less sure it is where it crosses it.
      const doubt = ON_SIDE * Math.abs(slant);
      if (crossing - doubt <= GONE.end) continue;
      if (crossing + doubt < sides[along] - GONE.end) through += 1;
      else longest[along] = Math.min(longest[along], crossing + doubt);
    }
  }
  return through < GONE.beams ? on : undefined;
}

/**
 * Finds pallets and crates that the map lacks. To stand still proves nothing, since a person can. But no person, and no
 * group, has two long flat sides at a right angle. A cart has, and someone pushes it, so a box must also stand still.
 */
export class Boxes {
  readonly #chart: Pick<Chart, 'isInside'>;
  #boxes: Box[] = [];
  #searchedAt = -Infinity;

  constructor(chart: Pick<Chart, 'isInside'>) {
    this.#chart = chart;
  }

  /** Takes each new scan, with the pose that it was taken from. Gives the boxes that have stood still. */
  note(scan: ScanReading, from: Pose): SeenBox[] {
    const { at, origin, ranges, rangeMax } = scan;
    this.#boxes = this.#boxes.filter(
      ({ pose, seenAt }) => at - seenAt <= TIME.forgotten && distance(pose, from) <= CORNER_RANGE + 1,
    );
    if (at - this.#searchedAt >= TIME.search) this.#search(scan, from);
    if (this.#boxes.length === 0) return [];
    const ends = Array.from(ranges, (range, beam) => alongBeam(scan, beam, Math.min(rangeMax, range)));
    const seen: SeenBox[] = [];
    this.#boxes = this.#boxes.filter((box) => {
      const pose = poseIntoFrame(from, box.pose);
      const local = intoFrame(pose);
      const beams = beamsOn(box, local(origin), ends.map(local));
      if (!beams || !box.isStill || beams.length === 0) return beams;
      box.seenAt = at;
      seen.push({ outline: rectangle(poseFromFrame(pose, middleOf(box)), box.sides), beams });
      return true;
    });
    return seen;
  }

  #search(scan: ScanReading, from: Pose): void {
    const { at } = scan;
    this.#searchedAt = at;
    for (const corner of cornersIn(scan)) {
      const { sides } = corner;
      const pose = poseFromFrame(from, corner.pose);
      if (this.#chart.isInside(fromFrame(pose, middleOf(corner)))) continue;
      const known = this.#boxes.find(({ first }) => poseGap(first.pose, pose, Math.min(...sides) / 2) <= SAME_PLACE);
      if (known) {
        const grown = (axis: 0 | 1): number => Math.min(known.longest[axis], Math.max(known.sides[axis], sides[axis]));
        known.pose = pose;
        known.sides = [grown(0), grown(1)];
        known.isStill = at - known.first.at >= TIME.still;
        known.seenAt = at;
      } else {
        const longest: Size = [Infinity, Infinity];
        this.#boxes.push({ pose, sides, first: { pose, at }, isStill: false, seenAt: at, longest });
      }
    }
  }
}

function middleOf({ sides }: Corner): Pose {
  return [sides[0] / 2, sides[1] / 2, 0];
}
