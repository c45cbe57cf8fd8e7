import type { Sighting } from '../../adapters/ports/robot.ts';
import { distance, length, wrapAngle } from '../../safety/geometry/plane.ts';
import type { CameraReading, Detection } from '../../safety/schema/readings.ts';

/** Sightings of one carton that lie farther apart than this, in metres, are of two places. */
const SAME_PLACE = { metres: 0.05, perMetre: 0.03 } as const;

type Timed = Detection & { at: number };

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function averaged(sightings: readonly Timed[]): Detection & { frames: number } {
  const { at: _at, ...latest } = sightings.at(-1) as Timed;
  const of = (pick: (seen: Detection) => number): number => mean(sightings.map(pick));
  // A box looks the same after half a turn, and a detector may report either.
  const yaw = latest.pose[2] + of(({ pose }) => wrapAngle(2 * (pose[2] - latest.pose[2])) / 2);
  return {
    ...latest,
    pose: [of(({ pose }) => pose[0]), of(({ pose }) => pose[1]), wrapAngle(yaw)],
    elevation: of(({ elevation }) => elevation),
    frames: sightings.length,
  };
}

function atUsualPlace(sightings: readonly Timed[]): Timed[] {
  const median = (axis: 0 | 1): number =>
    sightings.map(({ pose }) => pose[axis]).sort((a, b) => a - b)[sightings.length >> 1] as number;
  const [x, y] = [median(0), median(1)];
  const range = SAME_PLACE.metres + SAME_PLACE.perMetre * length(x, y);
  return sightings.filter(({ pose }) => distance(pose, [x, y]) <= range);
}

/**
 * The cartons that most of the frames show at one place. One that no frame has shown there since `stillAt` is left out,
 * as it may have been taken or swapped during the look.
 */
export function steadyDetections(frames: readonly CameraReading[], stillAt = -Infinity): Sighting['cartons'] {
  const byId = new Map<string, Timed[]>();
  for (const { at, cartons } of frames)
    for (const seen of cartons) byId.set(seen.id, [...(byId.get(seen.id) ?? []), { ...seen, at }]);
  return [...byId.values()]
    .map(atUsualPlace)
    .filter((sightings) => 2 * sightings.length > frames.length && sightings.some(({ at }) => at >= stillAt))
    .map(averaged);
}
