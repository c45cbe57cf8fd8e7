import { norm } from '../geometry.ts';
import type { Pose } from '../types.ts';

export const BEAMS = 360;
export const ANGLE_MIN = -Math.PI;
export const ANGLE_STEP = (2 * Math.PI) / BEAMS;
export const RANGE_MAX = 12;
export const NOBODY = -1;

/** Two turns' worth, so that a span across the seam needs no wrapping. */
const COS = Float64Array.from({ length: 2 * BEAMS + 2 }, (_, beam) => Math.cos(ANGLE_MIN + beam * ANGLE_STEP));
const SIN = Float64Array.from({ length: 2 * BEAMS + 2 }, (_, beam) => Math.sin(ANGLE_MIN + beam * ANGLE_STEP));
/** More than the error of `roughBeam`, in beams. */
const ROUGHNESS = 0.1;
/** Lets a beam through a shared corner hit both edges rather than neither. */
const SEAM = -1e-12;

/** The beam that points at (x, y), with its fraction. A cubic stands in for atan2, which would cost most of a scan. */
function roughBeam(x: number, y: number): number {
  const ax = Math.abs(x);
  const ay = Math.abs(y);
  const slope = ax > ay ? ay / ax : ax / ay;
  const octant = slope * (Math.PI / 4 + (1 - slope) * (0.2447 + 0.0663 * slope)) * (1 / ANGLE_STEP);
  const quadrant = ax > ay ? octant : BEAMS / 4 - octant;
  const half = x < 0 ? BEAMS / 2 - quadrant : quadrant;
  return BEAMS / 2 + (y < 0 ? -half : half);
}

/** The first and last beam that a disc can meet. Either may lie outside 0 to BEAMS. */
export function discSpan(x: number, y: number, radius: number): [number, number] {
  const centre = (Math.atan2(y, x) - ANGLE_MIN) / ANGLE_STEP;
  const distance = norm(x, y);
  const half = distance > radius ? Math.asin(radius / distance) / ANGLE_STEP : BEAMS / 2;
  return [Math.ceil(centre - half), Math.floor(centre + half)];
}

export const wrapBeam = (beam: number): number => (beam + BEAMS) % BEAMS;

/** A depth buffer around the scanner. Shapes are drawn into it in the scanner's frame. */
export class Beams {
  readonly ranges = new Float64Array(BEAMS);
  /** What each beam ends on. */
  readonly owners = new Int32Array(BEAMS);

  clear(): void {
    this.ranges.fill(Infinity);
    this.owners.fill(NOBODY);
  }

  copy(other: Beams): void {
    this.ranges.set(other.ranges);
    this.owners.set(other.owners);
  }

  /**
   * Edges of the map frame as [ax, ay, bx, by, …], each with its solid on the left. One that faces away is hidden by the
   * rest of its solid. It is one loop, because a call for each edge would box its numbers.
   */
  drawEdges(coordinates: Float64Array, [x, y, yaw]: Pose, owner: number): void {
    const { ranges, owners } = this;
    const cosYaw = Math.cos(yaw);
    const sinYaw = Math.sin(yaw);
    for (let index = 0; index < coordinates.length; index += 4) {
      const east = (coordinates[index] as number) - x;
      const north = (coordinates[index + 1] as number) - y;
      const endEast = (coordinates[index + 2] as number) - x;
      const endNorth = (coordinates[index + 3] as number) - y;
      if (east * endNorth - north * endEast >= 0) continue;
      const ax = cosYaw * east + sinYaw * north;
      const ay = cosYaw * north - sinYaw * east;
      const bx = cosYaw * endEast + sinYaw * endNorth;
      const by = cosYaw * endNorth - sinYaw * endEast;
      const area = ax * by - ay * bx;
      const from = roughBeam(bx, by);
      const to = roughBeam(ax, ay);
      const last = ((to < from - 1 ? to + BEAMS : to) + ROUGHNESS) | 0;
      for (let turn = (from + 1 - ROUGHNESS) | 0; turn <= last; turn++) {
        const cos = COS[turn] as number;
        const sin = SIN[turn] as number;
        const pastB = bx * sin - by * cos;
        const beforeA = cos * ay - sin * ax;
        if (pastB < SEAM || beforeA < SEAM) continue;
        const range = -area / (pastB + beforeA);
        const beam = turn < BEAMS ? turn : turn - BEAMS;
        if (range < (ranges[beam] as number) && range <= RANGE_MAX && range > 0) {
          ranges[beam] = range;
          owners[beam] = owner;
        }
      }
    }
  }

  drawDisc(x: number, y: number, radius: number, owner: number): void {
    const [first, last] = discSpan(x, y, radius);
    for (let turn = first; turn <= last; turn++) {
      const beam = wrapBeam(turn);
      const along = x * (COS[beam] as number) + y * (SIN[beam] as number);
      const range = Math.max(0, along - Math.sqrt(Math.max(0, radius * radius - x * x - y * y + along * along)));
      if (range < (this.ranges[beam] as number) && range <= RANGE_MAX) {
        this.ranges[beam] = range;
        this.owners[beam] = owner;
      }
    }
  }
}
