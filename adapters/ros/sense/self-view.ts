import { Shape } from '../../../safety/geometry/shape.ts';
import { runsOf } from '../../../safety/monitor/scan.ts';
import type { Polygon } from '../../../safety/schema/basics.ts';
import type { SelfSector } from '../profile.ts';
import { angleOf } from './beams.ts';
import type { Scan } from './messages.ts';
import { place, type Transform } from './transform.ts';

/** A scanner's noise, in metres. */
const NOISE = 0.02;
/** The share of scans in which a beam must end on the robot. One at an edge does so only now and then. */
const OFTEN = 0.1;

/** The sectors in which a scanner's beams end within the footprint, where nothing but the robot can be. */
export function selfSectors(scans: readonly Scan[], scanner: Transform, footprint: Polygon): SelfSector[] {
  const [first] = scans;
  if (first === undefined) return [];
  const body = new Shape([footprint]);
  const ownRanges = Array.from(first.ranges, (_, beam) => {
    const angle = angleOf(first, beam);
    return scans.flatMap((scan) => {
      const read = scan.ranges[beam] ?? Number.NaN;
      // What is too close to measure may be as far out as range_min.
      const range = Math.max(read, scan.range_min);
      if (read === 0 || !(range < scan.range_max)) return [];
      const { x, y } = place(scanner, { x: range * Math.cos(angle), y: range * Math.sin(angle), z: 0 });
      return body.covers([x, y]) ? [range] : [];
    });
  });
  const isOwn = (beam: number): boolean => (ownRanges[beam]?.length ?? 0) > OFTEN * scans.length;
  // The beam beside an edge meets it too, once the robot shakes.
  const runs = runsOf(ownRanges.length, false, (beam) => [beam - 1, beam, beam + 1].some(isOwn));
  return runs.map((run) => {
    const angles = run.map((beam) => angleOf(first, beam));
    const slack = Math.abs(first.angle_increment) / 4;
    const farthest = run.flatMap((beam) => ownRanges[beam] ?? []).reduce((a, b) => Math.max(a, b));
    return {
      from: Math.floor((Math.min(...angles) - slack) * 1000) / 1000,
      to: Math.ceil((Math.max(...angles) + slack) * 1000) / 1000,
      within: Math.ceil((farthest + NOISE) * 100) / 100,
    };
  });
}
