import { length } from '../geometry/plane.ts';
import type { Pose } from '../schema/basics.ts';
import type { RobotSpec } from '../schema/site.ts';
import type { Fit, Snapshot, State } from '../schema/state.ts';
import { isSolid, type Region } from '../space/region.ts';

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

/** A pose that the scan has refined is never counted on to be better than this, in metres. */
export const REFINED_ERROR = 0.025;

/** Whether the scan places the robot better than its localization does. */
export function isRefined({ poseError }: RobotSpec): boolean {
  return poseError > REFINED_ERROR;
}

/** How far the pose may misplace the outline. For a refined one that is measured, and `doubt` has the open directions. */
export function poseErrorOf({ poseError }: RobotSpec, { correction, error }: Fit): number {
  return correction ? Math.max(REFINED_ERROR, error) : poseError;
}

/** How far a refined pose may be off in a direction that the scan leaves open. `clearance` has no room for that. */
export function openErrorOf({ correction, doubt }: Fit = ASSUMED_FIT): number {
  return correction ? doubt.along + doubt.around : 0;
}

/**
 * Whether a region must be kept from wherever the robot may be. With a refined pose that goes for solids too, except
 * for what was just seen, which was placed through the same pose.
 */
export function isDoubted(region: Region, { correction }: Fit, { readings }: State): boolean {
  if (!isSolid(region)) return true;
  const isSeen =
    region.kind === 'occupied' || (region.kind === 'carton' && readings.camera?.inView.includes(region.id));
  return correction !== undefined && !isSeen;
}

export function moved([x, y, yaw]: Pose, [dx, dy, turn]: Pose): Pose {
  return [x + dx, y + dy, yaw + turn];
}

export const minus = (a: Pose, b: Pose): Pose => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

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
