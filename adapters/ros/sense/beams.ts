import { runsOf, WIDEST_HARMLESS_GAP } from '../../../safety/monitor/scan.ts';
import type { Profile, SelfSector } from '../profile.ts';
import type { Scan } from './messages.ts';

/** A return this near to `range_min`, in metres, may belong to something that goes on below it. */
const NEARLY_TOO_CLOSE = 0.15;

export function angleOf({ angle_min: first, angle_increment: step }: Scan, beam: number): number {
  return first + beam * step;
}

/** Reads one scanner's ranges by REP 117: Infinity is no return, -Infinity too close, and NaN a blind beam. */
export class Beams {
  /** The scanner has said "no return" in the standard way, so its zeros mean something else. */
  private writesNoReturn = false;

  constructor(private readonly profile: Pick<Profile['scan'], 'zero' | 'self'>) {}

  read(scan: Scan): Float64Array {
    const ranges = new Float64Array(scan.ranges.length).map((_, beam) => {
      const range = scan.ranges[beam] ?? Number.NaN;
      if (range === 0) return Number.NaN;
      if (range < scan.range_min) return Number.NEGATIVE_INFINITY;
      return range >= scan.range_max ? Number.POSITIVE_INFINITY : range;
    });
    // JSON writes null for an infinity.
    const hasNull = Array.isArray(scan.ranges) && scan.ranges.includes(null);
    this.writesNoReturn ||= hasNull || ranges.includes(Number.POSITIVE_INFINITY);
    const { zero = this.writesNoReturn ? 'blind' : 'noReturn', self } = this.profile;
    if (zero === 'noReturn') openZeros(scan, ranges);
    for (const sector of self) maskSector(scan, ranges, sector);
    return ranges;
  }
}

/** Such scanners also write 0 for a stray miss, and for what is too close. Both of those stay blind. */
function openZeros(scan: Scan, ranges: Float64Array): void {
  const count = ranges.length;
  const step = Math.abs(scan.angle_increment);
  const isRing = count * step + WIDEST_HARMLESS_GAP >= 2 * Math.PI;
  const isNear = (beam: number): boolean =>
    (ranges[isRing ? (beam + count) % count : beam] ?? Number.NaN) < scan.range_min + NEARLY_TOO_CLOSE;
  for (const run of runsOf(count, isRing, (beam) => scan.ranges[beam] === 0)) {
    const [first = 0, last = 0] = [run[0], run.at(-1)];
    if (run.length * step <= WIDEST_HARMLESS_GAP || isNear(first - 1) || isNear(last + 1)) continue;
    for (const beam of run) ranges[beam] = Number.POSITIVE_INFINITY;
  }
}

function maskSector(scan: Scan, ranges: Float64Array, { from, to, within }: SelfSector): void {
  ranges.forEach((range, beam) => {
    const angle = angleOf(scan, beam);
    // A beam that ends on the robot without a return has not shown the floor behind it to be clear.
    if (angle >= from && angle <= to && !(Number.isFinite(range) && range >= within)) ranges[beam] = Number.NaN;
  });
}
