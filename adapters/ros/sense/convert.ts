import type { Point } from '../../../safety/schema/basics.ts';
import type {
  BaseReading,
  CameraReading,
  Detection,
  ForceReading,
  ScanReading,
} from '../../../safety/schema/readings.ts';
import type { Profile } from '../profile.ts';
import type { Cartons, Odometry, People, Scan, Wrench } from './messages.ts';
import { compose, invert, place, rotate, type Transform, toPose } from './transform.ts';

/** The cosine of 10°. A scanner that leans further does not show what stands on the floor. */
const LEVEL = 0.9848;
export const COLOR_LABEL = 'color:';
/** The name of the detection that is no carton, but a marker on the fingertip. */
export const FINGERTIP = 'fingertip';

type Unstamped<T> = Omit<T, 'at'>;

/** `baseInChild` is the base frame in the odometry's child frame, in which the twist is given. */
export function toBase(odometry: Odometry, baseInMap: Transform, baseInChild: Transform): Unstamped<BaseReading> {
  const { linear, angular } = odometry.twist.twist;
  const { orientation } = invert(baseInChild);
  const turnRate = rotate(orientation, angular).z;
  const childInBase = invert(baseInChild).position;
  return { pose: toPose(baseInMap), speed: rotate(orientation, linear).x + turnRate * childInBase.y, turnRate };
}

/** Gives nothing for a scanner that is not level. */
export function toScan(scan: Scan, scannerInBase: Transform): Unstamped<ScanReading> | undefined {
  const up = rotate(scannerInBase.orientation, { x: 0, y: 0, z: 1 }).z;
  if (Math.abs(up) < LEVEL) return undefined;
  // Seen from above, a scanner that hangs upside down sweeps the other way.
  const first = Math.sign(up) * scan.angle_min;
  const step = Math.sign(up) * scan.angle_increment;
  const ranges = new Float64Array(scan.ranges.length).map((_, beam) => {
    const range = scan.ranges[beam] ?? Number.NaN;
    // Many drivers write 0 for a beam that has failed. Nothing can be at that range.
    if (range === 0) return Number.NaN;
    if (range < scan.range_min) return Number.NEGATIVE_INFINITY;
    return range > scan.range_max ? Number.POSITIVE_INFINITY : range;
  });
  return {
    origin: toPose(scannerInBase),
    angleMin: step > 0 ? first : first + step * (ranges.length - 1),
    angleStep: Math.abs(step),
    rangeMax: scan.range_max,
    ranges: step > 0 ? ranges : ranges.reverse(),
  };
}

export function toForce({ wrench }: Wrench, profile: NonNullable<Profile['force']>): Unstamped<ForceReading> {
  const along = ({ axis, sign, tare }: typeof profile.push): number => sign * wrench.force[axis] - tare;
  return { push: along(profile.push), lift: along(profile.lift) };
}

export function toCamera(...args: Parameters<typeof toDetections>): Unstamped<CameraReading> {
  const seen = toDetections(...args);
  const fingertip = seen.find(({ id }) => id === FINGERTIP)?.pose[0];
  return { cartons: seen.filter(({ id }) => id !== FINGERTIP), ...(fingertip !== undefined && { fingertip }) };
}

function toDetections(
  { detections }: Cartons,
  sensorInBase: Transform,
  { ids, idPrefix, minScore, floor }: NonNullable<Profile['cartons']>,
): Detection[] {
  return detections.flatMap(({ id, results, bbox }): Detection[] => {
    const isColor = ({ label }: (typeof results)[number]): boolean => String(label).startsWith(COLOR_LABEL);
    const best = results.filter((result) => !isColor(result)).sort((a, b) => b.score - a.score)[0];
    const label = id || best?.label;
    if (label === undefined || label === '' || (best?.score ?? 1) < minScore) return [];
    const listed = Object.hasOwn(ids, label) ? ids[label] : undefined;
    const box = compose(sensorInBase, bbox.center);
    const color = results.find(isColor)?.label.toString().slice(COLOR_LABEL.length);
    return [
      {
        id: listed ?? (typeof label === 'number' ? `${idPrefix}${label}` : label),
        pose: toPose(box),
        elevation: box.position.z - bbox.size.z / 2 - floor,
        size: [bbox.size.x, bbox.size.y],
        ...(color !== undefined && { color }),
      },
    ];
  });
}

export function toPeople({ detections }: People, sensorInBase: Transform): Point[] {
  return detections.map(({ bbox }) => {
    const { x, y } = place(sensorInBase, bbox.center.position);
    return [x, y];
  });
}
