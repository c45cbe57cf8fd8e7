import { length } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { Fit, Snapshot } from '../schema/state.ts';

/** The fit of a pose that is taken on trust, as in a dry run from a place where the robot is not. */
export const ASSUMED_FIT: Fit = {
  at: 0,
  status: 'fits',
  pinned: 0,
  offset: [0, 0, 0],
  error: 0,
  doubt: { axis: 0, along: 0, around: 0 },
  disputed: 0,
  motion: { travel: 0, seen: 0, gap: 0, error: 0 },
};

export function moved([x, y, yaw]: Pose, [dx, dy, turn]: Pose): Pose {
  return [x + dx, y + dy, yaw + turn];
}

/** The pose, unless the scan speaks against it or has not spoken. Only through this may anything be placed on the map. */
export function soundPose({ base, fit = ASSUMED_FIT }: Snapshot): Pose | undefined {
  return fit.status === 'fits' ? base?.pose : undefined;
}

/** A smaller doubt than this, in metres, is within what every margin has to spare. */
const NEGLIGIBLE = 0.008;
/** Far less than a robot's width, so that the shifted outlines leave no gap for a zone. */
const STEP = 0.25;
const MAX_STEPS = 8;

function stepsTo(reach: number): number[] {
  const count = reach > NEGLIGIBLE ? Math.min(MAX_STEPS, Math.ceil(reach / STEP)) : 0;
  return Array.from({ length: count }, (_, index) => (reach * (index + 1)) / count);
}

/**
 * What may have to be added to the pose to give the true one: the measured offset, and steps through the doubt about it.
 * Neither the scan nor localization is believed alone, so a margin must hold for the pose and for each of these.
 */
export function possibleOffsets({ offset, doubt }: Fit, radius: number, noise = NEGLIGIBLE): Pose[] {
  const toward = (bearing: number, by: number): Pose =>
    moved(offset, [by * Math.cos(bearing), by * Math.sin(bearing), 0]);
  const offsets = length(offset[0], offset[1]) + Math.abs(offset[2]) * radius > noise ? [offset] : [];
  if (doubt.along > 0) {
    for (const by of stepsTo(doubt.along + doubt.around)) offsets.push(toward(doubt.axis, by), toward(doubt.axis, -by));
  }
  for (const by of stepsTo(doubt.around)) {
    for (let eighth = 0; eighth < 8; eighth += 1) offsets.push(toward((eighth * Math.PI) / 4, by));
  }
  return offsets;
}
