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

/** Gives nothing for a scanner that is not level. `ranges` are the scan's, as `Beams` has read them. */
export function toScan(scan: Scan, ranges: Float64Array, scannerInBase: Transform): Unstamped<ScanReading> | undefined {
  const up = rotate(scannerInBase.orientation, { x: 0, y: 0, z: 1 }).z;
  if (Math.abs(up) < LEVEL) return undefined;
  // Seen from above, a scanner that hangs upside down sweeps the other way.
  const first = Math.sign(up) * scan.angle_min;
  const step = Math.sign(up) * scan.angle_increment;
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

/** As trackers number what they follow: a count, or a UUID. */
const TRACKING_ID = /^(\d+|[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12})$/i;

/**
 * vision_msgs means `class_id` to say what a thing is, and `id` to follow it from frame to frame. Yet many detectors
 * give every carton one class, and name it in `id`. So the field that names a carton counts, and the class comes first.
 */
function cartonName(
  id: string | undefined,
  label: string | number | undefined,
  { ids, idPrefix }: NonNullable<Profile['cartons']>,
  inventory: ReadonlySet<string>,
): string | undefined {
  const listed = (key: string | number): string | undefined => (Object.hasOwn(ids, key) ? ids[key] : undefined);
  const named = (text: string): string | undefined =>
    listed(text) ??
    (inventory.has(text) || text === FINGERTIP || (idPrefix !== '' && text.startsWith(idPrefix)) ? text : undefined);
  if (typeof label === 'number') return (id && named(id)) || (listed(label) ?? `${idPrefix}${label}`);
  const isTracked = !id || (TRACKING_ID.test(id) && /\d/.test(label ?? ''));
  return (label && named(label)) || (id && named(id)) || (isTracked ? label : id) || undefined;
}

function toDetections(
  { detections }: Cartons,
  sensorInBase: Transform,
  profile: NonNullable<Profile['cartons']>,
  inventory: ReadonlySet<string> = new Set(),
): Detection[] {
  return detections.flatMap(({ id, results, bbox }): Detection[] => {
    const isColor = ({ label }: (typeof results)[number]): boolean => String(label).startsWith(COLOR_LABEL);
    const best = results.filter((result) => !isColor(result)).sort((a, b) => b.score - a.score)[0];
    const name = cartonName(id, best?.label, profile, inventory);
    if (name === undefined || (best?.score ?? 1) < profile.minScore) return [];
    const box = compose(sensorInBase, bbox.center);
    const color = results.find(isColor)?.label.toString().slice(COLOR_LABEL.length);
    return [
      {
        id: name,
        pose: toPose(box),
        elevation: box.position.z - bbox.size.z / 2 - profile.floor,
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
