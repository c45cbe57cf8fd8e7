import type { Incident, Sample } from '../../../adapters/ports/incident.ts';
import { fromFrame } from '../../../safety/geometry/plane.ts';
import type { Point } from '../../../safety/schema/basics.ts';

/** More than a recorder keeps, so only a forged log is cut. */
const MAX = { samples: 150, beams: 1440, people: 20, seconds: 30 } as const;

export const INCIDENT_NAMES: Record<Incident['cause'], string> = {
  nearMiss: 'a near miss',
  stop: 'a stop',
  fault: 'a fault',
};

/** One sample on the map. `seconds` count from the incident's first. */
export interface Moment {
  seconds: number;
  sample: Sample;
  people: Point[];
  scan: Point[] | undefined;
}

function returnsOf({ pose, scan }: Sample): Point[] | undefined {
  if (!pose || !scan) return undefined;
  return scan.centimetres.slice(0, MAX.beams).flatMap((range, beam): Point[] => {
    const angle = scan.angleMin + beam * scan.angleStep;
    const seen: Point = [(range / 100) * Math.cos(angle), (range / 100) * Math.sin(angle)];
    return range > 0 ? [fromFrame(pose, fromFrame(scan.origin, seen))] : [];
  });
}

export function momentsOf({ samples }: Incident): Moment[] {
  const start = samples[0]?.at ?? 0;
  return samples
    .slice(0, MAX.samples)
    .filter(({ at }) => at >= start && at <= start + MAX.seconds)
    .map((sample) => {
      const { at, pose, people = [] } = sample;
      const placed = pose ? people.slice(0, MAX.people).map((person) => fromFrame(pose, person)) : [];
      return { seconds: at - start, sample, people: placed, scan: returnsOf(sample) };
    });
}
